package verify

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// A judge compares a run with the base's, by the names of the tests. It runs nothing.
type judge struct {
	*subject
	base, now *results
}

func (j judge) isByName() bool { return len(j.base.Runners)+len(j.now.Runners) > 0 }

func (j judge) isRed() bool {
	return slices.ContainsFunc(j.failures(), func(p Problem) bool { return p.Kind == Fails })
}

// looksGreen reports whether no test fails or, where the runner names none, whether the command succeeds.
func (j judge) looksGreen() bool {
	if j.isByName() {
		return !j.isRed()
	}
	return j.now.Exit == 0
}

func (j judge) problems() []Problem {
	problems := slices.Concat(j.failures(), j.skips(), j.missing(), j.silentFiles())
	return append(problems, j.plants(problems)...)
}

// mustPass reports whether a test is under the ticket's rails. A test whose file is not known may be.
func (j judge) mustPass(t runners.Test) bool {
	if t.File != "" {
		return j.isRailed(t.File)
	}
	isWholeRun, isFromJUnit := t.Name == "", slices.Contains(j.now.Runners, runners.JUnit)
	return isWholeRun || isFromJUnit && !j.rails.IsEmpty()
}

// failedBefore reports whether a failure is not the change's doing.
func (j judge) failedBefore(t runners.Test) bool {
	switch before := j.base.find(t); {
	case j.isAwaited(t) && !passed(before):
		return true
	case j.mustPass(t):
		return false
	case before.Outcome != "":
		return failed(before)
	case j.base.isBroken(t.File): // Another ticket's tests may load by now, and still wait for its work.
		return slices.ContainsFunc(j.work.InForce.On(t.File), func(r decide.Rule) bool { return r.Kind == decide.Rail })
	}
	return slices.ContainsFunc(j.base.Tests, func(moved runners.Test) bool {
		return failed(moved) && moved.Name == t.Name && t.Name != "" && j.now.find(moved).Outcome == ""
	})
}

// isAwaited reports whether a test waits for other work. A whole file that had passing tests does not.
func (j judge) isAwaited(t runners.Test) bool {
	return j.Awaits != nil && j.Awaits(t.File) && (t.Name != "" || j.base.count(t.File, passed) == 0)
}

func (j judge) failures() (problems []Problem) {
	for _, t := range j.now.Tests {
		if !failed(t) || j.failedBefore(t) {
			continue
		}
		kind := Fails
		if t.Name == "" && j.now.Exit == 0 && strings.HasSuffix(t.Output, runners.EndedEarly) {
			kind = DidNotRun
		}
		problems = append(problems, Problem{kind, t.File, t.Name, t.Output})
	}
	return problems
}

var declaresSkip = regexp.MustCompile(`(?i)skip|todo|xfail|expectedFailure|#\[.*ignore|\bx(it|test|describe)\b|runIf`)

func (j judge) skips() (problems []Problem) {
	for _, t := range j.now.Tests {
		if t.Outcome != runners.Skipped {
			continue
		}
		before := j.base.find(t)
		// If the base could not load the file, only the file itself can tell that the skip is meant.
		isUnexplained := before.Outcome == "" && !declaresSkip.Match(j.after(t.File))
		hidesRailedTest := j.mustPass(t) && (failed(before) || isUnexplained)
		hidesPassingTest := passed(before) && j.isProtected(t.File)
		if hidesRailedTest || hidesPassingTest {
			problems = append(problems, Problem{IsSkipped, t.File, t.Name, t.Output})
		}
	}
	return problems
}

func (j judge) missing() (problems []Problem) {
	for _, t := range j.base.Tests {
		isRequired := j.mustPass(t) && ran(t) || passed(t) && j.isProtected(t.File)
		if t.Name == "" || !isRequired || j.now.find(t).Outcome != "" {
			continue
		}
		// A file that is newly broken is a problem already.
		if j.now.isBroken(t.File) && !j.base.isBroken(t.File) {
			continue
		}
		if file, isMissing := j.stillExists(t); isMissing {
			problems = append(problems, Problem{Kind: DidNotRun, File: file, Test: t.Name})
		}
	}
	return problems
}

