package suppress

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func markers(hits []Hit) string {
	var names []string
	for _, h := range hits {
		names = append(names, h.Marker)
	}
	return strings.Join(names, ", ")
}

var lineCases = []struct{ path, line, want string }{
	{"a.js", `it.skip("adds", () => {})`, ".skip("},
	{"a.ts", `  test.describe.only('x', () => {`, ".only("},
	{"a.ts", `test.skip.each([1])("x", f)`, ".skip("},
	{"a.ts", `test.skipIf(ci)("x", f)`, ".skip("},
	{"a.test.js", `this.skip();`, ".skip("},
	{"a.test.js", `loggedIn.skip("x", f)`, ".skip("},
	{"a.test.js", `test("x", { skip: true }, () => {`, "skip: true"},
	{"a.js", `xit('adds', f)`, "xit("},
	{"a.js", `fdescribe("a", f)`, "fdescribe("},
	{"a.tsx", `{/* @ts-expect-error */}`, "@ts-expect-error"},
	{"a.ts", `get("http://x") // @ts-ignore`, "@ts-ignore"},
	{"A.JS", "/* eslint-disable no-console */\r", "eslint-disable"},
	{"a.vue", `<!-- eslint-disable-next-line -->`, "eslint-disable"},
	{"a.jsx", `<p>don't</p> // eslint-disable-line`, "eslint-disable"},
	{"a.js", `db.find().skip(10)`, ""},
	{"a.test.js", `  .skip(offset)`, ""},
	{"a.test.js", `cursor.skip(n)`, ""},
	{"a.js", `it.skip(2)`, ""},
	{"lexer.js", `this.skip();`, ""},
	{"a.js", `process.exit("x"); model.fit("x"); profit('x')`, ""},
	{"a.js", `const s = "it.skip('x')", u = '// @ts-ignore'`, ""},
	{"a.js", `// it.skip("x") and @ts-ignore are banned`, ""},
	{"a.test.js", `it("x", () => useQuery(q, { skip: true }))`, ""},
	{"a.js", `x = 1 # noqa`, ""},

	{"a_test.go", `	t.Skip("later")`, "t.Skip("},
	{"a_test.go", `	s.T().SkipNow()`, "t.Skip("},
	{"a_test.go", `	b.Skipf("%d", 1)`, "t.Skip("},
	{"a.go", `f() //nolint:errcheck`, "//nolint"},
	{"a_test.go", `list.Skip(n); t.Skipped()`, ""},
	{"a.go", `t.Skip(n) // see nolint`, ""},

	{"a.py", `@pytest.mark.skipif(win, reason="x")`, "@pytest.mark.skip"},
	{"a.py", `@pytest.mark.xfail`, "xfail"},
	{"a.py", `    pytest.xfail("x")`, "xfail"},
	{"a.py", `@unittest.skip("x")`, "@unittest.skip"},
	{"a.py", `import a  #type:ignore[import]  # NOQA`, "# noqa, # type: ignore"},
	{"a.py", `# ruff: noqa`, "# noqa"},
	{"a.py", `# pylint: disable=all`, "# pylint: disable"},
	{"a.py", `maxfail(1); xfail_strict = "# noqa"  # ignore this`, ""},
	{"a.py", `rows.skip(3)`, ""},

	{"a.rs", `#[ignore]`, "#[ignore]"},
	{"a.rs", `#[ignore = "slow"]`, "#[ignore]"},
	{"a.rs", `#![allow(dead_code)]`, "#[allow("},
	{"a.rs", `fn f<'a>(it: I) { it.skip(n); iter.skip(2) }`, ""},

	{"A.java", `@Disabled("x")`, "@Disabled"},
	{"ATest.java", `@Ignore @Test`, "@Ignore"},
	{"User.java", `@Ignore String cache; stream.skip(n);`, ""},
	{"A.java", "/**\n * Use @Disabled sparingly.\n */", ""},

	{"a.py", `# mypy: ignore-errors`, "# mypy: ignore-errors"},
	{"a.py", `# The flag ignore-errors is off.`, ""},
	{"test/login.js", `this.skip()`, ".skip("},
	{"login.cy.js", `this.skip()`, ".skip("},
	{"src/login-spec.js", `this.skip()`, ".skip("},
	{"src/login.e2e-spec.ts", `this.skip()`, ".skip("},
	{"src/loginTest.js", `this.skip()`, ".skip("},
	{"specs/login.js", `this.skip()`, ".skip("},
	{"e2e-tests/login.ts", `this.skip()`, ".skip("},
	{"src/testimonials.js", `this.skip()`, ""},
	{"a_spec.rb", `  xit "adds" do`, "xit"},
	{"a_test.rb", `  skip "later"`, "skip"},
	{"a.rb", `x # rubocop:disable Style`, "# rubocop:disable"},
	{"a_spec.rb", `  skip = 2; exit 1`, ""},
	{"a_spec.rb", `  skip_before_action :x`, ""},

	// Other spellings.
	{"a.js", `foo.skip('x', () => {})`, ".skip("},
	{"a.js", "it\n  .skip('a', () => {})", ".skip("},
	{"a.js", `it.skip (name, f)`, ".skip("},
	{"a.js", `xit(name, f)`, "xit("},
	{"a.js", `await t.test('a', {skip:'later'}, f)`, "skip: true"},
	{"a.tsx", `<p>don't</p> {/* @ts-expect-error it's */}`, "@ts-expect-error"},
	{"a.ts", "/*\n eslint-disable\n*/", "eslint-disable"},
	{"helper.go", "func need(t *testing.T) {\n\tt.Skip(reason)", "t.Skip("},
	{"a.py", `raise unittest.SkipTest("x")  # nosec`, "self.skipTest(, # nosec"},
	{"a.rs", `#[cfg_attr(miri, ignore)]`, "#[ignore]"},
	{"A.java", "import org.junit.Ignore;\n@Ignore", "@Ignore"},
	{"A.java", `@Ignore("later")`, "@Ignore"},
	{"a.js", `context.only("signed in", f)`, ".only("},
	{"A.java", `@Test(enabled=false)`, "enabled = false"},
	{"a_spec.rb", `  it "adds", :skip do`, "skip"},
	{"a_spec.rb", `  fit "adds" do`, "fit"},

	// Other uses of the same words.
	{"a.js", `const rest = it.skip(n); fit('cover')`, ""},
	{"a.test.js", "params.only('a')\nscanner.skip('(')", ""},
	{"inspect/latest.js", `this.skip()`, ""},
	{"attestation.go", `b.Skip(n)`, ""},

	// Strings and comments of several lines, and what only looks like their start.
	{"a.js", "const s = `\nit.skip('a') \\` // @ts-ignore\n`\nxit('b')", "xit("},
	{"a.js", "/*\nit.skip('a') is banned\n*/ xit('b')", "xit("},
	{"a.go", "const s = `\nf() //nolint\\`\nt.SkipNow()", "t.Skip("},
	{"a.py", "\"\"\"\nUse @pytest.mark.skip or # noqa\n\"\"\"  # type: ignore", "# type: ignore"},
	{"a.js", "s.replace(/`/g, '')\nxit('b')\nconst t = `x`", "xit("},
	{"a.js", "s.replace(/a\\/*/g, '')\nxit('b') /* c */", "xit("},

	{"a.md", `it.skip("x") // @ts-ignore`, ""},
	{"a.mdx", `{/* eslint-disable */}`, "eslint-disable"},
	{"a.mdx", "Write ``// @ts-ignore`` or `it.skip('x')`.", ""},
	{"a.mdx", "````js\n```\n// @ts-ignore\n````\n~~~\nit.only('x')\n~~~\n{/* eslint-disable */}", "eslint-disable"},
}

