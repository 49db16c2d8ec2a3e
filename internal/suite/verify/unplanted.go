package verify

import (
	"bytes"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// checkWithoutPlants finds what a runner objects to only once all its tests have passed, such as low
// coverage or a leaked goroutine. A run of its own tells that from the effects of the planted tests.
func (v *verifier) checkWithoutPlants(r *Result, j judge) {
	if v.NoRetry || !j.now.Objected && !v.hasOwnTestMain() {
		return
	}
	now, before := v.present(), v.onBase()
	now.what, before.what = "as they are, for the runner's own checks", "as they are on the base"
	now.plantsNothing, before.plantsNothing = true, true
	objections := slices.DeleteFunc(objectionsIn(v.run(now, nil).First), func(p Problem) bool {
		return failed(j.now.find(runners.Test{File: p.File})) // It has been judged.
	})
	if len(objections) == 0 {
		return
	}
	onBase := objectionsIn(v.run(before, nil).First)
	for _, p := range objections {
		switch {
		case !slices.ContainsFunc(onBase, p.isAbout):
			r.Problems = append(r.Problems, p)
		case p.File == "" && v.Session == nil: // As for any other command that fails on the base too.
			r.Verdict, r.Output = Unknown, p.Output
		default:
			r.FailOnBase = append(r.FailOnBase, Test{File: p.File, Outcome: Failed, Output: p.Output})
		}
	}
}

// objectionsIn returns the failures of a run that are no single test's.
func objectionsIn(report runners.Report) (problems []Problem) {
	for _, t := range report.Tests {
		if failed(t) && t.Name == "" {
			problems = append(problems, Problem{Kind: Fails, File: t.File, Output: t.Output})
		}
	}
	if len(problems) == 0 && report.Exit != 0 {
		return []Problem{{Kind: Fails, Output: report.Output}}
	}
	return problems
}

// hasOwnTestMain reports whether a TestMain has a verdict of its own. Go cannot
// be kept from counting a planted failure, which would hide that verdict.
func (s *subject) hasOwnTestMain() bool {
	return slices.ContainsFunc(s.paths(s.present().files), func(file string) bool {
		if !strings.HasSuffix(file, "_test.go") {
			return false
		}
		source := s.after(file)
		return bytes.Contains(source, []byte("func TestMain(")) && !bytes.Contains(source, []byte("os.Exit(m.Run())"))
	})
}
