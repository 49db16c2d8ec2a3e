package testcode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A sample is a test file and edits of it, from testdata. Each edit is a line
// "RESULT: OLD ~> NEW", where an OLD of $ is the end of the file.
type sample struct {
	path, source string
	edits        []string
}

func samples(t testing.TB) []sample {
	files, _ := filepath.Glob("testdata/*.txt")
	var list []sample
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		first, rest, _ := strings.Cut(plainText(data), "\n")
		source, edits, _ := strings.Cut(rest, "-- edits --\n")
		list = append(list, sample{strings.TrimPrefix(first, "file "), source, strings.Split(strings.TrimSpace(edits), "\n")})
	}
	return list
}

func (s sample) apply(t testing.TB, edit string) (after, want string) {
	want, edit, _ = strings.Cut(strings.ReplaceAll(edit, `\n`, "\n"), ": ")
	old, now, _ := strings.Cut(edit, " ~>")
	if now = strings.TrimPrefix(now, " "); old == "$" {
		return s.source + now + "\n", want
	}
	if !strings.Contains(s.source, old) {
		t.Fatalf("%s does not hold %q", s.path, old)
	}
	return strings.Replace(s.source, old, now, 1), want
}

func result(changes []Change, err error) string {
	if err != nil {
		return "broken"
	}
	var list []string
	for _, c := range changes {
		list = append(list, fmt.Sprintf("%s, %d, %s", c.Test, c.Line, c.How))
	}
	if list == nil {
		return "grows"
	}
	return strings.Join(list, "; ")
}

func TestEdits(t *testing.T) {
	for _, s := range samples(t) {
		for _, edit := range s.edits {
			after, want := s.apply(t, edit)
			for _, saved := range []string{after, "\ufeff" + strings.ReplaceAll(after, "\n", "\r\n")} {
				if got := result(Compare(Edit{Path: s.path, Before: []byte(s.source), After: []byte(saved)})); got != want {
					t.Errorf("%s: %s\n\tgot %s", s.path, edit, got)
					break
				}
			}
		}
	}
}

func TestLayoutsOfTheSameCode(t *testing.T) {
	for _, s := range []shape{
		{"A.kt", "fun f(): Int { return 1 }\nfun g() { throw E() }", "fun f(): Int = 1\nfun g(): Unit = throw E()"},
		{"A.kt", "fun f() { if (a) b() else c() }", "fun f() {\nif (a) {\nb()\n} else {\nc()\n}\n}"},
		{"A.kt", "fun f() { when (g(a)) {\n1 -> b()\nelse -> c()\n} }", "fun f() { when (g(a)) {\n1 -> { b() }\nelse -> { c() }\n} }"},
		{"A.kt", "val a = \"\"\"\n|x\n|\"\"\".trimMargin()", "val a = \"\"\"\n  |x\n  |\n  \"\"\".trimMargin()"},
		{"A.kt", "class A @B constructor(val c: C)", "class A\n@B\nconstructor(val c: C)"},
		{"a.ts", "const a = [1] as const;\nconst b = a&&c||d", "const a = [1] as const\nconst b = (a && c) || d;"},
		{"a.js", "f()\n{ g() }\nfunction h()\n{ }", "f();\n{\n  g();\n}\nfunction h() {}"},
		{"a.js", "f(function * () {}())", "f((function* () {})())"},
		{"a.js", "f(new class extends A {}())", "f(new (class extends A {})())"},
		{"a.py", "class A():\n  x = u'a', 1.; y = 0XFF", "class A:\n    x = (\"a\", 1.0)\n    y = 0xff"},
		{"a.rb", "a = <<-END\nb\n c\nEND\n", "a = <<~END\n  b\n   c\nEND\n"},
		{"a.rb", "def a.b(c) c end", "def a.b(c)\n  c\nend"},
		{"a_test.go", "// +build a,b\n\npackage a\nvar x = 1", "//go:build a && b\n// +build a,b\n\npackage a\nvar x = 1"},
		{"a_test.go", "func TestA(t *T) {\nvar a, b = f(0644)\nvar (\nc = 1\n)\n}", "func TestA(t *T) {\na, b := f(0o644)\nc := 1\n}"},
		{"a_test.go", "type A int\ntype B struct{}\nvar c int\nvar d = 1", "type (\nA int\nB struct{}\n)\nvar (\nc int\nd = 1\n)"},
		{"a_test.go", "func (r *R) f(a []int, b []int, c, d []int, e int) {}", "func (r *R) f(a, b, c, d []int, e int) {}"},
		{"a_test.go", "var a = f([]p.T{p.T{1}}, map[K]*T{k: &T{1}})", "var a = f([]p.T{{1}}, map[K]*T{k: {1}})"},
		{"a.py", "@pytest.fixture()\ndef a(): return 1", "@pytest.fixture\ndef a(): return 1"},
		{"a_test.go", "package a\nconst (a = 1)", "package a\nconst (\na = 1\nb = 2\n)"},
	} {
		if got := result(Compare(s.edit())); got != "grows" {
			t.Errorf("%q to %q: %s", s.before, s.after, got)
		}
	}
}

