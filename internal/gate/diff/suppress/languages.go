package suppress

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

type language struct {
	markdown bool // code samples in the file are prose
	markers  []marker

	testSigns []string // text that shows a file to be a test, whatever its name
}

func languageOf(file string) language {
	switch strings.ToLower(path.Ext(file)) {
	case ".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte", ".astro":
		return language{
			markers:   javascript,
			testSigns: []string{"node:test", "vitest", "\ndescribe("},
		}
	case ".mdx":
		return language{markers: javascript, markdown: true}
	case ".go":
		return language{
			markers:   golang,
			testSigns: []string{`"testing"`, "*testing."},
		}
	case ".py", ".pyi":
		return language{markers: python}
	case ".rs":
		return language{markers: rust}
	case ".java", ".kt":
		return language{markers: java, testSigns: []string{"org.junit", "@Test"}}
	case ".rb", ".rake":
		return language{markers: ruby, testSigns: []string{"RSpec", "Minitest"}}
	}
	return language{}
}

// isTestFile reports whether a word of a path says that it is a test's: latest.js
// is not. It settles markers that are ordinary names elsewhere, such as this.skip().
// It takes in more than any runner's default names, since a project may configure others.
func isTestFile(file string) bool {
	words := strings.FieldsFunc(file, func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		lower := strings.ToLower(word)
		return startsWithAny(lower, "test", "unittest") && !strings.HasPrefix(lower, "testimon") ||
			lower == "spec" || lower == "specs" || lower == "cy" || endsWithAny(word, "Test", "Tests", "Spec")
	})
}

var javascript = []marker{
	{".skip(", ".skip", inCode, jsModifier},
	{".only(", ".only", inCode, jsModifier},
	{".fixme(", ".fixme", inCode, jsModifier},
	{"skip: true", "skip:", inCode, jsOption},
	{"only: true", "only:", inCode, jsOption},
	{"xit(", "xit", inCode, namedBlock},
	{"xtest(", "xtest", inCode, namedBlock},
	{"xdescribe(", "xdescribe", inCode, namedBlock},
	{"xcontext(", "xcontext", inCode, namedBlock},
	{"fit(", "fit", inCode, focusedBlock},
	{"fdescribe(", "fdescribe", inCode, namedBlock},
	{"@ts-ignore", "@ts-ignore", inComment, directive},
	{"@ts-expect-error", "@ts-expect-error", inComment, directive},
	{"@ts-nocheck", "@ts-nocheck", inComment, directive},
	{"eslint-disable", "eslint-disable", inComment, eslintComment},
	{"biome-ignore", "biome-ignore", inComment, directive},
}

var golang = []marker{
	{"t.Skip(", ".Skip(", inCode, goSkip},
	{"t.Skip(", ".Skipf(", inCode, onTesting},
	{"t.Skip(", ".SkipNow(", inCode, onTesting},
	{"//nolint", "nolint", inComment, directive},
	{"#nosec", "nosec", inComment, directive},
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
	{"@unittest.expectedFailure", "@expectedFailure", inCode, wordEnd},
	{"self.skipTest(", "unittest.SkipTest(", inCode, wordStart},
	{"self.skipTest(", "self.skipTest(", inCode, wordStart},
	{"xfail", "xfail", inCode, pythonXfail},
	{"# noqa", "noqa", inComment, noqa},
	{"# noqa", "NOQA", inComment, noqa},
	{"# noqa", "NoQA", inComment, noqa},
	{"# nosec", "nosec", inComment, directive},
	{"# type: ignore", "ignore", inComment, typeComment},
	{"# pyright: ignore", "ignore", inComment, pyrightComment},
	{"# mypy: ignore-errors", "ignore-errors", inComment, mypyComment},
	{"# pylint: disable", "disable", inComment, pylintComment},
}

var rust = []marker{
	{"#[ignore]", "#[ignore", inCode, wordEnd},
	{"#[ignore]", "ignore", inCode, rustConditional},
	{"#[allow(", "#[allow(", inCode, nil},
	{"#[allow(", "#![allow(", inCode, nil},
}

var java = []marker{
	{"@Disabled", "@Disabled", inCode, nil},
	{"@Disabled", "@org.junit.jupiter.api.Disabled", inCode, nil},
	{"@Ignore", "@Ignore", inCode, junitIgnore},
	{"@Ignore", "@org.junit.Ignore", inCode, wordEnd},
	{"enabled = false", "enabled", inCode, testNGOption},
	{"@SuppressWarnings", "@SuppressWarnings", inCode, nil},
	{"@Suppress(", "@Suppress(", inCode, nil},
	{"NOSONAR", "NOSONAR", inComment, directive},
}

var ruby = []marker{
	{"xit", "xit", inCode, rubyStatement},
	{"xdescribe", "xdescribe", inCode, rubyStatement},
	{"xcontext", "xcontext", inCode, rubyStatement},
	{"xspecify", "xspecify", inCode, rubyStatement},
	{"xscenario", "xscenario", inCode, rubyStatement},
	{"fit", "fit", inCode, rubySkip},
	{"fdescribe", "fdescribe", inCode, rubyStatement},
	{"skip", "skip", inCode, rubySkip},
	{"skip", "skip", inCode, rspecMetadata},
	{"pending", "pending", inCode, rubySkip},
	{"# rubocop:disable", "disable", inComment, rubocopComment},
	{"# rubocop:todo", "todo", inComment, rubocopComment},
}
