package diff

import (
	"bytes"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// records answers what a person has allowed. It asks the ledger that the span
// ends with, and then the work tree's, which may hold entries not yet staged.
type records struct {
	g           *gate
	key         string
	ledgers     []func() ledger
	usedWorking bool
}

// A ledger is a history, and its entries once they are needed.
type ledger struct {
	override.History
	entries   func() []override.Entry
	completed func() map[string]bool // the hashes of the tickets that are recorded as done
}

func lazyLedger(read func() override.History) func() ledger {
	return sync.OnceValue(func() ledger {
		history := read()
		entries := sync.OnceValue(history.Entries)
		return ledger{history, entries, sync.OnceValue(func() map[string]bool {
			hashes := map[string]bool{}
			for _, e := range entries() {
				if e.Gate == override.GateTicketDone {
					hashes[e.Detail("ticketHash")] = true
				}
			}
			return hashes
		})}
	})
}

func (g *gate) newRecords(end string, sealed bool) *records {
	working := override.Open(g.repo.Root)
	r := &records{g: g, key: working.Key}
	if !sealed {
		r.ledgers = []func() ledger{
			lazyLedger(func() override.History { return g.ledger(end) }),
			lazyLedger(func() override.History {
				history, err := working.Read()
				g.note(err)
				return history
			}),
		}
	}
	return r
}

func (r *records) has(found func(ledger) bool) bool {
	i := slices.IndexFunc(r.ledgers, func(read func() ledger) bool { return found(read()) })
	r.usedWorking = r.usedWorking || i > 0
	return i >= 0
}

// allows reports whether an override names a version, or uninstalling left a
// hook's config at it.
func (r *records) allows(v version, signedOnly bool) bool {
	return r.hasContent(v, func(l ledger, c override.Content) bool {
		if signedOnly && l.ApprovesSigned(c, r.key) || !signedOnly && l.Approves(c) {
			return true
		}
		return hookfiles.MayHoldHooks(c.Path) && slices.ContainsFunc(l.entries(), func(e override.Entry) bool {
			hash, named := e.Files[c.Path]
			return e.Gate == override.GateHooksRemoved && named && hash == c.SHA256 && (!signedOnly || e.Authentic(r.key))
		})
	})
}

// completes reports whether a completion is on record for one of a ticket's
// versions, and not just for an earlier ticket with its id.
func (r *records) completes(versions ...ticket.Ticket) bool {
	var hashes []string
	for _, t := range versions {
		if done, err := t.With("completed", "true"); err == nil {
			hashes = append(hashes, done.Hash())
		}
	}
	return r.has(func(l ledger) bool {
		return slices.ContainsFunc(hashes, func(hash string) bool { return l.completed()[hash] })
	})
}

// lastMerge returns the entry of the last run that merged a ticket.
func (r *records) lastMerge(id string) (last override.Entry, found bool) {
	found = r.has(func(l ledger) bool {
		for _, e := range l.entries() {
			if e.Gate == override.GateRunMerged && e.Ticket == id && !e.Time.Before(last.Time) {
				last = e
			}
		}
		return last.Gate != ""
	})
	return last, found
}

// hasContent also tries a file with CRLF line endings: an entry that knows no
// blob has the hash of the work tree's bytes, before git converted them.
func (r *records) hasContent(v version, found func(ledger, override.Content) bool) bool {
	data := sync.OnceValue(func() []byte { return r.g.content(v.entry) })
	return r.has(func(l ledger) bool {
		return len(l.Files()) > 0 && (found(l, v.content(data())) ||
			v.entry.IsFile() && found(l, v.content(bytes.ReplaceAll(data(), []byte("\n"), []byte("\r\n")))))
	})
}

// content names a version, whose bytes are data, as the ledger does.
func (v version) content(data []byte) override.Content {
	c := override.Content{Path: v.path, Missing: !v.entry.Exists(), Mode: v.entry.Mode, Blob: v.entry.ID}
	if v.entry.Exists() && v.entry.Mode != git.ModeSubmodule {
		c.SHA256 = override.Hash(data)
	}
	return c
}
