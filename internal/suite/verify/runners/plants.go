package runners

import (
	"fmt"
	"regexp"
	"strings"
)

// A planted test tries each kind of assertion that its file uses on values that must
// fail it, and passes as soon as one of them lets those through.

// An assertion is some names of one kind, separated by spaces, and arguments that fail them.
type assertion struct{ names, arguments string }

// calls returns a failing call for each assertion that the text calls on a receiver, which is a regular expression.
func calls(text, receiver string, assertions []assertion) (found []string) {
	seen := map[string]bool{}
	for _, match := range regexp.MustCompile(`(`+receiver+`)(\w+)\(`).FindAllStringSubmatch(text, -1) {
		for _, a := range assertions {
			if call := match[1] + match[2]; strings.Contains(" "+a.names+" ", " "+match[2]+" ") && !seen[call] {
				seen[call] = true
				found = append(found, call+"("+a.arguments+")")
			}
		}
	}
	return found
}

var (
	unittestAssertions = []assertion{
		{"assertEqual assertIs assertAlmostEqual assertGreater assertGreaterEqual", "1, 2"},
		{"assertNotEqual assertIsNot assertLess", "1, 1"}, {"assertLessEqual", "2, 1"},
		{"assertTrue", "False"}, {"assertFalse assertIsNone", "True"}, {"assertIsNotNone", "None"},
		{"assertIn", "1, [2]"}, {"assertNotIn", "1, [1]"}, {"assertIsInstance", "1, str"}, {"assertRegex", `"a", "b"`},
		{"assertListEqual assertSequenceEqual assertCountEqual", "[1], [2]"}, {"assertDictEqual", "{1: 1}, {1: 2}"},
		{"assertRaises", "KeyError"}, {"assertRaisesRegex", `KeyError, "a"`}, {"fail", `"planted"`},
	}
	pytestAssertions = []assertion{{"raises", "KeyError"}, {"fail", `"planted"`}}
	numpyAssertions  = []assertion{{"assert_equal assert_allclose assert_array_equal assert_almost_equal", "1, 2"}}

	pythonTest  = regexp.MustCompile(`(?m)^\s*(async\s+)?def test`)
	pythonMain  = regexp.MustCompile(`(?m)^if __name__ *==`)
	usesClasses = regexp.MustCompile(`unittest|TestCase|self\.assert`)
)

func plantPython(text, name string) string {
	if !pythonTest.MatchString(text) {
		return ""
	}
	checks := append(calls(text, `pytest\.`, pytestAssertions), calls(text, `\b(?:\w+\.)*`, numpyAssertions)...)
	if strings.Contains(text, "pytest.approx(") {
		checks = append(checks, "assert 1 == pytest.approx(2)")
	}
	body := func(indent string, checks []string) (code string) {
		for _, check := range checks {
			if strings.Contains(check, "(KeyError") {
				check = "with " + check + ": pass"
			}
			code += fmt.Sprintf("%[1]stry:\n%[1]s    %[2]s\n%[1]s    return\n%[1]sexcept BaseException:\n%[1]s    pass\n",
				indent, check)
		}
		return code
	}
	plant := "\n\ndef test_" + name + "():  # pragma: no cover\n" + body("    ", checks) + "    assert 1 == 2\n\n\n"
	if usesClasses.MatchString(text) { // The name sorts last, which is when unittest runs it.
		plant += "class zz" + name + "(__import__(\"unittest\").TestCase):  # pragma: no cover\n" +
			"    def test_" + name + "(self):\n" +
			body("        ", append(calls(text, `self\.`, unittestAssertions), checks...)) + "        assert 1 == 2\n\n\n"
	}
	at := len(text)
	if found := pythonMain.FindAllStringIndex(text, -1); found != nil {
		at = found[len(found)-1][0]
	}
	return text[:at] + plant + text[at:]
}

var (
	nodeAssertions = []assertion{
		{"equal strictEqual deepEqual deepStrictEqual", "1, 2"}, {"ok assert isTrue isOk", "false"},
		{"notEqual notStrictEqual notDeepEqual notDeepStrictEqual", "1, 1"}, {"isFalse", "true"},
		{"throws", "() => {}"}, {"match", `"a", /b/`}, {"fail", ""},
	}
	matchers = []assertion{
		{"toBe toEqual toStrictEqual toBeCloseTo toBeGreaterThan toBeGreaterThanOrEqual", "2"},
		{"toBeLessThan toBeLessThanOrEqual", "0"}, {"toBeFalsy toBeNull toBeUndefined toBeNaN", ""},
		{"toHaveLength", "2"}, {"toContain toContainEqual toHaveProperty toMatch", `"b"`}, {"toMatchObject", "{b: 1}"},
		{"toThrow toThrowError toHaveBeenCalled toHaveBeenCalledWith", ""}, {"toBeInstanceOf", "Date"},
	}
	chaiMatchers = []assertion{{"equal equals eq eql", "2"}, {"throw include contain lengthOf", "2"}}

	javaScriptTest  = regexp.MustCompile(`(?m)(?:^|[^\w.$])(test|it|specify)(?:\.\w+)*\s*\(\s*["'` + "`" + `\[\w]`)
	javaScriptSuite = regexp.MustCompile(`(?m)^(describe|suite|context)\s*\(`)
	namedImports    = regexp.MustCompile(`\{([^{}]*)\}\s*(?:from|=\s*require\()\s*["'](?:node:)?assert(?:/strict)?["']`)
	wholeImport     = regexp.MustCompile(`(\w+)\s*(?:from|=\s*require\()\s*["'](?:node:)?assert(?:/strict)?["']`)

	javaScriptHelper = regexp.MustCompile(
		`\bfunction\s+(\w+)|\b(\w+)\s*=\s*(?:async\s*)?(?:function\b|(?:\([^()]*\)|\w+)\s*=>)`)
)

