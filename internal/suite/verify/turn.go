package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
)

// TurnLimit is how long the tests may take at the end of a turn. Clients give a hook a minute.
const TurnLimit = 45 * time.Second

// A TurnEnd is what the hook says when an agent ends its turn.
type TurnEnd struct {
	Lines    []string `json:"lines"`    // for the person
	SendBack string   `json:"sendBack"` // for the agent, after a fake green
	// State names the changes to the harness, and the code, that were looked at. The hook hands it back next time.
	State string `json:"state"`
}

// AtTurnEnd lists the changes to the harness, and tests the active ticket if it has rails and there
// is a sandbox. It says nothing of what is the same as in the last state, and it never fails.
func AtTurnEnd(ctx context.Context, repo *git.Repo, lastState string, limit time.Duration) TurnEnd {
	end := TurnEnd{State: lastState}
	active, err := TicketOf(repo, "")
	if err != nil {
		return end // The hook has refused the turn's writes, and said why.
	}
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	v, err := open(ctx, repo, Options{Ticket: active, NoRetry: true})
	if err != nil {
		return end // Without a base or a test command there is nothing to say; agb verify tells which.
	}
	defer v.work.Close()
	listed := strings.TrimSpace(labelled("changed the test harness", v.harness))
	if end.State = textfile.Hash([]byte(listed)); listed != "" && !strings.HasPrefix(lastState, end.State) {
		end.Lines = append(end.Lines, listed+".")
	}
	if active == nil || len(active.Rails) == 0 || len(v.changed)+len(v.restored)+len(v.harness)+len(v.ignored) == 0 {
		return end
	}
	end.State += textfile.Hash([]byte(active.ID + v.present().key(v.subject)))
	if end.State == lastState || !scratch.Isolation().Sandboxed || stamp.Exists(v.slowMark()) {
		return end
	}
	switch result, err := v.conclude(); {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		_ = cachefile.Replace(v.slowMark(), nil) // At worst it is tried again.
		end.Lines = append(end.Lines, fmt.Sprintf("%s: the tests take more than %v, so they will not run at the end of "+
			"a turn. Run `agb verify` yourself.", active.ID, limit))
	case err != nil:
		end.Lines = append(end.Lines, fmt.Sprintf("%s: the tests could not be run: %v", active.ID, err))
	default:
		end.Lines = append(end.Lines, result.Summary())
		if result.Verdict == Fake {
			end.SendBack = "Gatehouse: " + result.Summary() + "\n" + result.Explain() + result.WayOut()
		}
	}
	return end
}

// slowMark is a file that exists if the test command has run out of time at the end of a turn.
func (s *subject) slowMark() string {
	return filepath.Join(s.repo.SharedStateDir(), "slow-tests", textfile.Hash([]byte(s.baseSettings.Suite.Command)))
}

// forgetSlowness lets turns be verified again once the tests have run well within the limit.
func (v *verifier) forgetSlowness(took time.Duration) {
	if v.ran && took < TurnLimit/3 && cmp.Or(v.err, v.work.Err) == nil {
		_ = os.Remove(v.slowMark()) // There is usually none.
	}
}
