package diff

import (
	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// verdict has a change judged by the rules on its path. For a file of the store,
// loosenings are those that it is behind.
func (j *judgement) verdict(c git.Change, onPath []decide.Rule, loosenings ...decide.Loosening) decide.Verdict {
	protection := j.protection(c, onPath)
	if protection.IsEmpty() {
		return decide.Verdict{Outcome: decide.Pass}
	}
	now := version{c.Path, c.New}
	v := decide.Judge(j.change(c), protection, decide.Circumstances{
		Author:     j.author,
		Tree:       j.Tree(j.base),
		Loosenings: func() []decide.Loosening { return loosenings },
		SettingUp:  func() bool { return !j.At(j.base).HasStore },
		OnTrunk:    func() bool { return j.byTrunk()[now] },
		Approved:   func() bool { return j.isApproved(now) || j.followsApproved(now, protection, loosenings) },
		Bypassed: func() bool {
			bypass, _ := override.RailsBypass() // Recording it reports a value that cannot be read.
			return bypass.Covers(c.Path, j.fold)
		},
	})
	return v
}

func (j *judgement) protection(c git.Change, onPath []decide.Rule) decide.Protection {
	p := decide.Protection{Rules: onPath, Part: decide.PartOf(j.usualName(c.Path), j.fold)}
	if !j.guardsTrustRoot() {
		if p.Part != decide.Ledger { // Recording a pass must not break a wide rail.
			p.Part = decide.None
		}
		return p
	}
	p.SwitchesOff = j.switchesOff(c)
	return p
}

// stands reports whether a verdict is against a change. A bypass lifts it only
// later, once the override is recorded.
func stands(v decide.Verdict) bool { return v.Outcome != decide.Pass || v.Excuse == decide.Bypassed }

// refuse reports the violation of a verdict that stands. Approving the file's content would lift it.
func (j *judgement) refuse(c git.Change, verdict decide.Verdict) {
	if !stands(verdict) {
		return
	}
	j.refuseAs(violationOf(c.Path, verdict), c, verdict)
}

func (j *judgement) refuseAs(v Violation, c git.Change, verdict decide.Verdict) {
	v.content, v.approvable, v.bypassed = c.New, true, verdict.Excuse == decide.Bypassed
	v.Unsigned, v.Stale = j.records.whyNot(version{c.Path, c.New}, j.overridesOf(c.Path))
	if v.Unsigned && len(j.repo.ShallowEdges()) > 0 {
		j.report.notice("a signature counts only if this clone has the commit at which its branch left trunk, " +
			"and the clone is shallow: set `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab")
	}
	j.report.Violations = append(j.report.Violations, v)
}