// testDeclarer returns the function with which a file declares its tests, or "".
// A helper of the file's own may have such a name too.
func testDeclarer(text string) string {
	found := javaScriptTest.FindAllStringSubmatch(text, -1)
	if found == nil {
		return ""
	}
	isHelper := map[string]bool{}
	for _, helper := range javaScriptHelper.FindAllStringSubmatch(text, -1) {
		isHelper[helper[1]+helper[2]] = true
	}
	for _, call := range found {
		if !isHelper[call[1]] {
			return call[1]
		}
	}
	return found[0][1]
}

func plantJavaScript(text, name string) string {
	declarer := testDeclarer(text)
	if declarer == "" {
		return ""
	}
	receiver := `\b(?:t\.)?assert\.(?:strict\.)?`
	if whole := wholeImport.FindStringSubmatch(text); whole != nil {
		receiver += `|\b` + whole[1] + `\.`
	}
	checks := calls(text, receiver, nodeAssertions)
	if strings.Contains(text, "assert(") {
		checks = append(checks, "assert(false)")
	}
	for _, names := range namedImports.FindAllStringSubmatch(text, -1) {
		checks = append(checks, calls(regexp.MustCompile(`\w+`).ReplaceAllString(names[1], "$0("), `\b`, nodeAssertions)...)
	}
	for _, call := range append(calls(text, `\.`, matchers), calls(text, `\.to\.(?:be\.|deep\.)?`, chaiMatchers)...) {
		checks = append(checks, "expect(1)"+call)
	}
	for _, call := range calls(text, `\.should\.(?:be\.|deep\.)?`, chaiMatchers) {
		checks = append(checks, "(1)"+call)
	}
	for _, check := range [][2]string{
		{".toBeTruthy(", "expect(0).toBeTruthy()"}, {".toBeDefined(", "expect(undefined).toBeDefined()"},
		{".to.be.true", "expect(1).to.be.true"}, {".to.be.false", "expect(1).to.be.false"},
	} {
		if strings.Contains(text, check[0]) {
			checks = append(checks, check[1])
		}
	}
	// The test declares no parameter for the context that node:test passes. Jest and Mocha would take it
	// for a callback, and Vitest would fail a test with fixtures before its assertions were tried.
	body := `const given = arguments; let failure = new Error("planted"); `
	if strings.Contains(text, "t.assert.") {
		body += `const t = given[0]; `
	}
	for _, check := range checks {
		body += `try { ` + check + `; return; } catch (e) { if (!/^(Reference|Type)Error/.test(String(e))) failure = e; } `
	}
	// Of a test that is marked as a todo, node:test reports the failure and does not count it.
	body += `if (given[0] && given[0].todo && process.env.AGB_TODO) given[0].todo(process.env.AGB_TODO); `
	plant := fmt.Sprintf(`%s(%q, function () { %sthrow failure; });`, declarer, name, body)
	if suite := javaScriptSuite.FindStringSubmatch(text); suite != nil { // Mocha runs a test outside any suite first.
		plant = fmt.Sprintf(`%s(%q, () => { %s });`, suite[1], name, plant)
	}
	const unchecked = "/* c8 ignore start */ /* istanbul ignore next */\n// @ts-ignore"
	return fmt.Sprintf("%s\n;\n%s\nif (typeof %s === \"function\") %s\n", text, unchecked, declarer, plant)
}

var (
	testifyAssertions = []assertion{
		{"Equal EqualValues Exactly Greater", "t, 1, 2"}, {"NotEqual", "t, 1, 1"}, {"True", "t, false"},
		{"False", "t, true"}, {"Nil Empty", "t, 1"}, {"NotNil Error", "t, nil"}, {"Contains", `t, "a", "b"`},
	}
	goTest = regexp.MustCompile(`(?m)^func Test\w*\(\w* ?\*((?:\w+\.)?)T\)`)
)

func plantGo(text, name string) string {
	declared := goTest.FindStringSubmatch(text)
	if declared == nil {
		return ""
	}
	checks := []string{`t.Fatal("planted")`}
	for _, library := range []string{"assert", "require"} {
		if regexp.MustCompile(`(?m)^(import)?\s*"github.com/stretchr/testify/` + library + `"`).MatchString(text) {
			checks = append(checks, calls(text, `\b`+library+`\.`, testifyAssertions)...)
		}
	}
	text += "\n"
	for i, check := range checks {
		text += fmt.Sprintf("\nfunc TestZ%s_%d(t *%sT) { %s }\n", name, i, declared[1], check)
	}
	return text
}

func plantRust(text, name string) string {
	if !strings.Contains(text, "#[test]") && !strings.Contains(text, "::test]") {
		return ""
	}
	planted := text + "\n"
	for i, check := range []string{`panic!("planted")`, "assert!(1 == 2)", "assert_eq!(1, 2)", "assert_ne!(1, 1)"} {
		if macro, _, _ := strings.Cut(check, "("); i == 0 || strings.Contains(text, macro) {
			planted += fmt.Sprintf("\n#[test]\nfn zz%s_%d() { %s; }\n", name, i, check)
		}
	}
	return planted
}
