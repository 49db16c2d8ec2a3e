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
	Open(repo, id).Follow()
}

// Follow brings the rules of the worktree where the session started, if this is another.
func (s *Session) Follow() {
	if root := s.Origin(); root != "" && root != s.repo.Root {
		if origin, err := git.Find(root); err == nil && origin.Root == root {
			s.BringRules(origin)
		}
	}
}
