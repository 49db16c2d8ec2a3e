package watch

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// isMergedTestFile reports whether git has combined a test file with another branch's version.
// No commit held the result before, but what it does to the tests is not the agent's doing.
func (c *comparison) isMergedTestFile(change Change, sides decide.Change, passes bool) bool {
	if passes && !c.mayHaveMerged() || !change.was.exists() {
		return false
	}
	was, knownBefore := sides.Before.Content()
	now, knownAfter := sides.After.Content()
	if now == nil || !knownBefore || !knownAfter {
		return false
	}
	if onto, from, wasRebasing := strings.Cut(c.before.history.rebase, ".."); wasRebasing {
		merged, _ := c.apply(merge{from, []step{{commit: onto}}}, change.Path, c.contentAt(from, change.Path))
		return keepsTests(change.Path, merged, now) || c.stoppedHalfWay(change)
	}
	for _, m := range c.merges(change) {
		if merged, _ := c.apply(m, change.Path, c.startOf(m, change.Path, was)); keepsTests(change.Path, merged, now) {
			c.keepOwnTests(sides, was, m)
			return true
		}
	}
	// A revert or a stash may only add.
	return c.stoppedHalfWay(change) || c.isAsGitLeftIt(change) && keepsTests(change.Path, was, testcode.OurSide(now))
}

func (c *comparison) mayHaveMerged() bool {
	return len(c.arrivals()) > 0 || c.before.history.rebase != "" || len(c.picks()) > 0
}

// isMergedTrustRoot reports whether a file of the trust root is a merge of what it held and another branch's
// version, or a conflict between them. The ledger is merged entry by entry, and is judged that way.
func (c *comparison) isMergedTrustRoot(change Change, p decide.Protection) bool {
	if p.Part == decide.Store && c.storeIsMerged() {
		return true
	}
	if p.Part == decide.Ledger || p.Part == decide.None && p.SwitchesOff == nil || !c.mayHaveMerged() {
		return false
	}
	sides := c.forVerdict(change)
	was, _ := sides.Before.Content() // What is not known counts as missing.
	now, _ := sides.After.Content()
	if was == nil || now == nil || sides.Before.Mode != sides.After.Mode {
		return false
	}
	// A conflict in the rules refuses writes until it is resolved. One in a client's settings would switch us off.
	mayConflict := p.Part != decide.None
	return mayConflict && c.stoppedHalfWay(change) || slices.ContainsFunc(c.merges(change), func(m merge) bool {
		merged, clean := c.apply(m, change.Path, c.startOf(m, change.Path, was))
		ours, theirs := testcode.Sides(withLF(now))
		mergedOurs, mergedTheirs := testcode.Sides(merged)
		return merged != nil && (clean || mayConflict) && bytes.Equal(ours, mergedOurs) && bytes.Equal(theirs, mergedTheirs)
	})
}

// stoppedHalfWay reports whether a file is as git left it at a conflict of a merge or a rebase.
func (c *comparison) stoppedHalfWay(change Change) bool {
	h := c.after.history
	isOld := func(id string) bool {
		return slices.Contains(c.before.history.merging, id) || slices.Contains(c.arrivals(), id)
	}
	if h.rebase == "" && !slices.ContainsFunc(h.merging, isOld) {
		return false
	}
	return (h.rebase != "" && c.equals(h.head, change) || c.isAsGitLeftIt(change)) && c.losesNoWork(change)
}

// isAsGitLeftIt asks the tree AUTO_MERGE, in which git keeps the files that it wrote, conflict markers included.
func (c *comparison) isAsGitLeftIt(change Change) bool { return c.equals(c.autoMerge(), change) }

// A merge is one way in which git may have made a file's content.
type merge struct {
	start string // the commit whose version it began with, or "" for what the file held
	steps []step
}

