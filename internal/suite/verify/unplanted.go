package verify

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// checkWithoutPlants finds what a runner objects to only once all its tests have passed, such as low
// coverage or a leaked goroutine. A planted failure hides that, so it takes a run of its own.
func (v *verifier) checkWithoutPlants(r *Result, j judge) {
	if v.NoRetry || !v.judgesAfterTests() {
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

var (
	configuresRunner = regexp.MustCompile(`^package\.json$|\b(jest|vite|vitest)\b`)
	demandsCoverage  = regexp.MustCompile(`(?i)threshold|--test-coverage-(lines|branches|functions)`)
)

// judgesAfterTests reports whether the project has a threshold of coverage, or a TestMain with a verdict of its own.
// Other projects are spared the run.
func (s *subject) judgesAfterTests() bool {
	if demandsCoverage.MatchString(s.nowSettings.Suite.Command) {
		return true
	}
	return slices.ContainsFunc(s.paths(s.present().files), func(file string) bool {
		if !strings.HasSuffix(file, "_test.go") {
			return configuresRunner.MatchString(path.Base(file)) && demandsCoverage.Match(s.after(file))
		}
		source := s.after(file)
		return bytes.Contains(source, []byte("func TestMain(")) && !bytes.Contains(source, []byte("os.Exit(m.Run())"))
	})
}