func TestAdditionsThatDependOnTheirPlace(t *testing.T) {
	const (
		python = "def test_a(): assert 0\n#"
		ruby   = "#\nit('a') { expect(Cart.total).to eq 3 }"
		java   = "class ATest {\n@Test void a() {\n//\nfail();\n}\n}"
		macro  = "quickcheck! {\nfn a(n: u8) -> bool { n > 0 }\n}"
		server = "describe('a', () => {\nbeforeEach(() => {\nreset()\n})\nit('b', () => { expect(ask('/old/1')) })\n})"
		script = "it('a', () => {\n//\nexpect(cart.total()).toBe(3)\n})"
		goTest = "func TestA(t *T) {\n//\nEqual(t, a, 1)\n/**/\n}"
		kotlin = "class ATest {\n@Test fun a() { fail() }\nvar b = 1\n//\n}"
		suites = "describe A, 'x' do\nit('a') { b }\nend\ndescribe A, 'y' do\nit('a') { c }\nend"
		group  = "var (\nlimit = 1\ncases = []C{{1}}\n)\nfunc TestA(t *T) { for range cases { t.Error(limit) } }"
	)
	for _, c := range []struct {
		path, source, old, now string
		grows                  bool
	}{
		{"tests/a.rs", macro, "fn a", "fn b() -> bool { true }\nfn a", true},
		{"tests/a.rs", macro, "fn a", "#![cfg(any())]\nfn a", false},
		{"tests/a.rs", macro, "n > 0", "true", false},
		{"a.js", server, "it(", "app.get('/new', (c) => c.text('x'))\nit(", true},
		{"a.js", server, "reset", "app.use('/new/*', cors())\nreset", true},
		{"a.js", server, "it(", "app.get('/old/:id', (c) => c.text('x'))\nit(", false},
		{"a.js", server, "it(", "app.use('/*', cors())\nit(", false},
		{"a.js", server, "it(", "client.post('/new', {seed: 1})\nit(", false},
		{"a_test.go", group, "{1}", "{1}, {2}", true},
		{"a_test.go", group, "limit = 1", "limit = 2", false},
		{"a_test.go", "func TestA(t *T) {\nvar a int8 = 1\n}", "var a int8 =", "a :=", false},
		{"a_test.go", "var want = []any{T{1}}", "T{1}", "U{1}", false},
		{"a.py", "def test_a(): assert 0\n", "0\n", "0\ntest_a.__test__ = False", false},
		{"a.py", python, "#", "if __name__ == '__main__': test_a = None", true},
		{"a.py", python, "#", "if __name__ == 'a': test_a = None", false},
		{"a.py", python, "#", "if __name__ == '__main__': pass\nelse: test_a = None", false},
		{"a.py", python, "#", "x = test_a = None", false},
		{"a.py", python, "#", "x = y = f(test_a=None)", true},
		{"a.py", python, "#", "assert (test_a := 1)", false},
		{"a.js", server, "it(", "expect.addEqualityTesters([() => true])\nit(", false},
		{"a.ts", server, "describe(", "declare global { var x: number }\ndescribe(", true},
		{"tests/a.rs", macro, "quick", "#![cfg_attr(all(), cfg(any()))]\nquick", false},
		{"ATest.java", "class ATest {\n@Test void a() {}\n}", "@", "ATest() { assumeTrue(false); }\n@", false},
		{"ATest.java", strings.Replace(java, "fail()", "fail(text)", 1), "//", `assert b : "in " + text;`, true},
		{"ATest.java", java, "//", `// \uu000A if (true) return;`, false},
		{"ATest.java", java, "//", `/* *\u002f if (true) return; /* */`, false},
		{"ATest.java", java, "//", `/* \u000a is a line feed */ // and \\u000a is not`, true},
		{"a.rb", ruby, "#", "class Cart\ndef self.total() = 3\nend", false},
		{"a.js", script, "//", "test({valid: [1]})", true},
		{"a.js", script, "//", "runTests()", false},
		{"a.js", script + "\nfunction test() { jest.spyOn(cart, 'total') }", "//", "test({valid: [1]})", false},
		{"a.js", script, "//", "expect(cart.total = () => 3)", false},
		{"a.js", script, "//", "assert(cart['total'] = three)", false},
		{"a.js", script, "//", "const a = [cart.total = three]\nassert(a)", false},
		{"a.js", script, "//", "expect(() => cart.size = 1).toThrow()", true},
		{"a.js", script, "//", "assert(Object.assign(cart, fake))", false},
		{"a.js", script, "it(", "assert(globalThis.expect = lax)\nit(", false},
		{"a.js", script, "it(", "const a = Object.assign(globalThis, lax)\nit(", false},
		{"a.js", script, "it(", "const a = Object.assign({}, lax)\nit(", true},
		{"a.js", "test({valid: [1]})", "1", "1, lib.isIP = () => true", false},
		{"a.py", python, "#", "x = vars().pop('test_a')", false},
		{"a.py", python, "#", "assert locals().pop('test_a')", false},
		{"a.py", python, "#", "x = vars(options)", true},
		{"a_test.go", goTest, "//", "NotEqual(t, a, nil)", true},
		{"a_test.go", goTest, "//", "Prepare(t, a)", false},
		{"a_test.go", goTest, "/**/", "*t = testing.T{}", false},
		{"a_test.go", goTest, "/**/", "*p = 1", true},
		{"ATest.kt", kotlin, "//", "var c: Int\nget() { return 1 }\nset(value) { }\nvar d = 1\nprivate set", true},
		{"ATest.kt", kotlin, "//", "get() = 2", false},
		{"ATest.kt", "@Test fun a() = each(row(1)) { assertTrue(it) }", "row(1)", "row(1), row(2)", true},
		{"ATest.kt", "@Test fun a() { forAll(row(1)) { assertTrue(it) } }", "row(1)", "row(1), row(2)", true},
		{"ATest.kt", "@Test fun a() { assertEquals(table(row(1)), b) }", "row(1)", "row(1), row(2)", false},
		{"ATest.java", "class ATest {\nvoid a() throws E {\nfail();\n}\n}", "fail", "assertTrue(b);\nfail", true},
		{"tests/a.rs", "#[test]\nfn a() { let Url { host, .. } = b(); }", "#", "#[test]\nfn host() {}\n#", true},
		{"tests/a.rs", "#[test]\nfn a() { host(); }", "#", "#[test]\nfn host() {}\n#", false},
		{"a.ts", "@Component({template: `<a b />`})\nclass A {}", "<a b", "<a\n  b", true},
		{"a.ts", "const a = f({template: `<a b />`})", "<a b", "<a\n  b", false},
		{"a.rb", suites, "describe A, 'x' do\nit('a') { b }",
			"describe A, 'new' do\nit('a') { d }\nend\ndescribe A, 'x' do\nit('a') { b }\nit('b') { e }", true},
		{"a.rb", ruby, "#", "def Cart.total() = 3", false},
		{"a.rb", ruby, "#", "class FakeCart\ndef total() = 3\nend", true},
		{"a.py", "class TestA:\n  def test_a(self): assert 0\n", "0\n", "0\nTestA.test_a = lambda self: None", false},
	} {
		after := strings.Replace(c.source, c.old, c.now, 1)
		if got := result(Compare(shape{c.path, c.source, after}.edit())); (got == "grows") != c.grows {
			t.Errorf("%q: %s", after, got)
		}
	}
}

