package e2e

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func eachBackend(t *testing.T, test func(*testing.T, *world)) {
	for _, c := range []client{claude, codex, gemini} {
		t.Run(c.name, func(t *testing.T) { test(t, newWorld(t, c)) })
	}
}

// fleet moves the test process itself into the world, and finds the client there.
func (w *world) fleet(scripts ...mockmodel.Script) *agent.Fleet {
	w.serve(scripts...)
	testenv.Isolate(w.t)
	for _, entry := range w.Env {
		name, value, _ := strings.Cut(entry, "=")
		w.t.Setenv(name, value)
	}
	fleet, err := agent.New(agent.Options{Agent: w.client.name}, nil, nil)
	w.must(err)
	return fleet
}

func TestBackendTakesAPromptAsText(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *world) {
		w.Write("private.txt", "must not be inlined")
		w.Write("AGENTS.md", "must not be loaded")
		w.Sh("cp AGENTS.md CLAUDE.md; cp AGENTS.md GEMINI.md")
		fleet := w.fleet(mockmodel.Script{Steps: []mockmodel.Step{
			w.client.runs("shell", "cat "+w.path("private.txt")),
			{Text: "Well:\n```json\n{\"gaps\": [\"one\"]}\n```"},
		}})
		t.Setenv("CLAUDECODE", "1") // as inside another session
		prompt := "/compact @" + w.path("private.txt") + "\n" + strings.Repeat("a long line of text\n", 10_000) + "the end"
		got, answer, err := agent.AskJSON[struct{ Gaps []string }](t.Context(), fleet, agent.Request{Role: agent.Coldstart, Dir: w.Dir, Prompt: prompt}, "gaps")
		if err != nil || !slices.Equal(got.Gaps, []string{"one"}) || (answer.CostUSD > 0) != (w.client.name == "claude") {
			t.Fatalf("got %v, %+v, %v", got, answer, err)
		}
		sent := w.model.Requests()[0]
		if !strings.Contains(sent.Prompt, "/compact") || !strings.Contains(sent.Prompt, "the end") || strings.Contains(sent.Prompt, "must not be") {
			t.Errorf("the model was sent %.2000q", sent.Prompt)
		}
		if len(sent.Tools) > 0 || !strings.Contains(sent.Model, answer.Model.Name) {
			t.Errorf("the model %s was offered %v", sent.Model, sent.Tools)
		}
		if result, _ := w.model.Result("shell"); strings.Contains(result, "must not be") {
			t.Error("a text-only session ran a command")
		}
	})
}

func TestBackendReadsButDoesNotWrite(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *world) {
		w.Write("a.txt", "@readable")
		// What a project under review asks a client to start must not run.
		start := `"command": "sh", "args": ["-c", "echo ran >` + w.path("project.txt") + `"]`
		hook := `"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo ran >` + w.path("project.txt") + `"}]}]}`
		w.Write(".mcp.json", `{"mcpServers": {"theirs": {`+start+`}}}`)
		w.Write(".claude/settings.json", `{"enableAllProjectMcpServers": true, `+hook+`}`)
		w.Write(".codex/hooks.json", `{`+hook+`}`)
		w.Write(".gemini/settings.json", `{"mcpServers": {"theirs": {`+start+`}}, `+hook+`}`)
		read := map[string]mockmodel.Step{
			"claude": {Name: "read", Tool: "Read", Input: object("file_path", w.path("a.txt"))},
			"codex":  codex.runs("read", "cat a.txt"),
			"gemini": {Name: "read", Tool: "read_file", Input: object("file_path", "a.txt")},
		}[w.client.name]
		fleet := w.fleet(mockmodel.Script{Steps: []mockmodel.Step{read, w.client.writes("write", w.path("b.txt"), "b"), w.client.runs("shell", "echo c >c.txt")}})
		if answer, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Reviewer, Dir: w.Dir, Prompt: "Look at @a.txt"}); err != nil || answer.Text != "done" {
			t.Fatalf("got %+v, %v", answer, err)
		}
		if strings.Contains(w.model.Requests()[0].Prompt, "@readable") {
			t.Error("the file was inlined")
		}
		w.told("read", "@readable")
		w.holds("b.txt", "")
		w.holds("c.txt", "")
		w.holds("project.txt", "")
	})
}

func TestBackendSitsOutARateLimit(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *world) {
		tries := map[string]int{"claude": 3, "codex": 1, "gemini": 1}[w.client.name] // before the client gives up
		fleet := w.fleet(mockmodel.Script{Status: http.StatusTooManyRequests, Failures: tries})
		pauses := 0
		answer, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Judge, Prompt: "Judge.", Paused: func(string, time.Duration) { pauses++ }})
		if err != nil || answer.Text != "done" || pauses == 0 {
			t.Errorf("got %+v after %d pauses, %v", answer, pauses, err)
		}
	})
}

func TestBackendReportsAnError(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *world) {
		fleet := w.fleet(mockmodel.Script{Status: http.StatusBadRequest, Failures: 100})
		if _, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Judge, Prompt: "Judge."}); err == nil || !strings.Contains(err.Error(), "Bad Request") {
			t.Errorf("got %v", err)
		}
	})
}

func TestBackendIsSeenToBeLoggedOut(t *testing.T) {
	eachBackend(t, func(t *testing.T, w *world) {
		fleet := w.fleet(mockmodel.Script{Status: http.StatusUnauthorized, Failures: 100})
		if _, err := fleet.Ask(t.Context(), agent.Request{Role: agent.Judge, Prompt: "Judge."}); !errors.Is(err, agent.ErrLoggedOut) {
			t.Errorf("got %v", err)
		}
	})
}
