package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
)

// A draft is the commit that the index or the work tree would make.
type draft struct {
	git.Commit
	fromHead []git.Change // in a merge, more than the commit's own changes
}

// A comparer returns the changes from a commit to the index or the work tree.
type comparer func(from string) ([]git.Change, error)

func (g *gate) indexDraft() draft {
	changes, err := g.repo.Staged(g.head())
	g.Fail(err)
	return g.newDraft(indexID, changes, g.repo.Staged)
}

func (g *gate) workDraft() draft {
	changes, err := g.uncommittedSince(g.head())
	g.Fail(err)
	for _, c := range changes {
		// A staged file that a sparse checkout leaves out is not on disk.
		if c.New.Exists() && stamp.Of(g.repo.Abs(c.Path)).Exists() {
			g.OnDisk(c.New.ID, c.Path)
		}
	}
	return g.newDraft(workID, changes, g.uncommittedSince)
}

// uncommittedSince compares a commit with the work tree, without the litter that git does not track.
func (g *gate) uncommittedSince(from string) ([]git.Change, error) {
	isNewLitter := func(c git.Change) bool { return !c.Old.Exists() && decide.IsLitter(c.Path) }
	changes, err := g.repo.Uncommitted(from)
	if err != nil || !slices.ContainsFunc(changes, isNewLitter) {
		return changes, err
	}
	tracked, err := g.repo.Files()
	return slices.DeleteFunc(changes, func(c git.Change) bool {
		_, isTracked := slices.BinarySearch(tracked, c.Path)
		return isNewLitter(c) && !isTracked
	}), err
}

// newDraft takes the changes from HEAD, and compares with what is being merged.
func (g *gate) newDraft(id string, changes []git.Change, compare comparer) draft {
	d := draft{git.Commit{ID: id, Parents: []string{g.head()}, Changes: changes}, changes}
	for _, other := range g.repo.MergeHeads() {
		theirs, err := compare(other)
		g.Fail(err)
		d.Parents, d.Changes = append(d.Parents, other), differingFrom(d.Changes, theirs)
	}
	g.Derive(id, g.head(), changes)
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

// spanTo returns the history from base to a draft.
func (g *gate) spanTo(base, tip string, d draft) *span { return g.spanBefore(base, tip, d).then(d) }

// spanBefore returns the history from base to a draft's parents.
func (g *gate) spanBefore(base, tip string, d draft) *span {
	return &span{base: base, tip: tip, commits: g.history(base, d.Parents...), net: g.diff(base, d.Parents[0])}
}

func (s *span) then(d draft) *span {
	return &span{
		base:    s.base,
		tip:     s.tip,
		end:     d.ID,
		commits: append(slices.Clip(s.commits), d.Commit),
		net:     git.Compose(s.net, d.fromHead),
	}
}

// uncommitted returns the work tree's draft, and the index's if that differs.
func (g *gate) uncommitted() []draft {
	staged := g.startStaged()
	work := g.workDraft()
	index := staged()
	isSame := func(a, b git.Change) bool { return a.Path == b.Path && a.New == b.New }
	if slices.EqualFunc(index.fromHead, work.fromHead, isSame) {
		return []draft{work}
	}
	return []draft{work, index}
}

// judgeDrafts judges the span to each of some drafts with the same parents.
func (g *gate) judgeDrafts(base, tip string, drafts []draft, p policy, l *local) *Report {
	before := g.spanBefore(base, tip, drafts[0])
	report := g.judge(before.then(drafts[0]), p, l)
	for _, d := range drafts[1:] {
		report.add(g.judge(before.then(d), p, l))
	}
	return report
}

// startStaged has git compare the index with HEAD in the background.
func (g *gate) startStaged() (wait func() draft) {
	var changes []git.Change
	failure := make(chan error, 1)
	go func() {
		var err error
		changes, err = g.repo.Staged("HEAD")
		failure <- err
	}()
	return func() draft {
		if <-failure != nil { // As before the first commit.
			return g.indexDraft()
		}
		return g.newDraft(indexID, changes, g.repo.Staged)
	}
}

// changesTo returns the changes from a commit to another, which may be a draft.
func (g *gate) changesTo(to *git.Commit, from string) []git.Change {
	if !isUncommitted(to) {
		return g.diff(from, to.ID)
	}
	compare := g.repo.Staged
	if to.ID == workID {
		compare = g.uncommittedSince
	}
	changes, err := compare(from)
	g.Fail(err)
	return changes
}