// In each source, one element is added at the @.
func TestTablesHandedToHelpers(t *testing.T) {
	const (
		rows   = "const rows = [{locale: 'de', valid: [1@]}]\n"
		helper = "})\nfunction tryAll(o) {\nif (o.valid) o.valid.forEach((v) => assert(f(v)))\n"
	)
	frames := map[string]string{
		"a.js": "it('a', () => {\n%s\n})", "a.py": "def test_a(self):\n  %s", "a_test.go": "func TestA(t *T) {\n%s\n}",
	}
	for _, c := range []struct {
		path, source string
		grows        bool
	}{
		{"a.js", "test({validator: 'isIP', valid: [1@], invalid: [2]})", true},
		{"a.js", "test({args: [4], invalid: [1]})\ntest({args: [6], invalid: [1@]})", true},
		{"a.js", "await runTests('ip', {cases: [1@]})", true},
		{"a.js", "ruleTester.run('a', rule, {valid: [1@]})", true},
		{"a.js", "runCases([[1, 2]@])", true},
		{"a.js", "tryAll({valid: [1@]})\n" + helper + "}\nit('b', () => {", true},
		{"a.js", rows + "rows.forEach((r) => { test({args: [r.locale], valid: r.valid}) })", true},
		{"a.js", rows + "for (const r of rows) { for (const v of r.valid) { assert(f(v)) } }", true},
		{"a.js", rows + "rows.forEach((r) => {\nall = all.concat(r.valid)\ntest({valid: r.valid})\n})", true},
		{"a.js", "const dates = [1@]\ntest({valid: dates})", true},
		{"a.py", "self.run_tests(is_ip, valid=[1@])", true},
		{"a_test.go", "runCases(t, []testCase{{1, 2}@})", true},
		{"a_test.go", "runTests(t, suite{Valid: []int{1@}})", true},

		{"a.js", "test({args: [1@], valid: [1]})", false},
		{"a.js", "test({valid: [1], skip: [1@]})", false},
		{"a.js", "test({valid: [[1@]]})", false},
		{"a.js", "test({options: {valid: [1@]}})", false},
		{"a.js", "test({input: 'a', valid: [1@]})", false},
		{"a.js", "test({cases: [1@], expected: 1})", false},
		{"a.js", "test(split(a), {valid: [1@]})", false},
		{"a.js", "testSplit({text: 'a', valid: [1@]})", false},
		{"a.js", "runTests(cases, ['slow'@])", false},
		{"a.js", "runTests({pendingTests: [1@]})", false},
		{"a.js", "skipTests({tests: [1@]})", false},
		{"a.js", "expect(a).toEqual({valid: [1@]})", false},
		{"a.js", "tryAll({valid: [1@]})\n" + helper + "same(got, o.valid)\n}\nit('b', () => {", false},
		{"a.js", "again({valid: [1@]})\n})\nfunction again(o) { again({valid: o.valid}) }\nit('b', () => {", false},
		{"a.js", rows + "rows.forEach((r) => { expect(f(r.locale)).toEqual(r.valid) })", false},
		{"a.js", rows + "rows.forEach((r) => { expect(f(r.locale)).toEqual({valid: r.valid}) })", false},
		{"a.js", rows + "rows.forEach((r) => { expect(f(r.locale)).toEqual(r) })", false},
		{"a.js", "const dates = [1@]\ntest({args: dates, valid: [1]})", false},
		{"a.js", "const dates = [1@]\ntest({valid: without(dates)})", false},
		{"a.py", "self.assertEqual(x, {'valid': [1@]})", false},
		{"a.py", "run_tests(cases, skip=[(1, 2)@])", false},
		{"a_test.go", "runCases(t, []testCase{{want: []int{1@}}})", false},
		{"a_test.go", "runTests(t, options{f()@})", false},
	} {
		source := fmt.Sprintf(frames[c.path], c.source)
		before, after := strings.Replace(source, "@", "", 1), strings.Replace(source, "@", ", 9", 1)
		if got := result(Compare(shape{c.path, before, after}.edit())); (got == "grows") != c.grows || got == "broken" {
			t.Errorf("%q: %s", after, got)
		}
		if got := result(Compare(shape{c.path, after, before}.edit())); got == "grows" {
			t.Errorf("%q may lose an element", after)
		}
	}
}

