package diff

import (
	"errors"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A span is the stretch of history that is judged.
type span struct {
	base string // where it starts: a commit, or the empty tree
	tip  string // whose rules hold: base, or trunk where that has moved on from base
	end  string

	commits []git.Commit // parents first; the last may be uncommitted
	net     []git.Change // from base to end
}

// The ids of the commits that are yet to be made.
const (
	indexID = "index"
	workID  = "work tree"
)

func isUncommitted(c *git.Commit) bool { return c.ID == indexID || c.ID == workID }

func (s *span) hasMerges() bool {
	return slices.ContainsFunc(s.commits, func(c git.Commit) bool { return len(c.Parents) > 1 })
}

// head returns HEAD's commit, or the empty tree before the first one.
func (g *gate) head() string {
	if g.headID == "" {
		g.headID = g.resolve("HEAD")
	}
	if g.headID == "" {
		g.headID = g.emptyTree()
	}
	return g.headID
}

func (g *gate) emptyTree() string {
	id, err := g.repo.EmptyTree()
	g.Fail(err)
	return id
}

// trunk returns the zero Ref if there is no trunk.
func (g *gate) trunk() git.Ref {
	trunk, err := g.repo.Trunk()
	if !errors.Is(err, git.ErrNoTrunk) {
		g.Fail(err)
	}
	return trunk
}

// fork returns where the work at hand left a commit's history, or "" if they share none.
func (g *gate) fork(tip string) string {
	if g.resolve("HEAD") == "" {
		return ""
	}
	fork, err := g.repo.Fork(tip)
	g.Fail(err)
	return fork
}

// mergeBase is git's, but leaves out those of the others that are no commits.
func (g *gate) mergeBase(one string, others ...string) string {
	others = slices.DeleteFunc(slices.Clone(others), func(id string) bool { return g.resolve(id) == "" })
	if g.resolve(one) == "" || len(others) == 0 {
		return ""
	}
	if len(others) == 1 && others[0] == one {
		return g.resolve(one)
	}
	base, err := g.repo.MergeBase(one, others...)
	g.Fail(err)
	return base
}

func (g *gate) diff(from, to string) []git.Change {
	if from == to {
		return nil
	}
	changes, err := g.repo.Diff(from, to)
	g.Fail(err)
	return changes
}

// history returns what heads have and base has not, with their changes. The
// edge of a shallow clone is left out: what it changed is not known.
func (g *gate) history(base string, heads ...string) []git.Commit {
	heads = slices.DeleteFunc(slices.Clone(heads), func(id string) bool { return id == base || g.resolve(id) == "" })
	if len(heads) == 0 {
		return nil
	}
	if g.resolve(base) != "" {
		heads = append(heads, "^"+base)
	}
	for _, edge := range g.repo.ShallowEdges() {
		heads = append(heads, "^"+edge)
	}
	commits, err := g.repo.Commits(heads...)
	g.Fail(err)
	g.Fail(g.repo.AddChanges(commits))
	return commits
}

// span returns the history from base to a commit.
func (g *gate) span(base, tip, end string) *span {
	return &span{base: base, tip: tip, end: end, commits: g.history(base, end), net: g.diff(base, end)}
}

func pathsOf(changes []git.Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

func byPath(changes []git.Change) map[string]git.Change {
	index := make(map[string]git.Change, len(changes))
	for _, c := range changes {
		index[c.Path] = c
	}
	return index
}
