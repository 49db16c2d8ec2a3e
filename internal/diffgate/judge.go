package diffgate

import (
	"slices"
	"sort"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A policy is what a door asks of the gate.
type policy struct {
	// landed lets a recorded loosening take effect from the next commit, as it
	// does on trunk. Otherwise it takes effect only once it is merged.
	landed bool
	// signedOnly accepts an override only if its signature verifies.
	signedOnly bool
	// sealed accepts no record at all, and no change to the trust root.
	sealed bool
	// railsOnly leaves out the trust root, the ledger and plans.
	railsOnly bool

	// standing rails hold over the whole span, whatever its commits say.
	standing []*store
	// ownRails leaves out the rails that commits and the working store declare.
	ownRails bool
	// ticket, if set, is the only ticket whose rails count.
	ticket string

	// everywhere refuses suppressions in all files, unless the body allows them.
	everywhere bool
	body       string
}

// A judgement is one span being judged.
type judgement struct {
	*gate
	*span
	policy
	local   *local
	records *records
	report  Report

	netByPath map[string]git.Change
	approved  map[string]bool
	byTrunk   func() map[version]bool
}

// A version is a path and what it holds.
type version struct {
	path  string
	entry git.Entry
}

func (g *gate) judge(s *span, p policy, l *local) *Report {
	j := &judgement{gate: g, span: s, policy: p, local: l, netByPath: byPath(s.net), approved: map[string]bool{}}
	j.records, j.byTrunk = g.newRecords(s.end, p.sealed), sync.OnceValue(j.trunkVersions)
	j.report.Changed = pathsOf(s.net)
	j.shareStores()
	if j.report.Guarded = j.guarded(); !j.report.Guarded {
		return &j.report
	}
	loosened := j.loosenings()
	j.checkFiles(loosened)
	if !p.railsOnly && !p.sealed {
		j.checkStore(loosened)
		j.checkLedger()
	}
	if !p.railsOnly {
		j.checkPlans()
	}
	j.checkSuppressions()
	j.report.Approved = j.stillApproved()
	j.report.uncommittedRecords = j.records.usedWorking
	found := j.report.Violations
	sort.SliceStable(found, func(a, b int) bool { return found[a].File < found[b].File })
	return &j.report
}

// stillApproved leaves out the files that were put back or changed again after their approval.
func (j *judgement) stillApproved() []string {
	for _, v := range j.report.Violations {
		delete(j.approved, v.File)
	}
	return slices.DeleteFunc(pathsOf(j.net), func(path string) bool { return !j.approved[path] })
}

// shareStores gives a commit that leaves the store alone its parent's, unread.
func (j *judgement) shareStores() {
	for _, c := range j.commits {
		if len(c.Parents) == 1 && storeChanges(c.Changes) == nil {
			j.stores[c.ID] = j.store(c.Parents[0])
		}
	}
}

// guarded reports whether there are tickets anywhere in the span.
func (j *judgement) guarded() bool {
	return len(j.standing) > 0 || j.local.exists || j.store(j.tip).exists || j.store(j.base).exists ||
		slices.ContainsFunc(j.commits, func(c git.Commit) bool { return j.store(c.ID).exists })
}

// trunkVersions returns what trunk itself has made of files since the base.
// A cherry-pick or a squash brings those in without a merge.
func (j *judgement) trunkVersions() map[version]bool {
	if j.tip == j.base {
		return nil
	}
	versions := map[version]bool{}
	for _, c := range j.diff(j.base, j.tip) {
		versions[version{c.Path, c.New}] = true
	}
	commits, err := j.repo.Commits("--first-parent", j.tip, "^"+j.base)
	j.note(err)
	j.note(j.repo.AddChanges(commits))
	for _, commit := range commits {
		for _, c := range commit.Changes {
			versions[version{c.Path, c.New}] = true
		}
	}
	return versions
}

// accepts reports whether a frozen file may hold this: a person approved it,
// or trunk has it.
func (j *judgement) accepts(v version) bool {
	if j.byTrunk()[v] {
		return true
	}
	if !j.records.allows(v, j.signedOnly) {
		return false
	}
	j.approved[v.path] = true
	return true
}

// refuse reports a violation that approving a file's content would lift.
func (j *judgement) refuse(v Violation, content git.Entry) {
	v.content, v.approvable = content, true
	v.Unsigned = j.signedOnly && j.records.allows(version{v.File, content}, false)
	j.report.Violations = append(j.report.Violations, v)
}
