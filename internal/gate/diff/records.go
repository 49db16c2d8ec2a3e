package diff

import (
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// records answers what a person has approved. It asks the ledger that the span
// ends with, and then the work tree's, which may hold entries not yet staged.
type records struct {
	g              *gate
	key            string
	atEnd, working func() override.History
	usedWorking    bool
}

func (g *gate) newRecords(end string) *records {
	ledger := override.Open(g.repo.Root)
	r := &records{g: g, key: ledger.Key}
	r.atEnd = sync.OnceValue(func() override.History { return g.Ledger(end) })
	r.working = sync.OnceValue(func() override.History {
		history, err := ledger.Read()
		g.Fail(err)
		return history
	})
	return r
}

// approve reports whether an override of the accepted kind names a version.
func (r *records) approve(v version, accepted acceptance) bool {
	if accepted == noOverride {
		return false
	}
	named := sync.OnceValue(func() rules.Version { return r.g.named(v) })
	counts := func(a rules.Approval) bool { return accepted == anyOverride || a.IsSignedWith(r.key) }
	isIn := func(ledger override.History) bool {
		return len(ledger.Files()) > 0 && slices.ContainsFunc(rules.Approvals(ledger, named(), decide.Anyone), counts)
	}
	if isIn(r.atEnd()) {
		return true
	}
	found := isIn(r.working())
	r.usedWorking = r.usedWorking || found
	return found
}

// named returns a version as the ledger names it.
func (g *gate) named(v version) rules.Version {
	return rules.VersionOf(v.path, v.entry, g.Content(v.entry))
}
