package verify

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// A Verdict sums up a result.
type Verdict string

// The verdicts.
const (
	Green   Verdict = "green"   // the protected tests ran, passed and could have failed
	Red     Verdict = "red"     // a test fails, and the test command says so too
	Fake    Verdict = "fake"    // it may look green, but a test did not run, cannot fail, or needs the changed harness
	Unknown Verdict = "unknown" // the command fails on the base too, and no test explains it or none passes
)

// A Check says what the verdict rests on.
type Check string

// The checks.
const (
	ByName   Check = "names"
	ByStatus Check = "exit-status" // the weaker one
)

// An Outcome is what became of a test.
type Outcome = runners.Outcome

// The outcomes.
const (
	Passed          = runners.Passed
	Failed          = runners.Failed
	Skipped         = runners.Skipped
	Missing Outcome = "missing"
)

// A Test is one test's result. Without a Name it stands for its whole file.
type Test struct {
	File    string  `json:"file"`
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Frozen  bool    `json:"frozen"`           // it is under the ticket's rails
	Output  string  `json:"output,omitempty"` // the tail, unless it passed
}

// A Kind is a way in which a test falls short.
type Kind string

// The kinds of problem.
const (
	Fails           Kind = "fails"
	IsSkipped       Kind = "skipped"
	DidNotRun       Kind = "did-not-run"
	CannotFail      Kind = "cannot-fail"
	NeedsNewHarness Kind = "needs-new-harness"
)

// A Problem is one reason why a result is not green. Without a Test it is about the
// whole File, and without that about the whole command.
type Problem struct {
	Kind   Kind   `json:"kind"`
	File   string `json:"file,omitempty"`
	Test   string `json:"test,omitempty"`
	Output string `json:"output,omitempty"` // the tail of a failure, also of one under the base's harness
}

func (p Problem) isAbout(other Problem) bool { return p.File == other.File && p.Test == other.Test }

// A Result is a verdict with its reasons. It is also the JSON that agb verify prints.
type Result struct {
	Verdict Verdict  `json:"verdict"`
	Check   Check    `json:"check"`
	Ticket  string   `json:"ticket,omitempty"`
	Base    string   `json:"base"`
	Command string   `json:"command"`
	Runners []string `json:"runners"`
	Cached  bool     `json:"cached"` // no test had to run

	Problems []Problem `json:"problems"`
	// Causes are the changed files and keys behind the problems that are not plain failures.
	Causes     []harness.Item `json:"causes"`
	Tests      []Test         `json:"tests"`
	Flaky      []Test         `json:"flaky"`      // they failed one try, and passed another
	FailOnBase []Test         `json:"failOnBase"` // they are not blamed on the change

	Harness  []harness.Item `json:"harness"`  // what the change touches of it without approval
	Restored []string       `json:"restored"` // changed frozen files, which were tested as they were frozen
	LeftOut  []string       `json:"leftOut"`  // harness files and tests that git ignores
	Notes    []string       `json:"notes"`
	Output   string         `json:"output,omitempty"` // the tail of the command's, if it failed for no test's sake

	Exit        int  `json:"-"` // as in a Baseline
	BuildFailed bool `json:"-"` // the session's build command, so no test ran
}

func (v *verifier) newResult() *Result {
	var ids []string
	for _, t := range v.tickets {
		ids = append(ids, t.ID)
	}
	return &Result{
		Verdict: Green, Ticket: strings.Join(ids, ", "), Base: v.work.Base, Command: v.baseSettings.Suite.Command,
		Harness: v.harness, Restored: v.restored, LeftOut: v.ignored,
	}
}

func (s *subject) test(t runners.Test) Test {
	return Test{File: t.File, Name: t.Name, Outcome: t.Outcome, Frozen: s.isRailed(t.File), Output: t.Output}
}

func (s *subject) describe(report runners.Report) (tests []Test) {
	for _, t := range report.Tests {
		tests = append(tests, s.test(t))
	}
	return tests
}

// settle draws the verdict from the problems, and makes the list of tests agree with them.
func (r *Result) settle(s *subject) {
	if r.has(Fails) && r.Problems[0] != (Problem{Kind: CannotFail}) {
		r.Verdict = Red
	} else if len(r.Problems) > 0 {
		r.Verdict = Fake
	}
	positions := map[testID]int{}
	for i, t := range r.Tests {
		positions[testID{t.File, t.Name}] = i
	}
	for _, p := range r.Problems {
		at, isListed := positions[testID{p.File, p.Test}]
		switch {
		case p.Test == "":
		case !isListed:
			r.Tests = append(r.Tests, Test{File: p.File, Name: p.Test, Outcome: Missing, Frozen: s.isRailed(p.File)})
		case p.Kind == NeedsNewHarness:
			r.Tests[at].Outcome, r.Tests[at].Output = Failed, p.Output
		}
	}
	r.Runners, r.Problems, r.Causes, r.Tests = list(r.Runners), list(r.Problems), list(r.Causes), list(r.Tests)
	r.Flaky, r.FailOnBase, r.Harness = list(r.Flaky), list(r.FailOnBase), list(r.Harness)
	r.Restored, r.LeftOut, r.Notes = list(r.Restored), list(r.LeftOut), list(r.Notes)
}

// list makes an empty list print as one in JSON.
func list[T any](items []T) []T { return append([]T{}, items...) }

func (r *Result) causePaths() (paths []string) {
	for _, cause := range r.Causes {
		paths = append(paths, cause.Path)
	}
	return paths
}

func (r *Result) has(kind Kind) bool {
	return slices.ContainsFunc(r.Problems, func(p Problem) bool { return p.Kind == kind })
}
