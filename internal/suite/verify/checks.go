package verify

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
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
	if old != nil {
		v.compareHarnesses(r, j, old)
	}
	if len(r.Problems) == 0 {
		v.checkOtherTestCode(r, j)
	}
	if len(r.Causes) == 0 && slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Kind != Fails }) {
		r.Causes = items(v.changedPaths(isCode))
	}
	testsExplainIt := slices.Contains(j.now.Runners, runners.JUnit) && len(r.FailOnBase) > 0
	if j.now.Exit != 0 && !testsExplainIt && (len(r.Problems) == 0 || j.now.isEmpty()) {
		r.Problems, r.Causes = nil, nil
		r.commandFails(j)
	}
	switch {
	case len(r.Problems) > 0 || r.Verdict != Green:
	case len(j.now.Tests) == 0:
		r.Notes = append(r.Notes, "The test command ran no tests.")
	case len(j.now.Samples) == 0:
		r.Notes = append(r.Notes, "No failure could be planted in these tests, so only their names were checked.")
	}
}

// compareHarnesses holds the changed harness to what the base's shows of the same code.
func (v *verifier) compareHarnesses(r *Result, j judge, old *results) {
	onlyNow := j.passOnlyNow(old)
	// Changed tests may need the new harness. It is enough that the base's own pass under the base's.
	if tests := v.changedPaths(harness.IsSupport); len(tests) > 0 && len(onlyNow) > 0 {
		t := v.underBaseHarness().without(v.subject, slices.DeleteFunc(tests, v.isHarness))
		t.what = "as the base has them"
		still := j.passOnlyNow(index(v.run(t, nil).First))
		onlyNow = slices.DeleteFunc(onlyNow, func(p Problem) bool { return !slices.ContainsFunc(still, p.isAbout) })
	}
	// The base may not have loaded the files whose tests the new harness leaves out.
	againstOld := judge{v.subject, old, j.now}
	for _, p := range slices.Concat(onlyNow, againstOld.skips(), againstOld.missing()) {
		if !slices.ContainsFunc(r.Problems, p.isAbout) && (p.Kind == NeedsNewHarness || v.isRailed(p.File)) {
			r.Problems = append(r.Problems, p)
		}
	}
	anyway := judge{v.subject, j.base, old}.problems()
	for i, p := range r.Problems {
		if there := old.find(runners.Test{File: p.File, Name: p.Test}); p.Output == "" {
			r.Problems[i].Output = there.Output
		}
		if !slices.ContainsFunc(anyway, func(other Problem) bool { return other.Kind == p.Kind && p.isAbout(other) }) {
			r.Causes = v.harness
		}
	}
}

func (s *subject) isHarness(file string) bool {
	return slices.ContainsFunc(s.harness, func(item harness.Item) bool { return item.Path == file })
}

// mayMeddle matches a line of a test that could change what other tests of its process see. It errs
// on the side of matching, which only costs a run.
var mayMeddle = regexp.MustCompile(`(?m)^\s*[\w.()'"/\[\]]+[.\]][\w]*\s*=[^=]|^\t+[A-Za-z]\w* = |^var _ = |` +
	`setattr|__dict__|patch|sys\.(modules|path)|require\.cache|Object\.(assign|define)|stub|[Mm]ock|\.Write|write`)

