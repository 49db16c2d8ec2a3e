package toolcall

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/gate/session"
)

// verifyWithin is a little more than agb allows itself, and less than the minute that clients give a hook.
const verifyWithin = 54 * time.Second

// verifyTurn has agb list a turn's changes to the test harness, and run the active ticket's tests.
// That is too heavy to link into the hook. Whatever goes wrong, the turn may end.
func (end *turnEnd) verifyTurn(p *project, turn session.Turn) {
	hasWritten := len(turn.Paths(session.Edited, p.Root)) > 0 || !turn.FirstCommand.IsZero()
	if !hasWritten || end.hasVerified || os.Getenv("AGB_ROLE") != "" { // A run verifies its own builds.
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), verifyWithin)
	defer cancel()
	agb := exec.CommandContext(ctx, agbProgram(), "verify", "--end-of-turn="+p.session().LastVerified())
	agb.Dir, agb.WaitDelay = p.Root, time.Second
	answer, err := agb.Output()
	if err != nil {
		return
	}
	for _, line := range gjson.GetBytes(answer, "lines").Array() {
		end.tell(line.Str)
		end.hasVerified = true // There is no time for a second worktree.
	}
	if text := gjson.GetBytes(answer, "sendBack").Str; text != "" {
		end.sendBack = append(end.sendBack, text)
	}
	end.told = append(end.told, func() { p.session().Verified(gjson.GetBytes(answer, "state").Str) })
}

// agbProgram prefers the agb that was installed with this hook.
func agbProgram() string {
	self, _ := os.Executable() // Without it, the path remains.
	if beside, err := exec.LookPath(filepath.Join(filepath.Dir(self), "agb")); err == nil && filepath.IsAbs(beside) {
		return beside
	}
	return "agb"
}

// noteEdits notes each worktree in which the call visibly writes.
func (c *call) noteEdits() {
	var last *project
	for _, t := range c.targets {
		if t.project != last {
			last = t.project
			last.session().Note(session.Edited, "", "")
		}
	}
}
