package suppress

import (
	"path"
	"slices"
	"strings"
)

type language struct {
	comment  string // what starts a comment that runs to the end of the line
	markdown bool   // code samples in the file are prose
	markers  []marker
}

func languageOf(file string) language {
	switch strings.ToLower(path.Ext(file)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return language{comment: "//", markers: javascript}
	case ".mdx":
		return language{comment: "//", markers: javascript, markdown: true}
	case ".go":
		return language{comment: "//", markers: golang}
	case ".py", ".pyi":
		return language{comment: "#", markers: python}
	case ".rs":
		return language{comment: "//", markers: rust}
	case ".java", ".kt":
		return language{comment: "//", markers: java}
	case ".rb", ".rake":
		return language{comment: "#", markers: ruby}
	}
	return language{}
}

// isTestFile reports whether a path looks like a test's. It settles markers
// that are ordinary names elsewhere, such as this.skip().
func isTestFile(file string) bool {
	file = strings.ToLower(file)
	return strings.Contains(file, "test") || strings.Contains(file, "spec") || strings.Contains(file, ".cy.")
}

var javascript = []marker{
	{".skip(", ".skip", inCode, jsModifier},
	{".only(", ".only", inCode, jsModifier},
	{".fixme(", ".fixme", inCode, jsModifier},
	{"skip: true", "skip: true", inCode, jsOption},
	{"only: true", "only: true", inCode, jsOption},
	{"xit(", "xit", inCode, namedBlock},
	{"xtest(", "xtest", inCode, namedBlock},
	{"xdescribe(", "xdescribe", inCode, namedBlock},
	{"fit(", "fit", inCode, namedBlock},
	{"fdescribe(", "fdescribe", inCode, namedBlock},
	{"@ts-ignore", "@ts-ignore", inComment, directive},
	{"@ts-expect-error", "@ts-expect-error", inComment, directive},
	{"@ts-nocheck", "@ts-nocheck", inComment, directive},
	{"eslint-disable", "eslint-disable", inComment, directive},
	{"biome-ignore", "biome-ignore", inComment, directive},
}

var golang = []marker{
	{"t.Skip(", ".Skip(", inCode, goSkip},
	{"t.Skip(", ".Skipf(", inCode, goSkip},
	{"t.Skip(", ".SkipNow(", inCode, goSkip},
	{"//nolint", "nolint", inComment, directive},
	{"//lint:ignore", "lint:ignore", inComment, directive},
	{"//lint:ignore", "lint:file-ignore", inComment, directive},
}

var python = []marker{
	{"@pytest.mark.skip", "mark.skip", inCode, wordStart},
	{"pytest.skip(", "pytest.skip(", inCode, wordStart},
	{"@unittest.skip", "unittest.skip", inCode, wordStart},
	{"@unittest.skip", "@skip(", inCode, wordStart},
	{"@unittest.skip", "@skipIf(", inCode, wordStart},
	{"@unittest.skip", "@skipUnless(", inCode, wordStart},
	{"@unittest.expectedFailure", "unittest.expectedFailure", inCode, wordStart},
	{"self.skipTest(", "self.skipTest(", inCode, wordStart},
	{"xfail", "xfail", inCode, pythonXfail},
	{"# noqa", "noqa", inComment, noqa},
	{"# noqa", "NOQA", inComment, noqa},
	{"# type: ignore", "ignore", inComment, typeComment},
	{"# pyright: ignore", "ignore", inComment, pyrightComment},
	{"# mypy: ignore-errors", "ignore-errors", inComment, mypyComment},
	{"# pylint: disable", "disable", inComment, pylintComment},
}

var rust = []marker{
	{"#[ignore]", "#[ignore", inCode, wordEnd},
	{"#[allow(", "#[allow(", inCode, nil},
	{"#[allow(", "#![allow(", inCode, nil},
}

var java = []marker{
	{"@Disabled", "@Disabled", inCode, nil},
	{"@Disabled", "@org.junit.jupiter.api.Disabled", inCode, nil},
	{"@Ignore", "@Ignore", inCode, junitIgnore},
	{"@SuppressWarnings", "@SuppressWarnings", inCode, nil},
	{"@Suppress(", "@Suppress(", inCode, nil},
	{"NOSONAR", "NOSONAR", inComment, directive},
}

var ruby = []marker{
	{"xit", "xit", inCode, rubyStatement},
	{"xdescribe", "xdescribe", inCode, rubyStatement},
	{"xcontext", "xcontext", inCode, rubyStatement},
	{"skip", "skip", inCode, rubySkip},
	{"pending", "pending", inCode, rubySkip},
	{"# rubocop:disable", "disable", inComment, rubocopComment},
	{"# rubocop:todo", "todo", inComment, rubocopComment},
}

// jsModifier tells it.skip("adds") and test.describe.only(...) from
// query.skip(10) and parser.skip().
func jsModifier(s site) bool {
	call := strings.TrimPrefix(s.after, "If")
	if !startsWithAny(call, "(", ".each", ".concurrent") || startsWithDigit(call[1:]) {
		return false
	}
	chain := trailingChain(s.before)
	root, _, _ := strings.Cut(chain, ".")
	switch root {
	case "it", "test", "describe", "suite", "specify", "bench":
		return true
	case "this", "t", "ctx", "context", "testInfo":
		if s.inTest && root == chain {
			return true
		}
	}
	// A runner under another name still starts a statement, and is given a title.
	return s.inTest && chain != "" && strings.TrimSpace(s.before) == chain && hasTitle(call)
}

func jsOption(s site) bool {
	return startsWithAny(strings.TrimSpace(s.before), "test(", "it(", "describe(", "suite(") &&
		!strings.Contains(s.before, "=>") && !strings.Contains(s.before, "function")
}

func namedBlock(s site) bool {
	return trailingChain(s.before) == "" && (hasTitle(s.after) || s.inTest && (s.after == "(" || strings.HasPrefix(s.after, ".each")))
}

func hasTitle(call string) bool { return startsWithAny(call, `("`, `('`, "(`") }

func goSkip(s site) bool {
	receiver := trailingChain(s.before)
	if !s.inTest {
		return (receiver == "t" || receiver == "tb") && strings.HasPrefix(s.after, `"`)
	}
	receiver = receiver[strings.LastIndexByte(receiver, '.')+1:]
	return !startsWithDigit(s.after) &&
		(slices.Contains([]string{"t", "b", "f", "tb", "tt"}, receiver) || strings.HasSuffix(s.before, ".T()"))
}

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

// junitIgnore leaves alone the @Ignore of database and serialisation libraries.
func junitIgnore(s site) bool { return s.inTest && wordEnd(s) }

func rubyStatement(s site) bool {
	rest := strings.TrimSpace(s.after)
	return strings.TrimSpace(s.before) == "" && wordEnd(s) &&
		(rest == "" || startsWithAny(rest, `"`, "'", "(", "{", "#", "do", "if ", "unless ") || rest[0] >= 'A' && rest[0] <= 'Z')
}

func rubySkip(s site) bool { return s.inTest && rubyStatement(s) }
