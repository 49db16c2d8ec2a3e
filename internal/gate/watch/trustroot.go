package watch

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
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
func (s *snapshot) usualName(path string) string {
	moved := s.movedStore()
	if name, inside := strings.CutPrefix(path, moved+"/"); inside {
		return ticket.Directory + "/" + name
	} else if path == moved {
		return ticket.SingleFile
	}
	return ""
}

// kind returns the part of the trust root that a path is.
func (s *snapshot) kind(path string) rules.Kind {
	return rules.TrustRoot(cmp.Or(s.usualName(path), path), true)
}

// storeAt returns the tickets of a snapshot.
func (c *comparison) storeAt(s *snapshot) (*ticket.Store, error) {
	files, err := c.part(s, rules.Store)
	if err != nil {
		return nil, err
	}
	if s.movedStore() == "" {
		return ticket.FromFiles(files)
	}
	renamed := map[string][]byte{}
	for path, data := range files {
		renamed[s.usualName(path)] = data
	}
	return ticket.FromFiles(renamed)
}

// part returns the content that one part of the trust root had in a snapshot.
func (c *comparison) part(s *snapshot, kind rules.Kind) (map[string][]byte, error) {
	return contents(c.repo, slices.DeleteFunc(slices.Clone(s.files), func(f file) bool { return !f.follow || s.kind(f.path) != kind })...)
}

// judgeLedger reports whether the ledger has changed only by our commands and by
// git: no entry is gone for good, none is forged, and the chain is no worse.
func (c *comparison) judgeLedger() bool {
	files, err := c.part(c.before, rules.Ledger)
	if err != nil {
		return false
	}
	before, after := override.FromFiles(files), c.ledger()
	lost, added := before.Without(after), after.Without(before)
	ours := receipt.Since(c.repo, c.before.taken) // Read after the ledger, which a parallel call may be adding to.
	explained := func() bool {
		return len(lost.Entries()) == 0 && !slices.ContainsFunc(added.Entries(), func(e override.Entry) bool { return !ours.HasLine(e.Line) })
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
	verifies := func(h override.History) bool { return h.Verify(override.VerifyOptions{}).Valid }
	mayConflict := len(c.after.history.merging) > 0 || c.after.history.rebase != ""
	return explained() && (mayConflict || verifies(after) || !verifies(before))
}

// excusesStore reports whether a change to the store that our commands did not make is honest.
func (c *comparison) excusesStore(change Change) bool {
	switch {
	case !inWorktree(change.Path): // Other worktrees share it, or a run keeps it.
		return os.Getenv(override.EnvWorker) != "" || c.storeIsNoLooser()
	case c.storeIsMerged():
		return true
	case c.railsBefore() == nil && c.equals(c.before.history.head, change): // It is repaired.
		return true
	}
	return c.equals(c.before.history.trunk, change) && c.storeIsNoLooser()
}

// repairsSettings reports whether settings that could not be read are back as committed.
func (c *comparison) repairsSettings(change Change) bool {
	if change.Path != settings.File || !change.was.exists() {
		return false
	}
	was, _ := contents(c.repo, change.was) // Without a copy there is no telling.
	data, kept := was[change.Path]
	_, broken := settings.Parse(data)
	return kept && broken != nil && c.equals(c.before.history.head, change)
}

// judgeStoreWrites reports whether the store has changed, by our commands alone.
func (c *comparison) judgeStoreWrites() bool {
	writes := slices.DeleteFunc(slices.Clone(c.changes), func(change Change) bool { return !change.was.follow || c.before.kind(change.Path) != rules.Store })
	return len(writes) > 0 && !slices.ContainsFunc(writes, func(change Change) bool { return !c.isOurs(change) }) && c.railsAfter() != nil
}

// judgeStore reports whether the store is valid and protects all that it did.
func (c *comparison) judgeStore() bool {
	after, err := c.storeAt(c.after)
	if err != nil {
		return false
	}
	before, err := c.storeAt(c.before)
	return err != nil || len(rules.Loosenings(before.Tickets, after.Tickets)) == 0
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
	for _, tickets := range []map[string]string{after, sides[0]} {
		for id := range tickets {
			if !slices.ContainsFunc(sides, func(side map[string]string) bool { return side != nil && side[id] == after[id] }) {
				return false
			}
		}
	}
	return after != nil && len(sides) > 1
}