func TestFind(t *testing.T) {
	for _, c := range lineCases {
		if got := markers(Find(c.path, c.line)); got != c.want {
			t.Errorf("%s: %q holds %q, want %q", c.path, c.line, got, c.want)
		}
	}
}

func TestAllowedBy(t *testing.T) {
	hit := Find("a.py", `@pytest.mark.skip(reason="x")`)[0]
	for body, want := range map[string]bool{
		"Do it.\r\nallow-suppression: @pytest.mark.skip\r\n":      true,
		"- allow-suppression: `@pytest.mark.skip` until it works": true,
		"allow-suppression: .skip(":                               true,
		"allow-suppression: reason":                               false,
		"allow-suppression: xfail":                                false,
		"allow-suppression:\n@pytest.mark.skip":                   false,
	} {
		if got := hit.AllowedBy(body); got != want {
			t.Errorf("AllowedBy(%q) = %v", body, got)
		}
	}
}

func TestAdded(t *testing.T) {
	const skip, a, b = "@pytest.mark.skip\n", "def test_a():\n  a()\n", "def test_b():\n  b()\n"
	type file struct{ path, before, after string }
	for name, c := range map[string]struct {
		files []file
		want  []int
	}{
		"new":               {[]file{{"a.py", a, skip + a}}, []int{1}},
		"second of a kind":  {[]file{{"a.py", a + skip + b, skip + a + skip + b}}, []int{1}},
		"renamed file":      {[]file{{"a.py", skip + a, ""}, {"b.py", "", skip + a}}, nil},
		"copied file":       {[]file{{"a.py", skip + a, skip + a}, {"b.py", "", skip + a}}, []int{1}},
		"moved with code":   {[]file{{"a.py", skip + a + b, b + skip + a}}, nil},
		"code under it new": {[]file{{"a.py", skip + a, skip + b}}, nil},
		"line endings":      {[]file{{"a.py", skip + a, strings.ReplaceAll(skip+a, "\n", "\r\n")}}, nil},
		"put on other code": {[]file{{"a.py", skip + a + b, a + skip + b}}, []int{3}},
		"renamed into code": {[]file{{"a.txt", skip + a, ""}, {"a.py", "", skip + a}}, []int{1}},
	} {
		var tally Tally
		for _, f := range c.files {
			tally.Add(f.path, f.before, f.after)
		}
		var got []int
		for _, h := range tally.Added() {
			got = append(got, h.LineNo)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: added on lines %v, want %v", name, got, c.want)
		}
	}
}

