package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// followsApproved reports whether tickets or settings are no looser than a version that was approved within
// the span. Anyone may add a rule or a ticket, so doing that must not undo an approval of the same file.
func (j *judgement) followsApproved(v version, p decide.Protection, loosenings []decide.Loosening) bool {
	accepted, r := j.overridesOf(v.path), j.records
	holdsRules := p.Part == decide.Store || p.Part == decide.Settings && len(p.Rules) == 0
	if !holdsRules || accepted == noOverride || !v.entry.IsFile() {
		return false
	}
	for _, read := range []func() *ledger{r.atEnd, r.working} {
		for _, e := range slices.Backward(read().byPath()[v.path]) {
			text, kept := approval.Text(e)
			if !kept || !r.isNew(e) || !approval.StartsFrom(e, r.startingPoints(v.path)) {
				continue
			}
			content := override.Content{Path: v.path, SHA256: override.Hash(text)}
			m := match{Approval: rules.Approval{Entry: e, Content: content}, in: read()}
			if j.isNoLooser(v, text, p.Part, loosenings) && r.accept(m, v, accepted) {
				j.approved[v.path] = acceptedOverride{m, r, v.entry}
				return true
			}
		}
	}
	return false
}

func (j *judgement) isNoLooser(v version, approved []byte, part decide.Part, loosenings []decide.Loosening) bool {
	now, known := j.Content(v.entry), decide.Circumstances{Author: decide.Anyone, Tree: j.Tree(j.base)}
	if part == decide.Store {
		file := j.usualName(v.path)
		before, after := ticketsIn(file, approved), ticketsIn(file, now)
		// One ticket's file cannot show what that ticket unfreezes of another's rails.
		isOfAnother := func(l decide.Loosening) bool { return file != ticket.SingleFile && l.Ticket != before[0].ID }
		if before == nil || after == nil || slices.ContainsFunc(loosenings, isOfAnother) {
			return false
		}
		known.Loosenings = func() []decide.Loosening { return decide.Loosenings(before, after, known.Tree) }
	}
	change := decide.Change{Path: v.path, Before: decide.Holding(approved), After: decide.Holding(now)}
	return decide.Judge(change, decide.Protection{Part: part}, known).Outcome == decide.Pass
}

// ticketsIn returns the tickets in one file of a store, or nil if it cannot be read.
func ticketsIn(path string, data []byte) []ticket.Ticket {
	if path != ticket.SingleFile {
		if t, err := ticket.Parse(data); err == nil {
			return []ticket.Ticket{t}
		}
	} else if store, err := ticket.FromFiles(map[string][]byte{path: data}); err == nil {
		return append([]ticket.Ticket{}, store.Tickets...)
	}
	return nil
}
