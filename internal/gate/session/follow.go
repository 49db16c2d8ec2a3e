package session

import (
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// BringRules makes the rules of other worktrees hold in this one, until the turn ends.
func (s *Session) BringRules(origins ...*git.Repo) {
	if rules.NoteOrigins(s.repo, origins...) == nil {
		s.Note(Visited, "", "")
	}
}

// FollowCaller is for git's hooks. If an agent's command started git, it brings the rules of the
// worktree where that session started. The hook before the call cannot do so for a worktree that
// the same command makes.
func FollowCaller(repo *git.Repo) {
	_, id := activity.Caller()
	s := Open(repo, id)
	if root := s.Origin(); root != "" && root != repo.Root {
		if origin, err := git.Find(root); err == nil && origin.Root == root {
			s.BringRules(origin)
		}
	}
}
