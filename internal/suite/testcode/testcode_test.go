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
		{"a.rb", "def a.b(c) c end", "def a.b(c)\n  c\nend"},
		{"a_test.go", "// +build a,b\n\npackage a\nvar x = 1", "//go:build a && b\n// +build a,b\n\npackage a\nvar x = 1"},
		{"a_test.go", "package a\nconst (a = 1)", "package a\nconst (\na = 1\nb = 2\n)"},
	} {
		if got := result(Compare(s.edit())); got != "grows" {
			t.Errorf("%q to %q: %s", s.before, s.after, got)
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
