package testcode

import "strings"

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
	switch {
	case f.isMember(i): // Object.assign({}, a) makes a copy, and changes nothing.
		isCopy := name == "assign" && (!f.is(i+2, word) || wordSet("new Object").has(f.code(i+2)))
		return !isCopy && (calls.has("."+name) || calls.has(f.code(i-2)+"."+name))
	case f.code(i+1) == "(" && f.code(i+2) == ")" && calls.has(name+"()"),
		f.code(i-1) == "*" && f.code(i+1) == "=" && calls.has("*"+name+"="):
		return true
	}
	if !calls.has(name) || f.lang.functions.has(f.code(i-1)) {
		return false
	}
	isCalled := f.opens(i+1, '(') || f.code(i+1) == "." && (name[0] <= 'Z' || f.lang.syntax == python)
	isOperand := f.is(i+1, operator) && !f.tokens[i+1].startsLine && f.code(i+1) != ";"
	isCommand := f.lang.syntax == ruby && f.startsStatement(i) && !isOperand
	return isCalled || isCommand || f.code(i-1) == "raise"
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
		case it.is(i, word) && strings.Contains(string(it.lang.focuses), text) && it.isFocusCall(i):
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
	const variants wordSet = "each for skip only concurrent todo describe"
	isCalled := f.opens(i+1, '(') || f.code(i+1) == "." && variants.has(f.code(i+2))
	return isCalled && f.namesTests(i) && (!f.isMember(i) || f.code(i-2) == "t")
}

// isFocusCall tells fit("adds") from a call that fits a model.
func (f *file) isFocusCall(i int) bool {
	hasTitle := f.is(i+1, quoted) || f.is(i+2, quoted) || f.lang.syntax == ruby
	return f.isCallOf(f.lang.focuses, i) && (f.isMember(i) || f.startsStatement(i) && hasTitle)
}
