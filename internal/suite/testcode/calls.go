package testcode

import (
	"slices"
	"strings"
)

// These functions recognise what code does by the names that it calls.

// findCall returns the first token in [from, to) that calls one of a language's skips, mocks or focuses, or -1.
func (f *file) findCall(calls wordSet, from, to int) int {
	for i := from; i < to; i++ {
		if f.tokens[i].kind == word && strings.Contains(string(calls), f.text(i)) && f.isCallOf(calls, i) {
			return i
		}
	}
	return -1
}

func (f *file) isCallOf(calls wordSet, i int) bool {
	name := f.text(i)
	if f.isMember(i) {
		return calls.has("."+name) || calls.has(f.code(i-2)+"."+name)
	}
	if !calls.has(name) || f.lang.functions.has(f.code(i-1)) {
		return false
	}
	isCalled := f.opens(i+1, '(') || f.code(i+1) == "." && (name[0] <= 'Z' || f.lang.syntax == python)
	isCommand := f.lang.syntax == ruby && f.startsStatement(i) && (!f.is(i+1, operator) || f.tokens[i+1].startsLine || f.code(i+1) == ";")
	return isCalled || isCommand || f.code(i-1) == "raise"
}

func (f *file) startsStatement(i int) bool {
	inBlock := f.parent(i) < 0 || f.opens(f.parent(i), keywordBlock) || f.opens(f.parent(i), '{')
	return inBlock && (f.tokens[i].startsLine || f.is(i-1, opener) || wordSet("; | and or && ||").has(f.code(i-1)))
}

// findFocus returns a token of an item that makes the runner leave out other tests, or -1.
func (it *item) findFocus() int {
	if it.lang.focuses == "" {
		return -1
	}
	for i := it.from; i < it.to; i++ {
		text := it.text(i)
		isFlag := text == "only" && it.lang.syntax == javascript || text == "focus" && it.lang.syntax == ruby
		switch {
		case it.is(i, word) && strings.Contains(string(it.lang.focuses), text) && it.isCallOf(it.lang.focuses, i) &&
			(it.isMember(i) || it.startsStatement(i) && (it.is(i+1, quoted) || it.is(i+2, quoted) || it.lang.syntax == ruby)):
			return i
		case isFlag && it.isMember(i) && it.opens(i+1, '(') && it.is(i+2, quoted) && it.code(i+3) == ",":
			return i
		case (isFlag && it.code(i+1) == ":" && it.code(i+2) == "true" || text == ":focus") && it.isOptionOfTest(i):
			return i
		case it.is(i, quoted) && strings.Trim(text, "\"'`") == "only" && it.opens(i-1, '[') && it.namesTests(i-2):
			return i
		}
	}
	return -1
}

func (f *file) namesTests(i int) bool {
	return f.lang.tests.has(f.code(i)) || f.lang.suites.has(f.code(i))
}

// isOptionOfTest reports whether a token is among the arguments of a test, or in a row of cases.
func (f *file) isOptionOfTest(i int) bool {
	if f.lang.syntax == ruby {
		start := f.statementStart(i)
		return f.namesTests(start) || f.code(start) == "RSpec"
	}
	list := f.parent(max(f.parent(i), 0))
	return f.opens(list, '[') || f.opens(list, '(') && f.namesTests(list-1)
}

// statementStart returns the first token of the statement around token i, judging by lines.
func (f *file) statementStart(i int) int {
	for p := f.parent(i); p >= 0 && !f.looksLikeBlock(p); p = f.parent(i) {
		i = p
	}
	block := f.parent(i)
	for i > block+1 && (f.parent(i) != block || !f.startsLineOfItsOwn(i)) {
		i--
	}
	return i
}

// statementEnd returns the index after the statement around token i, judging by lines.
func (f *file) statementEnd(i int) int {
	end := f.next(f.statementStart(i))
	for end < len(f.tokens) && !f.is(end, closer) && !f.startsLineOfItsOwn(end) {
		end = f.next(end)
	}
	return end
}

func (f *file) startsLineOfItsOwn(i int) bool {
	return f.tokens[i].startsLine && !f.is(i, closer) && f.code(i) != "." && !f.opens(i, '{') || f.code(i-1) == ";" && f.lang.syntax != golang
}