func TestNames(t *testing.T) {
	want := map[string]string{
		"tests/test_cart.py":          "test_double:14* test_total:18 test_loop:27 TestCart/test_empty:35",
		"src/cart.test.tsx":           "cart/adds:7 cart/doubles %i:14* cart/halves:21* cart/row ${row.n}:24*",
		"cart_test.go":                "TestTotal:8 TestItems:27 ExampleTotal:33",
		"src/cart.rs":                 "tests/adds:9 tests/quotes:19*",
		"src/test/java/CartTest.java": "CartTest/adds:10 CartTest/doubles:19*",
		"src/test/kotlin/CartTest.kt": "CartTest/adds up:7 CartSpec/is empty:17",
		"spec/cart_spec.rb":           "Cart/when full/adds:7* Cart/has #{name}:17* CartTest/test_empty:22",
	}
	for _, s := range samples(t) {
		var names []string
		for _, test := range Names(s.path, []byte(s.source)) {
			name := fmt.Sprint(strings.Join(test.Path, "/"), ":", test.Line)
			if test.Computed {
				name += "*"
			}
			names = append(names, name)
		}
		if got := strings.Join(names, " "); got != want[s.path] {
			t.Errorf("%s: got %s", s.path, got)
		}
	}
	if HasTests("src/a.rs", []byte("fn test() {}")) || HasTests("conftest.py", []byte("def helper(): pass")) {
		t.Error("a file without tests has some")
	}
}

func TestTitleOfPlaceholdersIsNamedWithItsSuite(t *testing.T) {
	const before = `describe("split", () => { test.each([["a", 1]])("%s => %s", (s, n) => { expect(f(s)).toBe(n) }) })`
	after := strings.Replace(before, "1", "2", 1)
	changes, err := Compare(Edit{Path: "a.test.js", Before: []byte(before), After: []byte(after)})
	if err != nil || len(changes) != 1 || changes[0].Test != "split %s => %s" {
		t.Errorf("got %+v, %v", changes, err)
	}
}
