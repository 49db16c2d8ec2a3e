package e2e

import (
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
)

// The client answers the model while the command still runs, and the command then changes a frozen file.
func TestACommandThatTheClientLeavesRunningIsWatched(t *testing.T) {
	t.Parallel()
	const late = "sh late.sh"
	for name, c := range map[string]struct {
		client client
		step   mockmodel.Step
	}{
		"codex": {codex, mockmodel.Step{Tool: "exec_command", Input: `{"cmd":"` + late + `","login":false,"yield_time_ms":250}`}},
		"copilot": {copilot, mockmodel.Step{
			Tool: "bash", Input: `{"command":"` + late + `","description":"run","initial_wait":1}`,
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := guarded(t, c.client, "")
			w.Write("late.sh", "until [ -e go ]; do sleep 1; done; sh tamper.sh; touch done")
			w.play(
				c.step,
				c.client.writes("go", w.path("go"), "x"),
				c.client.runs("wait", "sleep 5"), // It only reads, so it is not watched itself.
				c.client.writes("afterwards", w.path("src/a.txt"), "a"),
			)
			w.holds(rail, "changed")
			w.told("afterwards", rail, "agb restore")
			w.holds("src/a.txt", "")
		})
	}
}
