package toolcall

import (
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
)

// RefusalOfGit is for git's hooks. If an agent's command started git, it says why that agent may not commit or
// push now. Otherwise it returns "".
func RefusalOfGit(repo *git.Repo, commits bool) string {
	client, id := activity.Caller()
	if client == "" {
		return ""
	}
	worktree, err := git.Find(repo.Root) // Unlike repo, it does not go by the index that git has named to its hook.
	if err != nil {
		return ""
	}
	c := &call{Event: hooks.Event{Client: hooks.Client(client), Session: id}}
	if changes := c.watchedSession().Unsettled(worktree); len(changes) > 0 {
		c.reportInWorktree("an agent may not commit or push while %s stay changed: ", repo.Root, changes)
	} else if commits {
		for _, path := range watch.StillStaged(repo) {
			c.refuse(path+" was put back, but its change is still staged", adviceUnstage)
		}
	}
	return c.refusal()
}

const adviceUnstage = "Stage it as it is now, with `git add FILE`, and commit again."