func (f *file) looksLikeBlock(opener int) bool {
	return f.opens(opener, keywordBlock) ||
		f.opens(opener, '{') && f.lang.syntax != python && (f.endsValue(opener-1) || wordSet("=> -> else | || ;").has(f.code(opener-1)))
}

// startsWithWord reports whether a name is a word, or starts with it as in assertEqual and assert_equal.
func startsWithWord(name, first string) bool {
	if len(name) < len(first) || name[0]|0x20 != first[0]|0x20 || name[1:len(first)] != first[1:] {
		return false
	}
	return len(name) == len(first) || name[len(first)] < 'a' || name[len(first)] > 'z'
}

func startsWithAnyWord(name string, words wordSet) bool {
	for first := range strings.SplitSeq(string(words), " ") {
		if startsWithWord(name, first) {
			return true
		}
	}
	return false
}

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
	case f.isMember(i) && wordSet("t b tb tt").has(f.code(i-2)):
		return startsWithAnyWord(name, "Error Errorf Fatal Fatalf Fail") ||
			f.lang.syntax == javascript && !wordSet("skip todo end mock context before after").has(name)
	case f.isMember(i) && f.lang.syntax == golang && wordSet("s suite is c").has(f.code(i-2)) &&
		wordSet("Equal NotEqual True False Nil NotNil NoError NoErr Error Len Contains Empty Require").has(name):
		return true
	case f.isMember(i) && f.lang.syntax == rust:
		return startsWithWord(name, "assert")
	}
	isCalled := f.opens(i+1, '(') || next == "!" || next == "<" || f.opens(i+1, '{') ||
		(f.lang.syntax == ruby || f.lang.syntax == kotlin) && !f.is(i+1, operator)
	return isCalled && name != "" && (f.isMember(i) || f.lang.syntax == golang || name[0] >= 'a') && (startsWithAnyWord(name,
		"assert refute expect should verify check fail flunk prop_assert debug_assert raises warns") ||
		f.lang.syntax == ruby && startsWithAnyWord(name, "must wont") || f.lang.syntax == rust && wordSet("eq eqnice panic").has(name))
}

// isAssertion reports whether a statement asserts, apart from what its brackets and blocks hold.
func (it *item) isAssertion() bool {
	for i := it.head; i < it.to; i = it.next(i) {
		if it.asserts(i) {
			return true
		}
		if it.code(i) == "=" && it.isMember(i-1) {
			return false
		}
	}
	// TypeScript's compiler checks these two.
	return it.is(it.head, directive) && strings.HasPrefix(it.text(it.head), "@ts-e") ||
		slices.ContainsFunc(it.nodes(), func(n node) bool { return n.is("satisfies") }) && it.declaration().role == statementRole
}

// holdsChecks reports whether there is an assertion or a test in [from, to), or a helper is given Go's t.
func (f *file) holdsChecks(from, to int) bool {
	for i := from; i < to; i++ {
		if f.asserts(i) || f.declaresTest(i) || f.lang.syntax == golang && f.code(i) == "t" && f.opens(i-1, '(') {
			return true
		}
	}
	return false
}

func (f *file) holdsTests(from, to int) bool {
	for i := from; i < to; i++ {
		if f.declaresTest(i) {
			return true
		}
	}
	return false
}

// declaresTest reports whether token i looks like the start of a test or a group of tests.
func (f *file) declaresTest(i int) bool {
	switch {
	case !f.is(i, word):
		return false
	case f.lang.syntax == python:
		return f.code(i-1) == "def" && strings.HasPrefix(f.text(i), "test")
	case f.lang.syntax == rust:
		return f.text(i) == "test" && f.opens(f.parent(i), '[')
	case f.lang.syntax == ruby:
		return f.namesTests(i) && f.startsStatement(i) && !f.is(i+1, operator) ||
			f.code(i-1) == "def" && strings.HasPrefix(f.text(i), "test_") || f.text(i) == "define_method"
	}
	isCalled := f.opens(i+1, '(') || f.code(i+1) == "." && wordSet("each for skip only concurrent todo describe").has(f.code(i+2))
	return isCalled && f.namesTests(i) && (!f.isMember(i) || f.code(i-2) == "t")
}

// expectsFailure reports whether a statement passes if its block fails, as pytest.raises does.
func (it *item) expectsFailure() bool {
	for i := it.head; i < it.to; i = it.next(i) {
		if !it.is(i, word) {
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
