package diff

import (
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// A judgement is one span being judged.
type judgement struct {
	*gate
	*span
	policy
	local   *local
	records *records
	report  Report

	movedStore string // the path of a store that lies in the worktree, but not in .adlc

	netByPath map[string]git.Change
	approved  map[string]acceptedOverride

	// What survey finds.
	steps    []step
	declared map[decide.Rule]bool // the rules that begin within the span
	loosened loosenings

	// What only a suspect change needs.
	byTrunk           func() map[version]bool
	atTip, knownToGit func() map[decide.Rule]bool
	runCommits        func() map[string]bool
	hookTrees         *hookTrees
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
	j.checkNewRails()
	j.checkTests()
	if p.focus == nil {
		j.checkStore()
		j.checkMovedStore()
		j.checkLedger()
	}
	if p.guardsTrustRoot() {
		j.checkPlans()
	}
	j.checkSuppressions()
	j.report.Approved, j.report.accepted = j.stillApproved(), j.approved
	j.report.uncommittedRecords = j.records.usedWorking
	found := j.report.Violations
	sort.SliceStable(found, func(a, b int) bool { return found[a].File < found[b].File })
	return &j.report
}

func (g *gate) newJudgement(s *span, p policy, l *local) *judgement {
	j := &judgement{
		gate:      g,
		span:      s,
		policy:    p,
		local:     l,
		records:   g.newRecords(s),
		report:    Report{Changed: pathsOf(s.net), net: s.net},
		netByPath: byPath(s.net),
		approved:  map[string]acceptedOverride{},
		declared:  map[decide.Rule]bool{},
		loosened:  newLoosenings(),
	}
	if rel, elsewhere := g.placeElsewhere(l); elsewhere {
		j.movedStore = rel
	}
	j.byTrunk, j.knownToGit = sync.OnceValue(j.trunkVersions), sync.OnceValue(j.rulesInGit)
	j.atTip = sync.OnceValue(func() map[decide.Rule]bool { return rules.SetOf(j.At(j.tip)) })
	j.runCommits = sync.OnceValue(j.findRunCommits)
	return j
}

// guarded reports whether there is a store anywhere in the span.
func (j *judgement) guarded() bool {
	if len(j.given) > 0 || j.local.HasStore || j.At(j.tip).HasStore || j.At(j.base).HasStore {
		return true
	}
	changesStore := func(c git.Commit) bool { return rules.StoreChanges(c.Changes) != nil }
	return rules.StoreChanges(j.net) != nil || slices.ContainsFunc(j.commits, changesStore)
}

// checkRepair judges a change to a store of which the base cannot read all.
// What that froze is unknown, so the repaired store answers for it.
func (j *judgement) checkRepair() {
	changes := rules.StoreChanges(j.net)
	if changes == nil || !j.readsRules() || j.At(j.base).StoreErr == nil {
		return
	}
	repaired := j.At(j.end)
	j.given = append(slices.Clone(j.given), repaired)
	const format = "commit %.12s has tickets that cannot be read, so this change is not compared with them"
	j.report.notice(fmt.Sprintf(format, j.base))
	if len(repaired.Tickets) > 0 || repaired.StoreErr != nil {
		return
	}
	dropped := decide.Loosening{What: "tickets that cannot be read are dropped, not repaired"}
	for _, c := range changes {
		j.refuse(c, j.verdict(c, nil, dropped))
	}
}

// stillApproved leaves out the files that were put back or changed again after their approval.
func (j *judgement) stillApproved() []string {
	for _, v := range j.report.Violations {
		delete(j.approved, v.File)
	}
	return slices.DeleteFunc(pathsOf(j.net), func(path string) bool { _, ok := j.approved[path]; return !ok })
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
	j.Fail(err)
	j.Fail(j.repo.AddChanges(commits))
	for _, commit := range commits {
		for _, c := range commit.Changes {
			versions[version{c.Path, c.New}] = true
		}
	}
	return versions
}
