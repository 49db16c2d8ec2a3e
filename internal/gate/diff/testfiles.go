package diff

import (
	"bytes"
	"path"
	"runtime"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
)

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
	grown    func() []decide.Change
}

func newTestFiles(changes []git.Change) *testFiles {
	f := &testFiles{
		changes: changes, contents: make([][]byte, 2*len(changes)),
		byName: map[string][]int{}, byBlob: map[string]int{}, allRead: make(chan struct{}),
	}
	f.grown = sync.OnceValue(f.findGrown)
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
	if c := f.changes[i]; !c.New.Exists() {
		likely := f.byName[path.Base(c.Path)]
		if at, isMoved := f.byBlob[c.Old.ID]; isMoved {
			likely = []int{at}
		}
		var places []decide.Change
		for _, at := range likely {
			places = append(places, f.all[at])
		}
		inPlaces := func() []decide.Change {
			<-f.allRead
			return places
		}
		if places != nil && len(decide.ChangedTests(f.all[i], inPlaces)) == 0 {
			return nil
		}
	}
	return decide.ChangedTests(f.all[i], f.grown)
}

// findGrown returns the files that a test could have moved to: those that gain a line.
func (f *testFiles) findGrown() (grown []decide.Change) {
	<-f.allRead
	for i, c := range f.all {
		if gainsALine(f.contents[2*i], f.contents[2*i+1]) {
			grown = append(grown, c)
		}
	}
	return grown
}

// gainsALine reports whether after is anything but before with some lines taken out.
func gainsALine(before, after []byte) bool {
	for line := range bytes.Lines(before) {
		after = bytes.TrimPrefix(after, line)
	}
	return len(after) > 0
}
