package diff

import (
	"cmp"
	"fmt"
	"slices"
	"sort"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// A ChangedTest is a test of the base to which a change does more than add.
type ChangedTest struct {
	File string `json:"file"`
	Test string `json:"test"`
	Line int    `json:"line"`
	How  string `json:"how"`
}

// String returns the changed test as one line that is safe to print.
func (t ChangedTest) String() string {
	return harmless(fmt.Sprintf("%s:%d: %s", t.File, t.Line, t.describe()))
}

func (t ChangedTest) describe() string { return t.Test + ": " + t.How }

// checkTests lists the tests that the span changes, and refuses them where the policy says so.
// Only the net change counts, so a test that the span itself added is free.
func (j *judgement) checkTests() {
	if j.tests == testsUnread {
		return
	}
	protecting := j.rulesOnTests()
	changes := slices.DeleteFunc(slices.Clone(j.net), func(c git.Change) bool { return protecting(c.Path) == nil })
	for i, tests := range j.changedTests(changes) {
		c := changes[i]
		if len(tests) == 0 || j.byTrunk()[version{c.Path, c.New}] {
			continue
		}
		j.report.ChangedTests = append(j.report.ChangedTests, tests...)
		if j.tests == testsRefused && (j.allowsTests == nil || !j.allowsTests(c.Path)) {
			// Once a test is known to change, only what excuses a frozen file excuses that.
			j.refuseTests(c, tests, decide.Rule{Kind: decide.Frozen, Pattern: protecting(c.Path)[0].Pattern})
		}
	}
}

// rulesOnTests returns a function that finds the standing rules for tests on a path. Those
// of the base hold even if the span removes them.
func (j *judgement) rulesOnTests() func(path string) []decide.Rule {
	var patterns []string
	for _, inForce := range append([]*rules.InForce{j.At(j.tip), j.At(j.end), j.local.InForce}, j.given...) {
		for _, text := range inForce.Settings.Standing.Tests {
			patterns = appendNew(patterns, text)
		}
	}
	return decide.NewRules(nil, decide.Standing{Tests: patterns}, j.fold).On
}

// refuseTests reports a file whose tests change under a rule, unless something excuses that.
func (j *judgement) refuseTests(c git.Change, tests []ChangedTest, broken ...decide.Rule) {
	verdict := j.verdict(c, broken)
	if !stands(verdict) || j.report.refuses(c.Path) {
		return
	}
	v := violationOf(c.Path, verdict)
	v.Type, v.LineNo, v.Message = TestEdit, tests[0].Line, tests[0].describe()
	if len(tests) > 1 {
		v.Message += fmt.Sprintf(" (and %d more)", len(tests)-1)
	}
	j.refuseAs(v, c, verdict)
}

// mergeTests returns the tests of two lists in order, each once.
func mergeTests(a, b []ChangedTest) []ChangedTest {
	all := slices.Concat(a, b)
	sort.Slice(all, func(i, j int) bool {
		x, y := all[i], all[j]
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.describe(), y.describe())) < 0
	})
	return slices.Compact(all)
}
