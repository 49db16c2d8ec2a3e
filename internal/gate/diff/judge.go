package diff

import (
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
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

	// What survey finds.
	steps    []step
	newRails map[rules.Rail]bool
	loosened loosenings

	// What only a suspect change needs.
	byTrunk              func() map[version]bool
	tipRails, knownRails func() map[rules.Rail]bool
}

// A version is a path and what it holds.
type version struct {
	path  string
	entry git.Entry
}

func (g *gate) judge(s *span, p policy, l *local) *Report {
	j := g.newJudgement(s, p, l)
	if j.report.Guarded = j.guarded(); !j.report.Guarded {
		return &j.report
	}
	j.checkRepair()
	j.survey()
	j.checkFiles()
	if !p.railsOnly && !p.sealed {
		j.checkStore()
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

func (g *gate) newJudgement(s *span, p policy, l *local) *judgement {
	j := &judgement{
		gate: g, span: s, policy: p, local: l, records: g.newRecords(s.end, p.sealed), report: Report{Changed: pathsOf(s.net)},
		netByPath: byPath(s.net), approved: map[string]bool{}, newRails: map[rules.Rail]bool{}, loosened: newLoosenings(),
	}
	j.byTrunk, j.knownRails = sync.OnceValue(j.trunkVersions), sync.OnceValue(j.railsInGit)
	j.tipRails = sync.OnceValue(func() map[rules.Rail]bool { return railSet(j.store(j.tip)) })
	return j
}

// guarded reports whether there are tickets anywhere in the span.
func (j *judgement) guarded() bool {
	return len(j.standing) > 0 || j.local.exists || j.store(j.tip).exists || j.store(j.base).exists || storeChanges(j.net) != nil ||
		slices.ContainsFunc(j.commits, func(c git.Commit) bool { return storeChanges(c.Changes) != nil })
}

// checkRepair judges a change to a store of which the base cannot read all.
// What that froze is unknown, so the repaired store answers for it.
func (j *judgement) checkRepair() {
	changes := storeChanges(j.net)
	if changes == nil || j.ownRails || !j.store(j.base).damaged {
		return
	}
	repaired := j.store(j.end)
	j.standing = append(slices.Clone(j.standing), repaired)
	j.report.notice(fmt.Sprintf("commit %.12s has tickets that cannot be read, so this change is not compared with them", j.base))
	for _, c := range changes {
		if len(repaired.tickets) == 0 && !repaired.damaged && !j.railsOnly && !j.accepts(version{c.Path, c.New}) {
			j.refuse(Violation{File: c.Path, Type: TrustRoot, Message: "tickets that cannot be read are dropped, not repaired"}, c.New)
		}
	}
}

// stillApproved leaves out the files that were put back or changed again after their approval.
func (j *judgement) stillApproved() []string {
	for _, v := range j.report.Violations {
		delete(j.approved, v.File)
	}
	return slices.DeleteFunc(pathsOf(j.net), func(path string) bool { return !j.approved[path] })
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
