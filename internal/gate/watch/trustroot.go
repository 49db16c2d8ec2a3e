package watch

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// movedStore returns the path of a store that ADLC_TICKET_STORE has moved, or "".
func (s *snapshot) movedStore() string {
	rel, err := filepath.Rel(s.root, s.store)
	if rel = filepath.ToSlash(rel); err != nil || rel == ticket.SingleFile || rel == ticket.Directory {
		return ""
	}
	return rel
}

// usualName returns the path that a file of a moved store would have in .adlc, or "".
func (s *snapshot) usualName(path string) string { return rules.UsualName(s.movedStore(), path) }

// partOf returns the part of the trust root that a path is.
func (s *snapshot) partOf(path string) decide.Part {
	return decide.PartOf(cmp.Or(s.usualName(path), path), true)
}

// rulesAt loads the rules of a snapshot, or returns nil if its store cannot be read.
func (c *comparison) rulesAt(s *snapshot) *rules.InForce {
	files, err := c.copies(s, decide.Store, decide.Settings)
	if err != nil {
		return nil
	}
	if data, exists := files[settings.File]; exists {
		files[settings.File] = testcode.OurSide(data) // Until a conflict is resolved, the rules stay as they were.
	}
	inUsualPlaces := map[string][]byte{}
	for path, data := range files {
		if s.movedStore() == "" || !rules.IsStoreFile(path) {
			inUsualPlaces[cmp.Or(s.usualName(path), path)] = data
		}
	}
	return ifReadable(rules.InFiles(inUsualPlaces, c.repo.IgnoreCase()).Around(c.repo))
}

// copies returns the content that some parts of the trust root had in a snapshot.
func (c *comparison) copies(s *snapshot, parts ...decide.Part) (map[string][]byte, error) {
	var files []file
	for _, f := range s.files {
		if f.follow && slices.Contains(parts, s.partOf(f.path)) {
			files = append(files, f)
		}
	}
	return contents(c.repo, files...)
}

// judgeLedger reports whether the ledger has changed only by our commands and by
// git: no entry is gone for good, none is forged, and the chain is no worse.
func (c *comparison) judgeLedger() bool {
	files, err := c.copies(c.before, decide.Ledger)
	if err != nil {
		return false
	}
	before, after := override.FromFiles(files), c.ledger()
	lost, added := before.Without(after), after.Without(before)
	ours := receipt.Since(c.repo, c.before.receipts) // Read after the ledger, which a parallel call may be adding to.
	explained := func() bool {
		return len(lost.Entries()) == 0 &&
			!slices.ContainsFunc(added.Entries(), func(e override.Entry) bool { return !ours.HasLine(e.Line) })
	}
	ledger := override.Open(c.repo.Root)
	if !explained() {
		waiting, _ := ledger.Uncommitted() // git stash takes and returns these.
		lost, added = lost.Without(waiting), added.Without(waiting)
	}
	for i := 0; !explained() && i < len(c.arrivals()); i++ {
		arrived, _ := ledger.ReadAt(c.arrivals()[i])
		for _, source := range c.before.history.sources() {
			left, _ := ledger.ReadAt(source)
			lost = lost.Without(left.Without(arrived))
		}
		added = added.Without(arrived)
	}
	for _, picked := range c.pickedSteps() {
		if !explained() {
			arrived, _ := ledger.ReadAt(picked.commit)
			added = added.Without(arrived)
		}
	}
	verifies := func(h override.History) bool { return h.Verify(override.VerifyOptions{}).Valid }
	mayConflict := len(c.after.history.merging) > 0 || c.after.history.rebase != "" || len(c.picks()) > 0
	return explained() && (mayConflict || verifies(after) || !verifies(before))
}

// repairs reports whether a store or settings that could not be read are back as committed.
func (c *comparison) repairs(change Change, part decide.Part) bool {
	wasBroken := part == decide.Store && c.rulesBefore() == nil
	if part == decide.Settings {
		was, _ := c.forVerdict(change).Before.Content()
		_, err := settings.Parse(was)
		wasBroken = err != nil
	}
	return wasBroken && c.equals(c.before.history.head, change)
}

// judgeStoreWrites reports whether the store has changed, by our commands alone.
func (c *comparison) judgeStoreWrites() bool {
	changed := false
	for _, change := range c.changes {
		if change.was.follow && c.before.partOf(change.Path) == decide.Store {
			if changed = c.hasReceipt(change); !changed {
				return false
			}
		}
	}
	return changed && c.rulesAfter() != nil
}

// findLoosenings compares the stores of the two snapshots.
func (c *comparison) findLoosenings() []decide.Loosening {
	before, after := c.rulesBefore(), c.rulesAt(c.after)
	switch {
	case after == nil:
		return []decide.Loosening{{What: "the store cannot be read"}}
	case before == nil:
		return nil
	}
	found := decide.Loosenings(before.Tickets, after.Tickets, rules.TreeOf(c.repo))
	for i := range found {
		found[i].Completed = false // During an agent's call, a completion is a loosening like any other.
	}
	return found
}

// judgeMerge reports whether each ticket is as it was, or as in a commit that arrived.
func (c *comparison) judgeMerge() bool {
	if len(c.arrivals()) == 0 {
		return false
	}
	hashes := func(inForce *rules.InForce) map[string]string {
		if inForce == nil {
			return nil
		}
		byID := map[string]string{}
		for _, t := range inForce.Tickets {
			byID[t.ID] = t.Hash()
		}
		return byID
	}
	after := hashes(c.rulesAt(c.after))
	sides := []map[string]string{hashes(c.rulesBefore())}
	for _, commit := range c.arrivals() {
		if c.commits.Listing(commit)[ticket.SingleFile].Exists() { // A directory store merges file by file.
			sides = append(sides, hashes(ifReadable(c.commits.At(commit))))
		}
	}
	for _, tickets := range []map[string]string{after, sides[0]} {
		for id := range tickets {
			if !slices.ContainsFunc(sides, func(side map[string]string) bool { return side != nil && side[id] == after[id] }) {
				return false
			}
		}
	}
	return after != nil && len(sides) > 1
}
