package decide

import (
	"fmt"
	"strings"
	"testing"
)

const (
	testA = "def test_a():\n    assert f(1) == 2\n"
	testB = "def test_b():\n    assert f(2) == 4\n"
	weakA = "def test_a():\n    assert f(1)\n"
	weakB = "def test_b():\n    assert f(2)\n"
)

func holding(text string) File { return Holding([]byte(text)) }

func names(tests []ChangedTest) string {
	var list []string
	for _, t := range tests {
		list = append(list, fmt.Sprint(t.Test, ":", t.Line))
	}
	return strings.Join(list, " ")
}

func TestJudgeTests(t *testing.T) {
	const file = "tests/test_f.py"
	type known = Circumstances
	yes := Fact(func() bool { return true })
	edit := func(before, after string) Change { return Change{file, holding(before), holding(after)} }
	was := func(f File) func() File { return func() File { return f } }
	besides := func(changes ...Change) func() []Change { return func() []Change { return changes } }
	missing, unknown := File{}, File{Mode: ModeFile}
	inForce := NewRules(nil, Standing{Tests: []string{"tests"}, Frozen: []string{"tests/test_frozen.py"}}, false)

	for name, c := range map[string]struct {
		change  Change
		known   Circumstances
		outcome Outcome
		excuse  Excuse
		tests   string
	}{
		"new file":      {Change{file, missing, unknown}, known{}, Pass, "", ""},
		"grown":         {edit(testA, testA+testB), known{}, Pass, "", ""},
		"weakened":      {edit(testA, weakA), known{}, Ask, "", "test_a:2"},
		"by anyone":     {edit(testA, weakA), known{Author: Anyone}, Pass, "", "test_a:2"},
		"allowed":       {edit(testA, weakA), known{TestsAllowed: yes}, Pass, TestsAllowed, "test_a:2"},
		"ignored":       {edit(testA, weakA), known{Ignored: yes}, Pass, Ignored, ""},
		"deleted":       {Change{file, holding(testA + testB), missing}, known{}, Ask, "", "test_a:1 test_b:3"},
		"unseen":        {Change{file, holding(testA), unknown}, known{}, NeedsContent, "", ""},
		"half-way":      {edit(testA, testA+"def test_b("), known{}, NeedsContent, "", ""},
		"left broken":   {edit(testA, testA+"def test_b("), known{Author: Anyone}, Pass, "", "test_f.py:3"},
		"frozen too":    {Change{"tests/test_frozen.py", holding(testA), holding(weakA)}, known{TestsAllowed: yes}, Refuse, "", ""},
		"own test":      {edit(testA+testB, testA+weakB), known{Existing: was(holding(testA))}, Pass, "", ""},
		"own file":      {Change{file, holding(testA), unknown}, known{Existing: was(missing)}, Pass, "", ""},
		"told before":   {edit(weakA+testB, weakA+weakB), known{Existing: was(holding(testA + testB))}, Ask, "", "test_b:4"},
		"altered again": {edit(weakA, "def test_a():\n    f(1)\n"), known{Existing: was(holding(testA))}, Ask, "", "test_a:2"},
		"put back":      {edit(weakA, testA), known{Existing: was(holding(testA))}, Pass, "", ""},
		"parses again":  {edit("def test_a(", weakA), known{Existing: was(holding(testA))}, Ask, "", "test_a:2"},

		"moved": {
			edit(testA+testB, testA), known{Elsewhere: besides(Change{"tests/test_g.py", missing, holding(testB)})}, Pass, "", "",
		},
		"moved and weakened": {
			edit(testA+testB, testA), known{Elsewhere: besides(Change{"tests/test_g.py", missing, holding(weakB)})}, Ask, "", "test_b:3",
		},
		"moved out of sight": {
			edit(testA+testB, testA), known{Elsewhere: besides(Change{"tests/old.py", missing, holding(testB)})}, Ask, "", "test_b:3",
		},
		"moved under a skip": {
			edit(testA+testB, testA),
			known{Elsewhere: besides(Change{"tests/test_g.py", missing, holding("pytestmark = skip\n" + testB)})}, Ask, "", "test_b:3",
		},
		"moved beside a fake": {
			edit("from app import f\n"+testA+testB, "from app import f\n"+testA),
			known{Elsewhere: besides(Change{"tests/test_g.py", missing, holding("from fake import f\n" + testB)})}, Ask, "", "test_b:4",
		},
		"was there already": {
			edit(testA+testB, testA),
			known{Elsewhere: besides(Change{"tests/test_g.py", holding(testB), holding(testB + "\n")})}, Ask, "", "test_b:3",
		},
		"file renamed": {
			Change{file, holding(testA), missing},
			known{Elsewhere: besides(Change{"tests/unit/test_f.py", missing, holding(testA)})}, Pass, "", "",
		},
		"weakened after its move": {
			edit(testB, weakB),
			known{Existing: was(missing), Elsewhere: besides(Change{"tests/test_g.py", holding(testA + testB), holding(testA)})},
			Ask, "", "test_b:1",
		},
	} {
		v := Judge(c.change, inForce.Protect(c.change), c.known)
		if v.Outcome != c.outcome || v.Excuse != c.excuse || names(v.Tests) != c.tests || c.tests != "" && v.Rules[0].Kind != Tests {
			t.Errorf("%s: got %+v", name, v)
		}
	}
}

