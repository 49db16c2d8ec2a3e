package verify

import (
	"maps"
	"regexp"
	"slices"

	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// needsRetry returns whether a report has a failed test that would be blamed. A nil base is the same run.
func (v *verifier) needsRetry(base *results) func(runners.Report) bool {
	return func(report runners.Report) bool {
		j := judge{v.subject, base, index(report)}
		if base == nil {
			j.base = j.now
		}
		return slices.ContainsFunc(j.failures(), func(p Problem) bool { return p.Kind == Fails && p.Test != "" })
	}
}

// judgeByName gives the verdict where the runner names its tests. Old is the run under the base's harness, or nil.
func (v *verifier) judgeByName(r *Result, j judge, old *results) {
	r.Check, r.Runners, r.Problems = ByName, j.now.Runners, j.problems()
	for _, t := range j.now.Tests {
		if failed(t) && j.failedBefore(t) {
			r.FailOnBase = append(r.FailOnBase, v.test(t))
		}
	}
	for _, t := range j.base.Tests { // Nor is the change blamed for hiding one, but the person is told.
		if failed(t) && t.Name != "" && !j.mustPass(t) && !ran(j.now.find(t)) && declares(t, v.after(t.File)) {
			r.FailOnBase = append(r.FailOnBase, v.test(t))
		}
	}
	if old != nil {
		v.compareHarnesses(r, j, old)
	}
	if len(r.Problems) == 0 {
		v.checkOtherTestCode(r, j)
	}
	if len(r.Problems) == 0 {
		v.checkStandIns(r, j)
	}
	if len(r.Causes) == 0 && slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Kind != Fails }) {
		r.Causes = items(v.changedPaths(runners.IsCode))
	}
	testsExplainIt := slices.Contains(j.now.Runners, runners.JUnit) && len(r.FailOnBase) > 0
	if j.now.Exit != 0 && !testsExplainIt && (len(r.Problems) == 0 || j.now.isEmpty()) {
		r.Problems, r.Causes = nil, nil
		r.commandFails(j)
	}
	switch {
	case len(r.Problems) > 0 || r.Verdict != Green:
	case len(r.FailOnBase) > 0 && v.Session == nil && !slices.ContainsFunc(j.now.Tests, passed):
		// Nothing is proved, as where the dependencies are not installed. A run has tested its base already.
		r.Verdict, r.Output = Unknown, r.FailOnBase[0].Output
	case len(j.now.Tests) == 0:
		r.Notes = append(r.Notes, "The test command ran no tests.")
	case len(j.now.Samples) == 0:
		r.Notes = append(r.Notes, "No failure could be planted in these tests, so only their names were checked.")
	}
}

// cannotStart matches what a command prints when a tool is not installed.
var cannotStart = regexp.MustCompile(
	`No module named '?pytest|: (command )?not found|is not recognized as|never executed`)

// judgeByStatus gives the verdict where no runner names its tests.
func (v *verifier) judgeByStatus(r *Result, j judge, old *results) {
	r.Check = ByStatus
	switch {
	case j.now.Exit != 0:
		r.commandFails(j)
		return
	case old != nil && old.Exit != 0:
		r.Problems, r.Causes = []Problem{{Kind: NeedsNewHarness, Output: old.Output}}, v.harness
	}
	words := harness.Words(v.harnessChange())
	for _, file := range slices.Sorted(maps.Keys(j.now.Planted)) {
		if v.isRailed(file) && runners.ShouldReport(file, words) {
			r.Problems = append(r.Problems, Problem{Kind: DidNotRun, File: file, Output: j.now.Output})
		}
	}
	if r.has(DidNotRun) {
		r.Notes = append(r.Notes, "The runner that the test command names never started. Install it again.")
		return
	}
	r.Notes = append(r.Notes, "This is the weaker check: only the exit status is known, since no runner named its "+
		`tests. Set "junit" to where the command writes JUnit XML.`)
}

// commandFails records a failure that no test explains. If the change cannot be blamed, there is no verdict.
func (r *Result) commandFails(j judge) {
	// A ticket's tests may fail to load until its work is done.
	isTheTickets := !j.rails.IsEmpty() && j.now.isEmpty() && !cannotStart.MatchString(j.now.Output)
	if r.Output = j.now.Output; j.base.Exit == 0 || isTheTickets {
		r.Problems = append(r.Problems, Problem{Kind: Fails, Output: j.now.Output})
	} else {
		r.Verdict = Unknown
	}
}

func items(paths []string) (list []harness.Item) {
	for _, file := range paths {
		list = append(list, harness.Item{Path: file})
	}
	return list
}
