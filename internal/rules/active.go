package rules

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

// maxBranches is how many of the latest branches are searched for a ticket.
const maxBranches = 500

// Active returns a worktree's active ticket, or nil if there is none. A ticket that
// is completed, or lives only on another branch, counts as none. An unknown one is an error.
func (f *InForce) Active(repo *git.Repo) (*ticket.Ticket, error) {
	id, err := ticket.ActiveID(repo.Root)
	if id == "" || err != nil {
		return nil, err
	}
	if t, known := f.findAround(id); known {
		if t.Completed {
			return nil, nil
		}
		return &t, nil
	}
	if _, known := onAnotherBranch(repo, id); known {
		return nil, nil
	}
	return nil, ticket.UnknownActive(id)
}

// LeavingLoosens reports whether moving the pointer is a person's act: it clears the
// pointer, or leaves a high-risk ticket. That ticket may live on another branch.
func (f *InForce) LeavingLoosens(repo *git.Repo, from, to string) bool {
	if from == "" || from == to {
		return false
	}
	t, known := f.findAround(from)
	if !known {
		t, known = onAnotherBranch(repo, from)
	}
	return known && !t.Completed && (to == "" || risk.Assess(t).Tier == risk.High)
}

// findAround is Find among all the tickets whose rules hold, such as those of an origin.
func (f *InForce) findAround(id string) (ticket.Ticket, bool) {
	for _, each := range append([]*InForce{f}, f.others...) {
		if t, known := each.Find(id); known {
			return t, true
		}
	}
	return ticket.Ticket{}, false
}

// onAnotherBranch finds a ticket on the latest branch that has it, or else in the stash.
func onAnotherBranch(repo *git.Repo, id string) (ticket.Ticket, bool) {
	repo = repo.ForBranches()
	// Where git fails, the ticket stays unknown.
	branches, _ := repo.Output("for-each-ref", "--sort=-committerdate", "--format=%(objectname)",
		"refs/heads", "refs/remotes")
	tips := slices.Compact(strings.Fields(branches))
	commits := NewCommits(repo)
	defer commits.Close()
	for _, tip := range tips[:min(len(tips), maxBranches)] {
		if t, known := commits.At(tip).Find(id); known {
			return t, true
		}
	}
	stashes, _ := repo.Output("stash", "list", "--format=%H %P") // A stash's third parent has its untracked files.
	for commit := range strings.FieldsSeq(stashes) {
		if t, known := commits.At(commit).Find(id); known {
			return t, true
		}
	}
	return ticket.Ticket{}, false
}
