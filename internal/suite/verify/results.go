package verify

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

// A testID names a test within a run. Without a name it stands for the whole file.
type testID struct{ file, name string }

// results are a report, ready for questions.
type results struct {
	runners.Report
	byName map[testID]runners.Test
	byFile map[string][]runners.Test // the named ones
	broken map[string]bool           // files and folders that could not be loaded or ended early; "" is the whole run
}

func index(report runners.Report) *results {
	r := &results{report, map[testID]runners.Test{}, map[string][]runners.Test{}, map[string]bool{}}
	for _, t := range report.Tests {
		r.byName[testID{t.File, t.Name}] = t
		if t.Name != "" {
			r.byFile[t.File] = append(r.byFile[t.File], t)
		} else if t.Outcome == runners.Failed {
			r.broken[t.File] = true
		}
	}
	return r
}

// find returns the test with the same file and name. Its Outcome is empty if there is none.
func (r *results) find(t runners.Test) runners.Test { return r.byName[testID{t.File, t.Name}] }

// isEmpty reports whether the run ended before it could tell of any test or file.
func (r *results) isEmpty() bool {
	return len(r.Tests) == 0 || len(r.Tests) == 1 && strings.HasSuffix(r.find(runners.Test{}).Output, runners.EndedEarly)
}

// isBroken reports whether some of a file's tests may not have had their turn.
func (r *results) isBroken(file string) bool {
	if len(r.Tests) == 0 && r.Exit != 0 {
		return true
	}
	for end := len(file); end > 0; end = strings.LastIndex(file[:end], "/") {
		if r.broken[file[:end]] {
			return true
		}
	}
	return r.broken[""]
}

// count returns how many tests of a file satisfy a condition.
func (r *results) count(file string, keep func(runners.Test) bool) (n int) {
	for _, t := range r.byFile[file] {
		if keep(t) {
			n++
		}
	}
	return n
}

func passed(t runners.Test) bool { return t.Outcome == runners.Passed }
func failed(t runners.Test) bool { return t.Outcome == runners.Failed }
func ran(t runners.Test) bool    { return passed(t) || failed(t) }

// hidesPlant reports whether the runner left out a file's planted test, as a filter on names does.
// Where it ran nothing of that file, the other files tell.
func (r *results) hidesPlant(file string) bool {
	hides := func(file string) bool {
		outcome, wasPlanted := r.Planted[file]
		return wasPlanted && outcome == "" && r.count(file, ran) > 0 && !r.isBroken(file)
	}
	if r.count(file, ran) > 0 {
		return hides(file)
	}
	for other := range r.Planted {
		if hides(other) {
			return true
		}
	}
	return false
}
