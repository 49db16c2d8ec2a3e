// Package testcode reads test files, and tells whether an edit only lets the tests grow.
//
// One scanner, steered by a table for each language, turns a file into tokens.
// Where two versions differ, the tokens become statements in one spelling, so
// that a formatter changes nothing. Declarations are then paired by name, and
// the statements of each test in order. docs/tests.md says what counts as a change.
package testcode

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// The limits of what is read as code.
const (
	MaxSize  = 8 << 20 // a larger file may not change
	MaxDepth = 200     // a file whose brackets and blocks nest deeper does not parse
)

// An Edit is what a file held before and holds after. Content is nil where the file is missing.
type Edit struct {
	Path          string
	Before, After []byte
	// Existing returns what the file held before a series of edits, of which this is
	// the last. Only that is protected. A nil Existing means Before.
	Existing func() []byte
	// Elsewhere returns the other edited files, to which a test may have moved. It may be nil.
	Elsewhere func() []Edit
}

// A Change is an existing test to which an edit does more than add.
type Change struct {
	Test string // or a helper, or else the file's name
	Line int    // of the old file, if what changed is gone
	How  string

	now string // the key of what stands there now, which tells two changes of one test apart
}

// A SyntaxError says why a file does not parse.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("it does not parse at line %d: %s", e.Line, e.Problem)
}

// Compare lists the tests that an edit changes, in the order of their lines.
// The error is a [*SyntaxError] in the new content.
func Compare(e Edit) ([]Change, error) {
	if e.Existing == nil {
		return compare(e)
	}
	if changes, err := compare(Edit{Path: e.Path, Before: e.Before, After: e.After}); err == nil && len(changes) == 0 {
		return nil, nil
	}
	existing := e.Existing()
	changes, err := compare(Edit{Path: e.Path, Before: existing, After: e.After, Elsewhere: e.Elsewhere})
	if err != nil {
		return nil, err
	}
	if len(changes) > 0 && !bytes.Equal(existing, e.Before) {
		// If the last version did not parse, it was never judged, and everything is reported.
		earlier, _ := compare(Edit{Path: e.Path, Before: existing, After: e.Before, Elsewhere: e.Elsewhere})
		changes = without(changes, earlier)
	}
	return append(changes, changesToMovedTests(e, existing)...), nil
}

// without returns the changes that were not made earlier in just the same way.
func without(changes, earlier []Change) []Change {
	identity := func(c Change) [3]string { return [3]string{c.Test, c.How, c.now} }
	known := map[[3]string]int{}
	for _, c := range earlier {
		known[identity(c)]++
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		id := identity(c)
		known[id]--
		return known[id] >= 0
	})
}

func compare(e Edit) ([]Change, error) {
	if e.Before == nil || e.After != nil && bytes.Equal(e.Before, e.After) {
		return nil, nil
	}
	lang := languageOf(e.Path)
	if lang == nil || len(e.Before) > MaxSize || len(e.After) > MaxSize {
		return compareData(e), nil
	}
	if isRustSource(e.Path) && !bytes.Contains(e.Before, []byte("test")) {
		return nil, nil
	}
	before, err := read(e.Path, e.Before)
	defer before.release()
	if err != nil || len(before.tokens) == 0 && e.After == nil {
		return compareData(e), nil // Even an empty __init__.py decides which tests are found.
	}
	after, err := read(e.Path, e.After)
	defer after.release()
	if err != nil {
		return nil, err
	}
	c := compareFiles(before, after)
	c.findMoved(e)
	if len(c.changes) == 0 && after.emptyBlock != nil { // To take away a test's last statement is a change at once.
		return nil, after.emptyBlock
	}
	sort.SliceStable(c.changes, func(i, j int) bool { return c.changes[i].Line < c.changes[j].Line })
	return c.changes, nil
}

// read returns the tokens of a file in one of the languages.
func read(file string, content []byte) (*file, *SyntaxError) {
	return scan(file, languageOf(file), plainText(content), nil)
}

// plainText returns text without the marks of how it was saved.
func plainText(content []byte) string {
	if len(content) > 0 && content[0] >= 0xEF {
		content = textfile.Decode(content)
	}
	return strings.ReplaceAll(string(content), "\r\n", "\n")
}

func fileName(file string) string { return path.Base(file) }

// A Test is one test of a file.
type Test struct {
	Path []string // the names of the classes, modules or blocks around it, then its own
	Line int      // of its name
	// Computed says that the runner may report it under other names, or not at all: its
	// title is an expression, or it has a table of cases, or a loop or a condition declares it.
	Computed bool
}

// Names lists the tests of a file. It returns nil for a file that does not parse.
func Names(path string, content []byte) []Test {
	if languageOf(path) == nil || len(content) > MaxSize {
		return nil
	}
	f, err := read(path, content)
	if err != nil {
		return nil
	}
	return appendTests(nil, f.root(), Test{})
}

func appendTests(tests []Test, block *group, around Test) []Test {
	for _, it := range block.items() {
		d := it.declaration()
		if d.role != testRole && (d.role != suiteRole || d.body == nil) {
			continue
		}
		test := Test{Path: slices.Clone(around.Path), Line: it.line(max(d.nameAt, it.head)), Computed: around.Computed}
		if d.name != "" || d.role == testRole {
			test.Path = append(test.Path, d.name)
		}
		test.Computed = test.Computed || d.isComputed || d.name == "" || it.hasCases()
		if d.role == testRole {
			tests = append(tests, test)
		} else {
			tests = appendTests(tests, d.body, test)
		}
	}
	return tests
}

// HasTests reports whether a file holds a test.
func HasTests(path string, content []byte) bool {
	if isRustSource(path) && !bytes.Contains(content, []byte("test")) {
		return false
	}
	return len(Names(path, content)) > 0
}

// A Region is a comment, or the text of a string.
type Region struct {
	Start, End int // offsets into the source
	IsComment  bool
}

// Regions returns the parts of a file that are not code. A file of an unknown
// kind is read as markup around JavaScript. Faults in the source are passed over.
func Regions(path, source string) []Region {
	lang := languageOf(path)
	if lang == nil {
		lang = &javascriptLanguage
	}
	var regions []Region
	_, _ = scan(path, lang, source, &regions)
	return regions
}
