package verify

import (
	"path"
	"slices"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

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
	v.narrowCauses(r, j.now)
}

// mostCauses limits the runs that tell which of several harness files made the difference.
const mostCauses = 4

// narrowCauses keeps those of a few causes that change an outcome by themselves, if any does.
func (v *verifier) narrowCauses(r *Result, now *results) {
	if len(r.Causes) < 2 || len(r.Causes) > mostCauses || v.NoRetry {
		return
	}
	decisive := slices.DeleteFunc(slices.Clone(r.Causes), func(item harness.Item) bool {
		undone := index(v.run(v.undoing([]harness.Item{item}, "without the change to "+cli.Line(item.Path)), nil).First)
		return !slices.ContainsFunc(r.Problems, func(p Problem) bool {
			t := runners.Test{File: p.File, Name: p.Test}
			return undone.find(t).Outcome != now.find(t).Outcome || undone.Planted[p.File] != now.Planted[p.File]
		})
	})
	if len(decisive) > 0 {
		r.Causes = decisive
	}
}

func (s *subject) isHarness(file string) bool {
	return slices.ContainsFunc(s.harness, func(item harness.Item) bool { return item.Path == file })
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
