package diff

import (
	"iter"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
)

// records answers what a person has approved. It asks the ledger that the span
// ends with, and then the work tree's, which may hold entries not yet staged.
type records struct {
	g                      *gate
	span                   *span
	key                    string
	atBase, atEnd, working func() *ledger
	signatures             func() *approval.Signatures
	usedWorking            bool

	// sound holds, by path, the versions that an approved change may start from: trunk's, and
	// those that were approved earlier in the span.
	sound map[string][]git.Entry
}

// A ledger is a history, and its approvals once they are needed.
type ledger struct {
	override.History
	byPath func() map[string][]override.Entry
}

// A match is an approval that names a version, and the ledger that holds it.
type match struct {
	rules.Approval
	in     *ledger
	merged bool // the version is a clean merge of the approved one with another
}

func (g *gate) newRecords(s *span) *records {
	onDisk := override.Open(g.repo.Root)
	r := &records{g: g, span: s, key: onDisk.Key, sound: map[string][]git.Entry{}}
	r.atBase = lazyLedger(func() override.History { return g.Ledger(s.base) })
	r.atEnd = lazyLedger(func() override.History { return g.Ledger(s.end) })
	r.working = lazyLedger(func() override.History {
		history, err := onDisk.Read()
		g.Fail(err)
		return history
	})
	r.signatures = sync.OnceValue(func() *approval.Signatures { return approval.SignaturesAt(g.repo, g.Commits, s.tip) })
	return r
}

func lazyLedger(read func() override.History) func() *ledger {
	return sync.OnceValue(func() *ledger {
		history := read()
		return &ledger{history, sync.OnceValue(func() map[string][]override.Entry { return approval.ByPath(history) })}
	})
}

// approve returns an override of the accepted kind that names a version.
func (r *records) approve(v version, accepted acceptance) (approved match, ok bool) {
	if accepted == noOverride {
		return match{}, false
	}
	for m := range r.naming(v) {
		if r.accept(m, v, accepted) {
			return m, true
		}
	}
	return match{}, false
}

// accept reports whether an approval is of the accepted kind, and if so notes that it lets a version through.
func (r *records) accept(m match, v version, accepted acceptance) bool {
	if accepted == signedOverrides && !r.isVouchedFor(m, v.path) {
		return false
	}
	if accepted == currentOverrides && !r.isCurrent(m, v.path) {
		return false
	}
	r.usedWorking = r.usedWorking || m.in != r.atEnd()
	r.sound[v.path] = appendNew(r.sound[v.path], v.entry)
	return true
}

// isNew reports whether the base's ledger lacks an entry.
func (r *records) isNew(e override.Entry) bool {
	return len(override.HistoryOf(e).Without(r.atBase().History).Entries()) > 0
}

// naming yields the approvals of a version: in each ledger, first those of its very content.
func (r *records) naming(v version) iter.Seq[match] {
	named := sync.OnceValue(func() rules.Version { return r.g.named(v) })
	return func(yield func(match) bool) {
		for _, read := range []func() *ledger{r.atEnd, r.working} {
			l := read()
			if len(l.Files()) == 0 {
				continue
			}
			for _, a := range slices.Backward(rules.Approvals(l.History, named(), decide.Anyone)) {
				if !yield(match{a, l, false}) {
					return
				}
			}
			if len(l.byPath()[v.path]) == 0 {
				continue
			}
			for _, a := range approval.Merged(r.g.repo, l.byPath()[v.path], named(), r.startingPoints(v.path)) {
				if !yield(match{a, l, true}) {
					return
				}
			}
		}
	}
}

func (r *records) startingPoints(path string) []git.Entry {
	points := slices.Clone(r.sound[path])
	for _, commit := range []string{r.span.base, r.span.tip} {
		points = appendNew(points, r.g.Entry(commit, path))
	}
	return points
}

// isVouchedFor reports whether ADLC's shared key has signed an approval, or a listed signer
// has, for this very change. An old signature must not undo what has been merged since.
func (r *records) isVouchedFor(m match, path string) bool {
	if m.IsSignedWith(r.key) {
		return true
	}
	return r.signer(m) != "" && r.fitsChange(m, path)
}

// isCurrent reports whether an approval is one that CI can accept for this change, by its signature or by a label.
func (r *records) isCurrent(m match, path string) bool {
	return r.fitsChange(m, path) || r.isNew(m.Entry) && r.signer(m) == ""
}

// fitsChange reports whether an approval starts from what the file held before the span's change to it.
func (r *records) fitsChange(m match, path string) bool {
	return m.merged || approval.StartsFrom(m.Entry, r.startingPoints(path))
}

func (r *records) signer(m match) string { return r.signatures().Signer(m.in.History, m.Entry) }

// whyNot says why the approvals of a file do not let a version through. It returns
// neither if the span has none.
func (r *records) whyNot(v version, accepted acceptance) (unsigned, stale bool) {
	if accepted == noOverride {
		return false, false
	}
	for m := range r.naming(v) {
		if r.signer(m) == "" {
			return true, false
		}
		stale = true
	}
	hasNew := func(l *ledger) bool { return slices.ContainsFunc(l.byPath()[v.path], r.isNew) }
	return false, stale || hasNew(r.atEnd()) || hasNew(r.working())
}

// named returns a version as the ledger names it.
func (g *gate) named(v version) rules.Version {
	return rules.VersionOf(v.path, v.entry, g.Content(v.entry))
}