func TestInsertingOneMarkerAddsExactlyOne(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		var lines []string
		for i, marked := range rapid.SliceOf(rapid.Bool()).Draw(t, "marked") {
			if marked {
				lines = append(lines, "// @ts-ignore")
			}
			lines = append(lines, fmt.Sprintf("f(%d)", i))
		}
		at := rapid.IntRange(0, len(lines)).Draw(t, "at")
		var tally Tally
		tally.Add("a.ts", strings.Join(lines, "\n"), strings.Join(slices.Insert(lines, at, "// @ts-ignore"), "\n"))
		if added := tally.Added(); len(added) != 1 {
			t.Fatalf("added %v", added)
		}
	})
}

func FuzzFind(f *testing.F) {
	for _, c := range lineCases {
		f.Add(c.path, c.line)
	}
	f.Fuzz(func(t *testing.T, path, text string) {
		for _, h := range Find(path, text) {
			if !strings.HasPrefix(strings.Split(text, "\n")[h.LineNo-1], h.Line) {
				t.Errorf("line %d is not %q", h.LineNo, h.Line)
			}
			if !h.AllowedBy("allow-suppression: "+h.Marker) || h.AllowedBy("allow-suppression: \x00none\x00") {
				t.Errorf("%q is not allowed by its name alone", h.Marker)
			}
		}
	})
}
