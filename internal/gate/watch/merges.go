package watch

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// isMergedTestFile reports whether git has combined a test file with another branch's version.
// No commit held the result before, but what it does to the tests is not the agent's doing.
func (c *comparison) isMergedTestFile(change Change, sides decide.Change, passes bool) bool {
	if passes && len(c.arrivals()) == 0 && c.before.history.rebase == "" || !change.was.exists() {
		return false
	}
	was, knownBefore := sides.Before.Content()
	now, knownAfter := sides.After.Content()
	switch {
	case now == nil || !knownBefore || !knownAfter:
		return false
	case c.stoppedHalfWay(change, was, now):
		return true
	}
	if onto, from, wasRebasing := strings.Cut(c.before.history.rebase, ".."); wasRebasing {
		merged, _ := c.merge(change.Path, c.commits.Content(c.tree(from)[change.Path]), from, onto)
		return keepsTests(change.Path, merged, now)
	}
	for _, other := range c.arrivals() {
		if merged, _ := c.merge(change.Path, was, c.before.history.head, other); keepsTests(change.Path, merged, now) {
			c.keepOwnTests(sides, was, other)
			return true
		}
	}
	return false
}

// isMergedTrustRoot reports whether a file of the trust root is a clean merge of what it held and another
// branch's version. The ledger is merged entry by entry, and is judged that way.
func (c *comparison) isMergedTrustRoot(change Change, p decide.Protection) bool {
	if p.Part == decide.Store && c.storeIsMerged() {
		return true
	}
	if p.Part == decide.Ledger || p.Part == decide.None && p.SwitchesOff == nil || len(c.arrivals()) == 0 {
		return false
	}
	sides := c.forVerdict(change)
	was, _ := sides.Before.Content() // What is not known counts as missing.
	now, _ := sides.After.Content()
	return was != nil && now != nil && sides.Before.Mode == sides.After.Mode &&
		slices.ContainsFunc(c.arrivals(), func(other string) bool {
			merged, clean := c.merge(change.Path, was, c.before.history.head, other)
			return clean && bytes.Equal(merged, withLF(now))
		})
}

// stoppedHalfWay reports whether a file is as git left it at a conflict.
func (c *comparison) stoppedHalfWay(change Change, was, now []byte) bool {
	h := c.after.history
	if h.rebase != "" && c.equals(h.head, change) && c.losesNoWork(change) {
		return true
	}
	// Git keeps the files that it wrote, conflict markers included, in the tree AUTO_MERGE.
	if tree, _ := c.repo.Output("rev-parse", "--quiet", "--verify", "AUTO_MERGE"); !c.equals(tree, change) {
		return false
	}
	if len(h.merging) > 0 || h.rebase != "" {
		return c.losesNoWork(change)
	}
	return keepsTests(change.Path, was, testcode.OurSide(now)) // A cherry-pick, a revert or a stash may only add.
}

// merge returns a text with the changes that the commit other has made to a file since it left head, or nil.
func (c *comparison) merge(path string, text []byte, head, other string) (merged []byte, clean bool) {
	fork, _ := c.repo.MergeBase(head, other)
	base, theirs := c.tree(fork)[path], c.tree(other)[path]
	if fork == "" || base == theirs || !theirs.Exists() {
		return nil, false
	}
	return c.repo.MergeTexts(withLF(c.commits.Content(base)), withLF(text), withLF(c.commits.Content(theirs)))
}

// keepOwnTests lets the session go on revising the tests that it added before a merge.
func (c *comparison) keepOwnTests(sides decide.Change, was []byte, other string) {
	existing, known := c.state().Existing(sides).Content()
	if !known || existing == nil || bytes.Equal(existing, was) {
		return
	}
	if merged, clean := c.merge(sides.Path, existing, c.before.history.head, other); clean {
		sides.Before = decide.Holding(merged)
		c.ownWork = append(c.ownWork, sides)
	}
}

func keepsTests(path string, before, after []byte) bool {
	change := decide.Change{Path: path, Before: decide.Holding(before), After: decide.Holding(after)}
	return len(before) > 0 && len(decide.ChangedTests(change, nil)) == 0
}