func TestFilesThatAreNotCode(t *testing.T) {
	const one, two = "exports[`a 1`] = `\n1\n`;\n", "\nexports[`b 1`] = `2`;\n"
	for _, c := range []struct{ path, before, after, want string }{
		{"a.snap", one, "// Jest Snapshot v1\n" + two + one, ""},
		{"a.snap", one + two, one, "b 1:5"},
		{"a.snap", one, strings.Replace(one, "\n1", "\n3", 1), "a 1:1"},
		{"a.snap", one, one + "exports[`a 1`] = `3`;\n", "a 1:4"},
		{"a.ambr", "# name: a\n  1\n# ---\n", "# name: a\n  1\n# ---\n# name: b\n  2\n# ---\n", ""},
		{"a.json", "[\n1]", "\ufeff[\r\n1]", ""},
		{"a.json", "[\n1]", "\xff\xfe[\x00\n\x001\x00]\x00", ""},
		{"a.json", "[\n1]", "[\n1, 2]", "a.json:2"},
		{"a.bin", "\x00\r\n", "\x00\n", "a.bin:1"},
	} {
		if got := names(ChangedTests(Change{c.path, holding(c.before), holding(c.after)}, nil)); got != c.want {
			t.Errorf("%s: %q to %q: got %q", c.path, c.before, c.after, got)
		}
	}
}

func TestAllowsTests(t *testing.T) {
	for text, want := range map[string]bool{
		"allow-tests":                           true,
		"Fix it.\r\n  Allow-Tests.\r\n":         true,
		"- `allow-tests`":                       true,
		"allow-tests: tests/":                   true,
		"**allow-tests:** `tests/*.py`":         true,
		"`allow-tests: tests/test_a.py`":        true,
		"allow-tests: docs/a.py, .\\tests":      true,
		"allow-tests: **/test_{a,b}.py":         true,
		"allow-tests: tests/test_a.py.":         true,
		"allow-tests: tests/test_b.py":          false,
		"allow-tests: no tests may change":      false,
		"allow-tests:":                          false,
		"Do not write allow-tests":              false,
		"allow-tests is a line that I may type": false,
		"> allow-tests":                         false,
	} {
		if got := AllowsTests(text, "tests/test_a.py", false); got != want || want && !MentionsAllowTests(text) {
			t.Errorf("AllowsTests(%q) = %v", text, got)
		}
	}
}

func TestAllowingTestsLoosensATicket(t *testing.T) {
	before, after := tickets(t, `T "body": "allow-tests: tests/a.py"`), tickets(t, `T "body": "allow-tests"`)
	if got := Loosenings(before, after, Tree{}); len(got) != 1 {
		t.Errorf("got %v", got)
	}
}
