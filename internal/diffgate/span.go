package diffgate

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
	g.note(err)
	return id
}

// trunk returns the zero Ref if there is no trunk.
func (g *gate) trunk() git.Ref {
	trunk, err := g.repo.Trunk()
	if !errors.Is(err, git.ErrNoTrunk) {
		g.note(err)
	}
	return trunk
}

// mergeBase is git's, but leaves out those of the others that are no commits.
func (g *gate) mergeBase(one string, others ...string) string {
	others = slices.DeleteFunc(slices.Clone(others), func(id string) bool { return g.resolve(id) == "" })
	if g.resolve(one) == "" || len(others) == 0 {
		return ""
	}
	base, err := g.repo.MergeBase(one, others...)
	g.note(err)
	return base
}

func (g *gate) diff(from, to string) []git.Change {
	if from == to {
		return nil
	}
	changes, err := g.repo.Diff(from, to)
	g.note(err)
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
	g.note(err)
	g.note(g.repo.AddChanges(commits))
	return commits
}

// span returns the history from base to a commit.
func (g *gate) span(base, tip, end string) *span {
	return &span{base: base, tip: tip, end: end, commits: g.history(base, end), net: g.diff(base, end)}
}

// A draft is the commit that the index or the work tree would make.
type draft struct {
	git.Commit
	fromHead []git.Change // in a merge, more than the commit's own changes
}

// draft compares the index or the work tree with HEAD and with what is being merged.
func (g *gate) draft(id string) draft {
	compare := g.repo.Staged
	if id == workID {
		compare = g.repo.Uncommitted
	}
	head := g.head()
	changes, err := compare(head)
	g.note(err)
	return g.draftOf(id, head, changes, compare)
}

func (g *gate) draftOf(id, head string, changes []git.Change, compare func(from string) ([]git.Change, error)) draft {
	d := draft{git.Commit{ID: id, Parents: []string{head}, Changes: changes}, changes}
	for _, other := range g.repo.MergeHeads() {
		theirs, err := compare(other)
		g.note(err)
		d.Parents, d.Changes = append(d.Parents, other), differingFrom(d.Changes, theirs)
	}
	if id == workID {
		for _, c := range changes {
			// A staged file that a sparse checkout leaves out is not on disk.
			if c.New.Exists() && !writtenAt(g.repo.Abs(c.Path)).IsZero() || c.New.Mode == git.ModeLink {
				g.onDisk[c.New.ID] = c.Path
			}
		}
	}
	g.listings[id] = g.listing(head).with(changes)
	delete(g.stores, id)
	return d
}

// differingFrom keeps those of a merge's changes that also differ from another parent.
func differingFrom(own, theirs []git.Change) []git.Change {
	other := byPath(theirs)
	var kept []git.Change
	for _, c := range own {
		if t, differs := other[c.Path]; differs {
			c.Merged = append(slices.Clone(c.Merged), t.Old)
			kept = append(kept, c)
		}
	}
	return kept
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

// spanTo returns the history from base to a draft.
func (g *gate) spanTo(base, tip string, d draft) *span {
	return &span{
		base: base, tip: tip, end: d.ID,
		commits: append(g.history(base, d.Parents...), d.Commit),
		net:     git.Compose(g.diff(base, d.Parents[0]), d.fromHead),
	}
}
