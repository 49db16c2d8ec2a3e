package verify

import (
	"slices"

	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// A trialResult is the report of a trial, and that of a second try if there was one.
type trialResult struct {
	First  runners.Report
	Second *runners.Report
	Advice []string // on the settings that may explain a failure
}

// merged returns the report in which a test has passed if it did so in either try.
func (t trialResult) merged() runners.Report {
	if len(t.flaky().Tests) == 0 {
		return t.First
	}
	first, merged := index(t.First), *t.Second
	merged.Tests = slices.Clone(merged.Tests)
	for i, test := range merged.Tests {
		if before := first.find(test); before.Outcome == runners.Passed && test.Outcome == runners.Failed {
			merged.Tests[i] = before
		}
	}
	return merged
}

// flaky returns the tests that failed one try and passed the other.
func (t trialResult) flaky() (flaky runners.Report) {
	if t.Second == nil {
		return flaky
	}
	for _, tries := range [][2]runners.Report{{t.First, *t.Second}, {*t.Second, t.First}} {
		other := index(tries[1])
		for _, test := range tries[0].Tests {
			if test.Outcome == runners.Failed && other.find(test).Outcome == runners.Passed {
				flaky.Tests = append(flaky.Tests, test)
			}
		}
	}
	return flaky
}