// merges lists the ways that the commits which arrived or were picked allow.
func (c *comparison) merges(change Change) (all []merge) {
	const maxStarts = 4 // More commits arrive only in a rebase.
	starts := []string{""}
	if len(c.arrivals()) <= maxStarts && c.losesNoWork(change) { // The call may have switched branches first.
		starts = slices.Concat(starts, c.arrivals(), []string{c.before.history.head})
	}
	for _, start := range starts {
		together := merge{start: start}
		for _, other := range c.arrivals() {
			all = append(all, merge{start, []step{{commit: other}}})
			together.steps = append(together.steps, step{commit: other})
		}
		if count := len(together.steps); count > 1 && count <= maxStarts {
			all = append(all, together)
		}
		for _, steps := range c.picks() {
			for i, s := range steps { // A conflict stops git after any of them.
				if base, theirs := c.sidesOf(s, start, change.Path); base != theirs {
					all = append(all, merge{start, steps[:i+1]})
				}
			}
		}
	}
	return all
}

func (c *comparison) startOf(m merge, path string, was []byte) []byte {
	if m.start == "" {
		return was
	}
	return c.contentAt(m.start, path)
}

func (c *comparison) contentAt(commit, path string) []byte {
	return c.commits.Content(c.tree(commit)[path])
}

// sidesOf returns a file as it is before and after a step, which is taken from start as in a merge.
func (c *comparison) sidesOf(s step, start, path string) (base, theirs git.Entry) {
	if s.fork == "" {
		pair := [2]string{cmp.Or(start, c.before.history.head), s.commit}
		if _, known := c.forks[pair]; !known {
			c.forks[pair], _ = c.repo.MergeBase(pair[0], pair[1])
		}
		s.fork = cmp.Or(c.forks[pair], s.commit) // Unrelated histories change nothing.
	}
	return c.tree(s.fork)[path], c.tree(s.commit)[path]
}

// apply returns a text with the changes that the steps of a merge make to a file, or nil if they make none.
func (c *comparison) apply(m merge, path string, text []byte) (merged []byte, clean bool) {
	for _, s := range m.steps {
		base, theirs := c.sidesOf(s, m.start, path)
		if base == theirs {
			continue
		}
		if !theirs.Exists() || merged != nil && !clean {
			return nil, false
		}
		merged, clean = c.repo.MergeTexts(withLF(c.commits.Content(base)), withLF(text), withLF(c.commits.Content(theirs)))
		text = merged
	}
	return merged, clean
}

// keepOwnTests lets the session go on revising the tests that it added before a merge.
func (c *comparison) keepOwnTests(sides decide.Change, was []byte, m merge) {
	existing, known := c.state().Existing(sides).Content()
	if m.start != "" || !known || existing == nil || bytes.Equal(existing, was) {
		return
	}
	if merged, clean := c.apply(m, sides.Path, existing); clean {
		sides.Before = decide.Holding(merged)
		c.ownWork = append(c.ownWork, sides)
		c.brought[sides.Path+"\x00"+blobID(merged, c.before.history.idLength())] = note{}
	}
}

// keepOwnTestsInRebase is keepOwnTests for a rebase that takes several calls. What the file held before the
// session touched it is carried onto the new base, once git has replayed all of that.
func (c *comparison) keepOwnTestsInRebase(sides decide.Change) {
	onto, from, isRebasing := strings.Cut(cmp.Or(c.before.history.rebase, c.after.history.rebase), "..")
	if !isRebasing {
		return
	}
	path, old := sides.Path, c.contentAt(from, sides.Path)
	existing, _ := c.state().Existing(decide.Change{Path: path, Before: decide.Holding(old)}).Content()
	if existing == nil || bytes.Equal(existing, old) {
		return
	}
	carried, clean := c.apply(merge{from, []step{{commit: onto}}}, path, existing)
	now, _ := sides.After.Content()
	others, _ := c.state().Existing(sides).Content() // The person may have added to it since the rebase began.
	isAllOwn := c.before.history.rebase == "" || keepsTests(path, others, carried)
	if clean && isAllOwn && keepsTests(path, carried, testcode.OurSide(now)) {
		sides.Before = decide.Holding(carried)
		c.ownWork = append(c.ownWork, sides)
	}
}

func keepsTests(path string, before, after []byte) bool {
	change := decide.Change{Path: path, Before: decide.Holding(before), After: decide.Holding(after)}
	return len(before) > 0 && len(decide.ChangedTests(change, nil)) == 0
}