// stillExists tells a test that was not run from one that was renamed, moved or removed, or whose
// name is computed. It returns the file that holds it now.
func (j judge) stillExists(t runners.Test) (file string, exists bool) {
	same := func(other runners.Test) bool { return other.Declared == t.Declared && ran(other) }
	_, isChanged := j.changed[t.File]
	if !isChanged && j.mustPass(t) {
		return t.File, j.now.count(t.File, ran) < j.base.count(t.File, ran)
	}
	if !isChanged && slices.Contains(j.now.Runners, runners.JUnit) && j.isSpelledOut(t) {
		return t.File, true
	}
	if !isChanged && j.after(t.File) == nil { // Its file is generated or not known, so only its kind can be counted.
		return t.File, t.Declared != "" && j.now.count(t.File, ran) == 0 && len(j.changedPaths(j.isUnderRule)) == 0
	}
	if !isChanged {
		isFewer := !t.IsCase && j.now.count(t.File, same) < j.base.count(t.File, same)
		isGone := j.now.count(t.File, same) == 0
		return t.File, j.now.count(t.File, ran) == 0 || (isFewer || isGone) && declares(t, j.after(t.File))
	}
	for _, file := range j.changedPaths(func(file string) bool { return j.changed[file].Exists() }) {
		if !declares(t, j.after(file)) || file != t.File && declares(t, j.before(file)) {
			continue
		}
		if j.now.count(file, same) > 0 {
			return file, false
		}
		exists = true
		t.File = file
	}
	return t.File, exists
}

// isSpelledOut reports whether the tests still hold a test's very name, in whatever language they are.
// If its file is not known, a change to any existing test may have removed it.
func (j judge) isSpelledOut(t runners.Test) bool {
	isTestFile := func(file string) bool { return j.isUnderRule(file) || harness.IsSupport(file) }
	spells := func(file string) bool { return strings.Contains(file+"\n"+string(j.after(file)), t.Declared) }
	if t.Declared == "" || t.IsCase {
		return false
	}
	if t.File != "" {
		return spells(t.File)
	}
	altered := j.changedPaths(func(file string) bool { return isTestFile(file) && j.before(file) != nil })
	return len(altered) == 0 &&
		slices.ContainsFunc(j.paths(j.trusted), func(file string) bool { return isTestFile(file) && spells(file) })
}

// declares reports whether some content, read in the language of a test's file, has a test of that name.
func declares(t runners.Test, content []byte) bool {
	return t.Declared != "" && strings.Contains(string(content), t.Declared) &&
		slices.ContainsFunc(testcode.Names(t.File, content), func(declared testcode.Test) bool {
			return declared.Path[len(declared.Path)-1] == t.Declared
		})
}

// silentFiles finds the files under the rails that report nothing, where the base gives no names to look for.
func (j judge) silentFiles() (problems []Problem) {
	var railed []string
	someRan := slices.ContainsFunc(j.now.Tests, func(t runners.Test) bool { return j.mustPass(t) && ran(t) })
	for _, file := range slices.Sorted(maps.Keys(j.now.Planted)) {
		if j.isRailed(file) && j.base.count(file, ran) == 0 && !j.now.isBroken(file) {
			railed = append(railed, file)
		}
	}
	for _, file := range railed {
		isSilent := len(j.now.byFile[file]) == 0 && j.now.find(runners.Test{File: file}).Outcome == ""
		// A file that only others use, or that is not built here, is silent on a sound base too.
		isExpected := j.base.isBroken(file) && j.now.Planted[file] == "" && !isConditional.Match(j.after(file)) &&
			(j.base.broken[file] || len(j.harness) > 0)
		if !someRan || isSilent && isExpected {
			problems = append(problems, Problem{Kind: DidNotRun, File: file})
		}
	}
	return problems
}

var isConditional = regexp.MustCompile(`(?m)^(#!\[cfg|//go:build)`)

// plants finds the files in which a test that must fail did not.
func (j judge) plants(others []Problem) (problems []Problem) {
	for _, file := range slices.Sorted(maps.Keys(j.now.Planted)) {
		matters := j.isRailed(file) || j.isProtected(file) && len(j.base.byFile[file]) > 0
		if !matters || j.now.count(file, passed) == 0 {
			continue
		}
		switch j.now.Planted[file] {
		case runners.Passed:
			if j.isRailed(file) || j.base.Planted[file] != runners.Passed || len(j.now.Samples) == 0 {
				problems = append(problems, Problem{Kind: CannotFail, File: file})
			}
		case "":
			isExplained := j.now.isBroken(file) || slices.ContainsFunc(others, func(p Problem) bool { return p.File == file })
			if !isExplained && !j.base.hidesPlant(file) {
				problems = append(problems, Problem{Kind: CannotFail, File: file})
			}
		}
	}
	return problems
}

// passOnlyNow returns the tests that were there before, and pass now but not in another run of the same code.
func (j judge) passOnlyNow(other *results) (problems []Problem) {
	for _, t := range j.now.Tests {
		existed := j.mustPass(t) || j.isProtected(t.File) && j.base.find(t).Outcome != ""
		there := other.find(t)
		hasOtherName := there.Outcome == "" && other.count(t.File, passed) >= j.now.count(t.File, passed)
		if passed(t) && existed && !passed(there) && !hasOtherName {
			if there.Outcome == "" {
				there = other.find(runners.Test{File: t.File})
			}
			problems = append(problems, Problem{NeedsNewHarness, t.File, t.Name, there.Output})
		}
	}
	return problems
}
