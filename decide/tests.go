package decide

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// A ChangedTest is an existing test to which a change does more than add.
type ChangedTest struct {
	// Test is the function's name or the block's title. It is the file's name
	// where the change is to no single test or helper.
	Test string
	Line int    // the first changed line; of the old file, if the test is gone
	How  string // a short phrase, such as "an assertion is altered"
}

// ChangedTests lists the tests that a change of a test file changes. A file that can
// no longer be read counts as changed. Elsewhere is as in [Circumstances], and may be nil.
func ChangedTests(c Change, elsewhere func() []Change) []ChangedTest {
	if c.isIdle() {
		return nil
	}
	return judgeTests(c, Circumstances{Author: Anyone, Elsewhere: elsewhere}).Tests
}

var errUnknownContent = errors.New("its content cannot be read")

// judgeTests applies the rules of the kind Tests.
func judgeTests(c Change, known Circumstances) Verdict {
	changed, err := compareTests(c, known)
	switch {
	case err == nil && len(changed) == 0:
		return Verdict{Outcome: Pass}
	case known.Ignored.holds():
		return Verdict{Outcome: Pass, Excuse: Ignored}
	case known.Author == Anyone && err != nil:
		return Verdict{Outcome: Pass, Tests: []ChangedTest{unreadable(c.Path, err)}}
	case known.Author == Anyone:
		return Verdict{Outcome: Pass, Tests: changed}
	case errors.Is(err, errUnknownContent):
		return Verdict{Outcome: NeedsContent}
	case err != nil:
		return Verdict{Outcome: NeedsContent, Reason: err.Error()}
	}
	return Verdict{Outcome: Ask, Tests: changed}
}

func unreadable(file string, err error) ChangedTest {
	changed := ChangedTest{Test: path.Base(file), Line: 1, How: err.Error()}
	if syntax, ok := errors.AsType[*testcode.SyntaxError](err); ok {
		changed.Line = syntax.Line
	}
	return changed
}

func compareTests(c Change, known Circumstances) ([]ChangedTest, error) {
	if !c.Before.Exists() && known.Existing == nil {
		return nil, nil
	}
	before, after, ok := c.contents()
	if !ok {
		if known.Existing != nil && !known.Existing().Exists() {
			return nil, nil // All that the file holds is the session's own.
		}
		return nil, errUnknownContent
	}
	edit := testcode.Edit{Path: c.Path, Before: before, After: after}
	if known.Existing != nil {
		edit.Existing = func() []byte {
			if content, ok := known.Existing().Content(); ok {
				return content
			}
			return before
		}
	}
	if known.Elsewhere != nil {
		edit.Elsewhere = func() []testcode.Edit { return otherEdits(known.Elsewhere(), c.Path) }
	}
	changes, err := testcode.CompareMerging(edit)
	var changed []ChangedTest
	for _, change := range changes {
		changed = append(changed, ChangedTest{Test: change.Test, Line: change.Line, How: change.How})
	}
	return changed, err
}

func otherEdits(changes []Change, except string) []testcode.Edit {
	var edits []testcode.Edit
	for _, c := range changes {
		if c.Path == except {
			continue
		}
		if before, after, ok := c.contents(); ok {
			edits = append(edits, testcode.Edit{Path: c.Path, Before: before, After: after})
		}
	}
	return edits
}

const allowTests = "allow-tests"

// AllowsTests reports whether a prompt or a ticket's body lets the tests in a file
// change. It does with a line "allow-tests", or "allow-tests: PATTERN" where the
// pattern matches the path. With fold, the letter case of paths does not matter.
func AllowsTests(text, path string, fold bool) bool {
	matches := func(text string) bool {
		p, err := pattern.Parse(pattern.Normalize(strings.Trim(text, " \t`\"'")))
		return err == nil && p.Match(pattern.Key(path, fold), fold)
	}
	for line := range strings.Lines(text) {
		patterns, ok := testsAllowedBy(line)
		if ok && (patterns == "" || slices.ContainsFunc(readings(patterns), matches)) {
			return true
		}
	}
	return false
}

// MentionsAllowTests reports whether text has a line that lets any tests change.
func MentionsAllowTests(text string) bool {
	for line := range strings.Lines(text) {
		if _, ok := testsAllowedBy(line); ok {
			return true
		}
	}
	return false
}

// testsAllowedBy returns what follows "allow-tests:" on a line, which may be an
// item of a list or be set as code. A sentence that merely has the word allows nothing.
func testsAllowedBy(line string) (patterns string, ok bool) {
	line = strings.TrimLeft(strings.TrimSpace(line), "\ufeff \t-+*_`\"'")
	if len(line) < len(allowTests) || !strings.EqualFold(line[:len(allowTests)], allowTests) {
		return "", false
	}
	rest := strings.TrimLeft(line[len(allowTests):], " \t*_`\"'")
	if patterns, ok = strings.CutPrefix(rest, ":"); !ok {
		return "", strings.Trim(rest, ".!") == ""
	}
	patterns = strings.TrimSpace(strings.TrimPrefix(patterns, "** ")) // The label may be bold.
	return patterns, patterns != ""
}

// readings returns the patterns that a person may have meant: the whole text, which may hold
// spaces, or each item of a list. Among words with only spaces between them, a plain one is prose.
func readings(text string) []string {
	list := []string{text, strings.TrimSuffix(text, ".")}
	for item := range strings.FieldsSeq(text) {
		if item = strings.TrimRight(item, ",;."); strings.ContainsAny(item, "/\\.*") {
			list = append(list, item)
		}
	}
	if !strings.Contains(text, "{") {
		list = append(list, strings.Split(text, ",")...)
	}
	return list
}
