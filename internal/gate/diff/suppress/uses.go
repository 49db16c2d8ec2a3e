package suppress

import (
	"slices"
	"strings"
)

// These functions tell a marker from other uses of its word.

// jsModifier tells it.skip("adds") and test.describe.only(...) from
// query.skip(10) and parser.skip().
func jsModifier(s site) bool {
	call := strings.TrimLeft(strings.TrimPrefix(s.after, "If"), " ")
	if !startsWithAny(call, "(", ".each", ".concurrent", ".failing") {
		return false
	}
	chain := trailingChain(s.before)
	startsStatement := chain != "" && strings.TrimSpace(s.before) == chain
	switch root, _, _ := strings.Cut(chain, "."); root {
	case "test", "describe", "suite", "specify", "bench":
		return true
	case "it": // Also the usual name of an iterator.
		declaresTest := hasTitle(call) || call == "(" || call[0] == '.' || containsAny(call, ",", ")(")
		return declaresTest || s.inTest && startsStatement && !startsWithDigit(call[1:])
	case "this", "t", "ctx", "context", "testInfo":
		givesReason := (root == "t" || root == "context") && hasTitle(call)
		if root == chain && (givesReason || s.inTest && !startsWithDigit(call[1:])) {
			return true
		}
	}
	// A runner under another name is still given a title and a body.
	hasBody := containsAny(call, "=>", "function") && strings.Contains(call, ",")
	return hasTitle(call) && (hasBody || s.inTest && startsStatement && hasMoreArguments(call))
}

func hasMoreArguments(call string) bool {
	return strings.HasPrefix(call[1+quotedLength(call[1:]):], ",")
}

func jsOption(s site) bool {
	statement := strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(s.before), "await "), "t.")
	return wordStart(s) && startsWithAny(strings.TrimSpace(s.after), "true", `"`, "'") &&
		startsWithAny(statement, "test(", "it(", "describe(", "suite(") && !containsAny(s.before, "=>", "function")
}

func namedBlock(s site) bool {
	standsAlone := trailingChain(s.before) == "" && !strings.HasSuffix(s.before, "function ")
	return standsAlone && startsWithAny(s.after, "(", ".each")
}

// focusedBlock leaves alone a fit() that resizes or trains something.
func focusedBlock(s site) bool {
	if !namedBlock(s) {
		return false
	}
	if hasTitle(s.after) {
		return s.inTest || hasMoreArguments(s.after)
	}
	return s.inTest && (s.after == "(" || s.after[0] == '.')
}

// eslintComment also accepts the word on a line of its own in a block comment.
func eslintComment(s site) bool { return directive(s) || strings.TrimSpace(s.before) == "" }

func goSkip(s site) bool {
	if !s.inTest {
		return slices.Contains([]string{"t", "tb"}, trailingChain(s.before)) && strings.HasPrefix(s.after, `"`)
	}
	return onTesting(s) && !startsWithDigit(s.after)
}

// onTesting accepts a method of what Go's tests usually call their testing.TB.
func onTesting(s site) bool {
	receiver := trailingChain(s.before)
	receiver = receiver[strings.LastIndexByte(receiver, '.')+1:]
	return slices.Contains([]string{"t", "b", "f", "tb", "tt"}, receiver) || strings.HasSuffix(s.before, ".T()")
}

func rustConditional(s site) bool {
	return strings.Contains(s.before, "#[cfg_attr(") && endsWithAny(s.before, ",", ", ") && wordEnd(s)
}

func testNGOption(s site) bool {
	return strings.Contains(s.before, "@Test(") && strings.HasPrefix(strings.ReplaceAll(s.after, " ", ""), "=false")
}

// rspecMetadata accepts `it "adds", :skip do` and `it "adds", skip: true do`.
func rspecMetadata(s site) bool {
	blocks := []string{"it ", "specify ", "scenario ", "context ", "describe ", "RSpec.describe "}
	if !startsWithAny(strings.TrimSpace(s.before), blocks...) || strings.Contains(s.before, "{") {
		return false
	}
	isSymbol := strings.HasSuffix(s.before, ", :") && wordEnd(s)
	isKey := strings.HasSuffix(s.before, ", ") && startsWithAny(s.after, ": true", `: "`, ": '")
	return isSymbol || isKey
}

func hasTitle(call string) bool { return startsWithAny(call, `("`, `('`, "(`") }

func pythonXfail(s site) bool {
	return wordStart(s) && wordEnd(s) &&
		(strings.HasSuffix(s.before, "mark.") || strings.HasSuffix(s.before, "@") || strings.HasPrefix(s.after, "("))
}

func typeComment(s site) bool    { return afterTool(s, "type") }
func pyrightComment(s site) bool { return afterTool(s, "pyright") }
func mypyComment(s site) bool    { return afterTool(s, "mypy") }
func pylintComment(s site) bool  { return afterTool(s, "pylint") }
func rubocopComment(s site) bool { return afterTool(s, "rubocop") }

func noqa(s site) bool { return directive(s) || afterTool(s, "flake8") || afterTool(s, "ruff") }

// junitIgnore leaves alone the @Ignore of database and serialisation libraries,
// which takes no reason.
func junitIgnore(s site) bool { return s.inTest && wordEnd(s) || hasTitle(s.after) }

func rubyStatement(s site) bool {
	rest := strings.TrimSpace(s.after)
	return strings.TrimSpace(s.before) == "" && wordEnd(s) &&
		(rest == "" || startsWithAny(rest, `"`, "'", "(", "{", "#", "do", "if ", "unless ") ||
			rest[0] >= 'A' && rest[0] <= 'Z')
}

func rubySkip(s site) bool { return s.inTest && rubyStatement(s) }

// quotedLength measures a string with escapes; 0 if it does not close.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}
