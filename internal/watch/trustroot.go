package watch

import (
	"maps"
	"slices"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// part returns the content that one part of the trust root had in a snapshot.
func (c *comparison) part(s *snapshot, kind frozen.Kind) (map[string][]byte, error) {
	return contents(c.repo, slices.DeleteFunc(slices.Clone(s.files), func(f file) bool { return frozen.TrustRoot(f.path, false) != kind })...)
}

// judgeLedger reports whether the ledger has changed only by our commands and by
// git: no entry is gone for good, none is forged, and the chain is no worse.
func (c *comparison) judgeLedger() bool {
	files, err := c.part(c.before, frozen.Ledger)
	if err != nil {
		return false
	}
	before, after := override.FromFiles(files), c.ledger()
	waiting, _ := override.Open(c.repo.Root).Uncommitted() // git stash takes and returns these.
	lost, added := before.Without(after).Without(waiting), after.Without(before).Without(waiting)
	for _, commit := range c.arrivals() {
		arrived, _ := override.FromTree(c.repo, commit)
		left, _ := override.FromTree(c.repo, c.before.history.head)
		lost, added = lost.Without(left.Without(arrived)), added.Without(arrived)
	}
	forged := slices.ContainsFunc(added.Entries(), func(e override.Entry) bool { return !c.receipts().HasLine(e.Line) })
	verifies := func(h override.History) bool { return h.Verify(override.VerifyOptions{}).Valid }
	return len(lost.Entries()) == 0 && !forged && (verifies(after) || !verifies(before) || len(c.repo.MergeHeads()) > 0)
}

func (c *comparison) storeAt(s *snapshot) (*ticket.Store, error) {
	files, err := c.part(s, frozen.Store)
	if err != nil {
		return nil, err
	}
	return ticket.FromFiles(files)
}

// judgeStore reports whether the store is valid and protects all that it did.
func (c *comparison) judgeStore() bool {
	after, err := c.storeAt(c.after)
	if err != nil {
		return false
	}
	before, err := c.storeAt(c.before)
	return err != nil || len(frozen.Loosenings(before.Tickets, after.Tickets)) == 0
}

// judgeMerge reports whether each ticket is as it was, or as in a commit that arrived.
func (c *comparison) judgeMerge() bool {
	if len(c.arrivals()) == 0 {
		return false
	}
	hashes := func(store *ticket.Store, err error) map[string]string {
		if err != nil {
			return nil
		}
		byID := map[string]string{}
		for _, t := range store.Tickets {
			byID[t.ID] = t.Hash()
		}
		return byID
	}
	after := hashes(c.storeAt(c.after))
	sides := []map[string]string{hashes(c.storeAt(c.before))}
	for _, commit := range c.arrivals() {
		data, err := c.repo.Blobs([]string{commit + ":" + ticket.SingleFile}) // A directory store merges file by file.
		if err == nil && data[0] != nil {
			sides = append(sides, hashes(ticket.FromFiles(map[string][]byte{ticket.SingleFile: data[0]})))
		}
	}
	for _, id := range slices.Concat(slices.Collect(maps.Keys(after)), slices.Collect(maps.Keys(sides[0]))) {
		if !slices.ContainsFunc(sides, func(side map[string]string) bool { return side != nil && side[id] == after[id] }) {
			return false
		}
	}
	return after != nil && len(sides) > 1
}
