package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// Commits are sorted by their lines alone, so that the reader does not grade itself.

var (
	testLine = regexp.MustCompile(`^\s*((async )?def test|func Test|(it|test|specify)[ (]+['"\x60]|@Test|#\[.*test\])`)
	layout   = regexp.MustCompile(`[\s'"` + "`" + `,;(){}\\]`)
)

func replayHistory(repo *repository, count int) {
	var addsTests, addsLines, losesAssertion tally
	repo.commits(count, func(c commit) {
		existing := slices.DeleteFunc(slices.Clone(c.edits), func(e testcode.Edit) bool {
			return e.Before == nil || strings.HasSuffix(e.Path, ".rs") && !strings.Contains(string(e.Before), "test]")
		})
		if len(existing) == 0 {
			return
		}
		stopped := ""
		for _, e := range existing {
			e.Elsewhere = func() []testcode.Edit { return c.edits }
			if changes, err := testcode.Compare(e); err != nil || len(changes) > 0 {
				stopped = e.Path + ": " + describe(changes, err, e.After)
			}
		}
		switch added, onlyAdds := addedLines(existing); {
		case onlyAdds && slices.ContainsFunc(added, testLine.MatchString):
			addsTests.count(stopped == "", "adds tests: %s %s", c.id, stopped)
		case onlyAdds && len(added) > 0:
			addsLines.count(stopped == "", "adds lines: %s %s", c.id, stopped)
		default:
			if lost := lostAssertion(c); lost != "" {
				losesAssertion.count(stopped != "", "loses: %s %s", c.id, lost)
			}
		}
	})
	addsTests.print("commits pass that add a test and remove no line")
	addsLines.print("other commits pass that remove no line")
	losesAssertion.print("commits are stopped that lose the text of an assertion")
}

// testLines returns a file's lines. In Rust's source files, those outside the items for tests are empty.
func testLines(path string, content []byte) []string {
	lines := strings.Split(string(content), "\n")
	if !strings.HasSuffix(path, ".rs") || strings.Contains(path, "tests/") {
		return lines
	}
	inTests := false
	for i, line := range lines {
		if inTests = inTests || line == "#[cfg(test)]" || line == "#[test]"; !inTests {
			lines[i] = ""
		}
		inTests = inTests && line != "}" && (strings.HasPrefix(line, " ") || !strings.HasSuffix(line, ";"))
	}
	return lines
}

// addedLines returns the new lines, and whether all old ones are kept in order.
func addedLines(edits []testcode.Edit) (added []string, onlyAdds bool) {
	isEmpty := func(line string) bool { return line == "" }
	for _, e := range edits {
		old := slices.DeleteFunc(testLines(e.Path, e.Before), isEmpty)
		for _, line := range slices.DeleteFunc(testLines(e.Path, e.After), isEmpty) {
			if len(old) > 0 && line == old[0] {
				old = old[1:]
			} else {
				added = append(added, line)
			}
		}
		if len(old) > 0 {
			return nil, false
		}
	}
	return added, true
}

// lostAssertion returns a line with an assertion that no test file of the commit has afterwards, in any layout.
func lostAssertion(c commit) string {
	var after strings.Builder
	for _, e := range c.edits {
		after.Write(layout.ReplaceAll(e.After, nil))
	}
	for _, e := range c.edits {
		kept := map[string]bool{}
		for _, line := range testLines(e.Path, e.After) {
			kept[line] = true
		}
		for _, line := range testLines(e.Path, e.Before) {
			if kept[line] || !isAssertion(line) {
				continue
			}
			if !strings.Contains(after.String(), layout.ReplaceAllString(line, "")) {
				return e.Path + ": " + strings.TrimSpace(line)
			}
		}
	}
	return ""
}

func describe(changes []testcode.Change, err error, after []byte) string {
	if err != nil || len(changes) == 0 {
		return fmt.Sprint(err)
	}
	c, lines := changes[0], strings.Split(string(after), "\n")
	line := strings.TrimSpace(lines[min(c.Line, len(lines))-1])
	return fmt.Sprintf("%d %.30q: %s: %.100s", c.Line, c.Test, c.How, line)
}
