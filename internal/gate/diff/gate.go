// Package diff gathers the facts about changes in git, and has package decide judge each file.
// It also checks the ledger, suppression markers and plans.
//
// Commit, Push, Guard (for CI) and Build (for a run's ticket) differ only in the span of history
// that they judge and in their policy. Await finds what they would refuse, for a person to approve.
package diff

import (
	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// A gate reads one repository. Once reading has failed, it returns Err in place of a verdict.
type gate struct {
	*rules.Commits
	repo   *git.Repo
	fold   bool
	headID string
}

func newGate(repo *git.Repo) *gate {
	return &gate{Commits: rules.NewCommits(repo), repo: repo, fold: repo.IgnoreCase()}
}

// resolve returns the commit that rev names, or "" if there is none.
func (g *gate) resolve(rev string) string {
	if rev == "" {
		return ""
	}
	objects, err := g.Objects.Get(rev + "^{commit}")
	g.Fail(err)
	return objects[0].ID
}

// change returns a change as package decide takes it.
func (g *gate) change(c git.Change) decide.Change {
	file := func(entry git.Entry) decide.File {
		read := func() ([]byte, bool) { return g.Content(entry), entry.Mode != git.ModeSubmodule }
		return decide.File{Mode: entry.Mode, ID: entry.ID, Read: read}
	}
	return decide.Change{Path: c.Path, Before: file(c.Old), After: file(c.New)}
}

// rulesOn returns the rules of one moment that protect the path of a change.
func rulesOn(inForce *rules.InForce, c git.Change) []decide.Rule {
	modes := decide.Change{Path: c.Path, Before: decide.File{Mode: c.Old.Mode}, After: decide.File{Mode: c.New.Mode}}
	return inForce.Protect(modes).Rules
}

func decoded(content []byte) string { return string(textfile.Decode(content)) }
