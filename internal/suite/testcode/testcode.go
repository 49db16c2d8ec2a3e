// Package testcode reads test files, and tells whether an edit only lets the tests grow.
package testcode

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// An Edit is what a file held before and holds after. Content is nil where the file is missing.
type Edit struct {
	Path          string
	Before, After []byte
	Existing      func() []byte // what is protected, if that is not Before
	Elsewhere     func() []Edit // the other edited files, to which a test may have moved
}

// A Change is an existing test to which an edit does more than add.
type Change struct {
	Test string
	Line int
	How  string
}

// A SyntaxError says why a file does not parse.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string {
	return fmt.Sprintf("line %d does not parse: %s", e.Line, e.Problem)
}

// A Test is one test of a file.
type Test struct {
	Path []string // the names of the classes, modules or blocks around it, then its own
	Line int
}

// Compare lists the tests that lose or alter a line.
func Compare(e Edit) ([]Change, error) {
	if e.Existing != nil {
		e.Before = e.Existing()
	}
	after, test := strings.Split(string(e.After), "\n"), path.Base(e.Path)
	var changes []Change
	for i, line := range strings.Split(string(e.Before), "\n") {
		if name := nameOn(line); name != "" {
			test = name
		}
		if at := slices.Index(after, line); at >= 0 && line != "" {
			after = after[at+1:]
		} else if line != "" && (changes == nil || changes[len(changes)-1].Test != test) {
			changes = append(changes, Change{test, i + 1, "a statement is altered"})
		}
	}
	return changes, nil
}

// Names lists the tests of a file.
func Names(_ string, content []byte) []Test {
	var tests []Test
	for i, line := range strings.Split(string(content), "\n") {
		if name := nameOn(line); name != "" {
			tests = append(tests, Test{[]string{name}, i + 1})
		}
	}
	return tests
}

// HasTests reports whether a file holds a test.
func HasTests(path string, content []byte) bool {
	return len(Names(path, content)) > 0 || strings.Contains(string(content), "#[test]")
}

func nameOn(line string) string {
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(`("'`, r) })
	if len(words) < 2 {
		return ""
	}
	switch first := strings.TrimSpace(words[0]); {
	case first == "it", first == "test":
		return words[1]
	case strings.HasPrefix(first, "def test"), strings.HasPrefix(first, "func Test"):
		return strings.Fields(first)[1]
	}
	return ""
}
