package testcode

import (
	"slices"
	"strings"
)

// These functions recognise assertions by their names.

// asserts reports whether token i names an assertion.
func (f *file) asserts(i int) bool {
	if !f.is(i, word) {
		return false
	}
	name, next := strings.TrimLeft(f.text(i), "_"), f.code(i+1)
	switch {
	case wordSet("assert Assert Assertions should is_expected").has(name), name == "require" && next == ".",
		name == "expect" && !f.isMember(i):
		return next != "=" && next != ":"
	case name == "Add" && f.code(i-2) == "f" && f.lang.syntax == golang: // a case for a fuzz test
		return true
	case f.isMember(i) && wordSet("t b tb tt").has(f.code(i-2)):
		return startsWithAnyWord(name, "Error Errorf Fatal Fatalf Fail") ||
			f.lang.syntax == javascript && !wordSet("skip todo end mock context before after").has(name)
	case f.lang.syntax == golang &&
		wordSet("Equal NotEqual True False Nil NotNil NoError NoErr Error Len Contains Empty Require").has(name):
		return f.isMember(i) && wordSet("s suite is c").has(f.code(i-2)) ||
			name != "Require" && next == "(" && f.code(i+2) == "t" && f.code(i+3) == ","
	case f.isMember(i) && f.lang.syntax == rust:
		return startsWithWord(name, "assert")
	}
	return name != "" && f.isCalled(i) && f.isNameOfAssertion(name, i)
}

func (f *file) isCalled(i int) bool {
	takesBareArguments := f.lang.syntax == ruby || f.lang.syntax == kotlin
	next := f.code(i + 1)
	return next == "(" || next == "{" || next == "!" || next == "<" || takesBareArguments && !f.is(i+1, operator)
}

func (f *file) isNameOfAssertion(name string, i int) bool {
	switch isType := name[0] < 'a' && !f.isMember(i) && f.lang.syntax != golang; {
	case isType:
		return false
	case f.lang.syntax == ruby && startsWithAnyWord(name, "must wont"), f.lang.syntax == rust && name == "panic":
		return true
	}
	return startsWithAnyWord(name,
		"assert refute expect should verify check fail flunk prop_assert debug_assert raises warns")
}

// isAssertion reports whether a statement asserts, apart from what its brackets and blocks hold.
func (it *item) isAssertion() bool {
	for i := it.head; i < it.to; i = it.next(i) {
		if it.asserts(i) {
			return !it.assignsToMember()
		}
	}
	// TypeScript's compiler checks these two.
	if it.is(it.head, directive) {
		return strings.HasPrefix(it.text(it.head), "@ts-e")
	}
	satisfies := slices.ContainsFunc(it.nodes(), func(n node) bool { return n.is("satisfies") })
	return satisfies && it.declaration().role == statementRole
}

// holdsChecks reports whether there is an assertion or a test in [from, to), or a helper is given Go's t.
func (f *file) holdsChecks(from, to int) bool {
	for i := from; i < to; i++ {
		passesT := f.lang.syntax == golang && f.code(i) == "t" && f.opens(i-1, '(')
		if passesT || f.asserts(i) || f.declaresTest(i) {
			return true
		}
	}
	return false
}

// expectsFailure reports whether a statement passes if its block fails, as pytest.raises does.
func (it *item) expectsFailure() bool {
	for i := it.head; i < it.to; i = it.next(i) {
		if !it.is(i, word) || it.lang.syntax == java && it.text(i) == "throws" {
			continue
		}
		name := strings.ToLower(it.text(i))
		for part := range strings.SplitSeq("raise throw reject panic fails warns", " ") {
			if strings.Contains(name, part) && name != "raise" && name != "throw" {
				return true
			}
		}
	}
	return false
}

// isMarkedToFail reports whether a test passes by failing, as with #[should_panic].
func (it *item) isMarkedToFail() bool {
	for i := it.from; i < it.head; i++ {
		if name := it.code(i); name == "should_panic" || it.lang.overloads && startsWithWord(name, "expected") {
			return true
		}
	}
	return false
}

// isCaught reports whether a block's failure is caught.
func (g *group) isCaught() bool {
	return g.code(g.from-2) == "try" && wordSet("catch except").has(g.code(g.to+1))
}
