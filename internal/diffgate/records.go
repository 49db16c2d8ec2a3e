package diffgate

import (
	"bytes"
	"fmt"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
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
	entries func() []override.Entry
}

func lazyLedger(read func() override.History) func() ledger {
	return sync.OnceValue(func() ledger {
		history := read()
		return ledger{history, sync.OnceValue(history.Entries)}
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
		return hooks.IsConfig(c.Path) && slices.ContainsFunc(l.entries(), func(e override.Entry) bool {
			hash, named := e.Files[c.Path]
			return e.Gate == override.GateHooksRemoved && named && hash == c.SHA256 && (!signedOnly || e.Authentic(r.key))
		})
	})
}

func (r *records) completes(id string) bool {
	return r.has(func(l ledger) bool {
		return slices.ContainsFunc(l.entries(), func(e override.Entry) bool { return e.Gate == override.GateTicketDone && e.Ticket == id })
	})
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

// checkLedger refuses a ledger that lost an entry of the base, or no longer verifies.
func (j *judgement) checkLedger() {
	changed := slices.IndexFunc(j.net, func(c git.Change) bool { return override.IsFile(c.Path) })
	if changed < 0 {
		return
	}
	before, after := j.ledger(j.base), j.records.ledgers[0]().History
	options := override.VerifyOptions{Key: j.records.key}
	v := Violation{File: j.net[changed].Path, Type: Ledger}
	if lost := before.Without(after).Entries(); len(lost) > 0 {
		v.Message = fmt.Sprintf("the ledger loses or changes %s of commit %.12s, first entry %d (%s). Put it back with `git checkout %.12s -- %s`, and record newer entries again",
			count(len(lost), "entry", "entries"), j.base, lost[0].Seq, lost[0].Gate, j.base, j.ledgerFileOf(lost[0]))
	} else if report := after.Verify(options); !report.Valid && before.Verify(options).Valid {
		v.Message = fmt.Sprintf("the ledger does not verify: %s. After a merge, `agb ledger mend` repairs it", report.Message)
	} else {
		return
	}
	j.report.Violations = append(j.report.Violations, v)
}

func (j *judgement) ledgerFileOf(e override.Entry) string {
	if segment := override.SegmentDir + "/" + e.Segment; j.listing(j.base)[segment].Exists() {
		return segment
	}
	return override.RootFile
}

// record appends an override for each of the violations.
func (g *gate) record(violations []Violation, reason string, more ...override.Content) error {
	entries := make([]override.Entry, 0, len(violations)+len(more))
	for _, v := range violations {
		id := ""
		if len(v.Tickets) > 0 {
			id = v.Tickets[0]
		}
		entries = append(entries, override.RailEntry(id, version{v.File, v.content}.content(g.content(v.content)), reason))
	}
	for _, content := range more {
		entries = append(entries, override.RailEntry("", content, reason))
	}
	if g.err != nil {
		return g.err
	}
	return override.Open(g.repo.Root).Append(entries...)
}

// bypass lifts a report's violations if ADLC_RAILS_BYPASS covers them all, and
// reports whether it did. An override that cannot be recorded lifts nothing.
func (g *gate) bypass(report *Report, door string) bool {
	if report.Passed() {
		return false
	}
	bypass, err := override.RailsBypass()
	if err == nil && slices.ContainsFunc(report.Violations, func(v Violation) bool { return !v.approvable || !bypass.Covers(v.File, g.fold) }) {
		if bypass.On() {
			report.notice(override.EnvRailsBypass + " does not cover all of this, so nothing is recorded")
		}
		return false
	}
	if err == nil {
		err = g.record(report.Violations, override.EnvRailsBypass+" at "+door)
	}
	if err != nil {
		report.notice(fmt.Sprintf("the override is refused: %v", err))
		return false
	}
	for _, v := range report.Violations {
		report.Approved = append(report.Approved, v.File)
	}
	report.Violations, report.uncommittedRecords = nil, true
	return true
}
