package diff

import (
	"cmp"
	"fmt"
	"path"
	"runtime"
	"slices"
	"sync"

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

// changedTests returns, for each change to a test file, the tests that it changes.
// A test may move among these files.
func (g *gate) changedTests(changes []git.Change) [][]ChangedTest {
	found := make([][]ChangedTest, len(changes))
	if !slices.ContainsFunc(changes, func(c git.Change) bool { return c.Old.Exists() }) {
		return found
	}
	files := newTestFiles(changes)
	ready := make(chan int, len(changes))
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := range ready {
				for _, t := range files.compare(i) {
					found[i] = append(found[i], ChangedTest{changes[i].Path, t.Test, t.Line, t.How})
				}
			}
		})
	}
	files.read(g, ready)
	workers.Wait()
	return found
}

// testFiles holds the content of changed test files, which is compared while git still sends the rest.
type testFiles struct {
	changes  []git.Change
	contents [][]byte // each change's old content, then its new one
	all      []decide.Change
	byName   map[string][]int // the added files, by the last part of their path
	byBlob   map[string]int   // the added files
	allRead  chan struct{}
}

func newTestFiles(changes []git.Change) *testFiles {
	f := &testFiles{
		changes: changes, contents: make([][]byte, 2*len(changes)),
		byName: map[string][]int{}, byBlob: map[string]int{}, allRead: make(chan struct{}),
	}
	side := func(entry git.Entry, at int) decide.File {
		read := func() ([]byte, bool) { return f.contents[at], entry.Mode != git.ModeSubmodule }
		return decide.File{Mode: entry.Mode, ID: entry.ID, Read: read}
	}
	for i, c := range changes {
		f.all = append(f.all, decide.Change{Path: c.Path, Before: side(c.Old, 2*i), After: side(c.New, 2*i+1)})
		if !c.Old.Exists() {
			f.byName[path.Base(c.Path)], f.byBlob[c.New.ID] = append(f.byName[path.Base(c.Path)], i), i
		}
	}
	return f
}

// read fetches all content in one request, and sends the position of each change once it has both sides.
func (f *testFiles) read(g *gate, ready chan<- int) {
	defer close(ready)
	defer close(f.allRead)
	var entries []git.Entry
	missing := make([]int, len(f.changes))
	for i, c := range f.changes {
		for _, entry := range []git.Entry{c.Old, c.New} {
			entries = append(entries, entry)
			if entry.Exists() && entry.Mode != git.ModeSubmodule {
				missing[i]++
			}
		}
		if missing[i] == 0 {
			ready <- i
		}
	}
	g.Each(entries, func(at int, content []byte) {
		f.contents[at] = content
		if missing[at/2]--; missing[at/2] == 0 {
			ready <- at / 2
		}
	})
}

// compare looks for a missing test first in the file's likely new place. Searching
// all files for each one would make moving a large folder slow.
func (f *testFiles) compare(i int) []decide.ChangedTest {
	among := func(changes []decide.Change) []decide.ChangedTest {
		return decide.ChangedTests(f.all[i], func() []decide.Change {
			<-f.allRead
			return changes
		})
	}
	if c := f.changes[i]; !c.New.Exists() {
		likely := f.byName[path.Base(c.Path)]
		if at, isMoved := f.byBlob[c.Old.ID]; isMoved {
			likely = []int{at}
		}
		var places []decide.Change
		for _, at := range likely {
			places = append(places, f.all[at])
		}
		if places != nil && len(among(places)) == 0 {
			return nil
		}
	}
	return among(f.all)
}

// mergeTests returns the tests of two lists in order, each once.
func mergeTests(a, b []ChangedTest) []ChangedTest {
	all := slices.Concat(a, b)
	slices.SortFunc(all, func(x, y ChangedTest) int {
		return cmp.Or(cmp.Compare(x.File, y.File), cmp.Compare(x.Line, y.Line), cmp.Compare(x.describe(), y.describe()))
	})
	return slices.Compact(all)
}