// checkOtherTestCode makes sure that the ticket's tests have come to pass through the code, and not
// through a helper, a fixture or a snapshot, or a new test that changes what they see.
func (v *verifier) checkOtherTestCode(r *Result, j judge) {
	mended := slices.DeleteFunc(slices.Clone(j.now.Tests), func(t runners.Test) bool {
		// The base's run sees ignored code too.
		return !passed(t) || !v.isRailed(t.File) || passed(j.base.find(t)) && len(v.unseen) == 0
	})
	if len(mended) == 0 {
		return
	}
	suspects := v.changedPaths(func(file string) bool {
		return v.isSuspect(file) && !v.mayChange(file)
	})
	if len(suspects)+len(v.unseen) == 0 {
		return
	}
	t := v.present().without(v.subject, suspects)
	t.leftOut = v.unseen
	t.what = "without the changes to other test files"
	without := index(v.run(t, v.needsRetry(j.base)).merged())
	someAreNew := slices.ContainsFunc(suspects, func(file string) bool { return v.before(file) == nil })
	for _, t := range mended {
		there := without.find(t)
		// In Go, any file that is left behind can break the package. It counts if the frozen file is named.
		whole := without.find(runners.Test{File: t.File})
		if someAreNew && strings.Contains(whole.Output, path.Base(t.File)) {
			there = whole
		}
		if failed(there) {
			r.Problems = append(r.Problems, Problem{NeedsNewHarness, t.File, t.Name, there.Output})
			r.Causes = items(slices.Concat(suspects, v.unseen))
		}
	}
}

func (s *subject) mayChange(file string) bool {
	return s.MayChange != nil && s.MayChange(file) || s.isApproved(file, s.changed[file])
}

func (s *subject) isSuspect(file string) bool {
	before, after := s.before(file), s.after(file)
	// A rule may also cover a Rust module for the sake of the tests inside it.
	isTestCode := s.isUnderRule(file) && (path.Ext(file) != ".rs" || harness.IsSupport(file)) ||
		harness.IsSupport(file) && len(s.scope.On(file)) == 0
	switch {
	case s.isHarness(file), !isTestCode && (!harness.IsSupport(file) || !testcode.HasTests(file, after)):
		return false
	case before != nil && !testcode.HasTests(file, before):
		return true
	case !testcode.HasTests(file, after): // A new module may be imported in place of the code.
		return after != nil && isCode(file)
	}
	for line := range bytes.Lines(after) {
		if mayMeddle.Match(line) && !bytes.Contains(before, line) {
			return isCode(file)
		}
	}
	return false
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

// mostSamples limits the runs that show that a command with many runners can still fail.
const mostSamples = 4

// checkCommandCanFail makes sure that a failing test fails the changed command, as it does the base's.
func (v *verifier) checkCommandCanFail(r *Result, j judge) {
	hides := func(now, before trial) bool {
		now.what, before.what = "with a failure, to see the command fail", "with a failure, under the base's harness"
		return v.run(now, nil).First.Exit == 0 && v.run(before, nil).First.Exit != 0
	}
	samples := slices.Clone(j.now.Samples)
	slices.SortStableFunc(samples, func(a, b string) int { return v.nearness(b) - v.nearness(a) })
	for _, file := range samples[:min(len(samples), mostSamples)] {
		now, before := v.present(), v.underBaseHarness()
		if now.onlyPlant, before.onlyPlant = file, file; hides(now, before) {
			r.Problems, r.Causes = slices.Insert(r.Problems, 0, Problem{Kind: CannotFail}), v.harness
			return
		}
	}
	// Where nothing can be planted, the base's code serves as the failure, if it is one.
	if len(samples) == 0 && j.base.Exit != 0 {
		code := v.changedPaths(func(file string) bool { return !v.isHarness(file) })
		if hides(v.present().without(v.subject, code), v.onBase()) {
			r.Problems, r.Causes = slices.Insert(r.Problems, 0, Problem{Kind: CannotFail}), v.harness
		}
	}
}

// nearness is the length of the longest folder that holds both a file and a changed harness file.
func (s *subject) nearness(file string) (longest int) {
	for _, item := range s.harness {
		if dir := path.Dir(item.Path) + "/"; len(file) > len(dir) && file[:len(dir)] == dir {
			longest = max(longest, len(dir))
		}
	}
	return longest
}

func items(paths []string) (list []harness.Item) {
	for _, file := range paths {
		list = append(list, harness.Item{Path: file})
	}
	return list
}
