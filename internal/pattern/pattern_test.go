package pattern

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func must(t rapid.TB, text string) Pattern {
	t.Helper()
	p, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestMatch(t *testing.T) {
	for _, c := range []struct{ pattern, matches, misses string }{
		{"tests/**", "tests/a|tests/x/y.py|tests/.hidden", "tests|tests2/a|src/tests/a"},
		{"tests/", "tests/a|tests/x/y", "tests"},
		{"tests", "tests|tests/a/b", "tests2|a/tests"},
		{`.\tests\*.py`, "tests/a.py", "tests/x/a.py"},
		{" ./a//b/./c ", "a/b/c", "a/c"},
		{"**/*.test.js", "a.test.js|x/y/a.test.js", "a.test.jsx"},
		{"a/**/b", "a/b|a/x/y/b", "ab|a/xb"},
		{"src/*", "src/a", "src/a/b"},
		{"caf?.go", "café.go|cafe\u0301.go", "caf/.go"},
		{"cafe\u0301/**", "café/a", "cafe/a"},
		{"{src,lib/}", "src|src/a|lib/a", "lib|x"},
		{"a.{js,{ts,tsx}}", "a.js|a.tsx", "a.t"},
		{"{**/,}x", "x|a/x", "ax"},
		{"app/[id]/page.tsx", "app/[id]/page.tsx", "app/i/page.tsx"},
		{"app/[[...slug]]/*.tsx", "app/[[...slug]]/p.tsx", "app/s/p.tsx"},
		{"{{name}}/*.py", "{{name}}/a.py", "name/a.py"},
		{"a,b}", "a,b}", "a"},
		{"a[*][?][{]x,y}", "a*?{x,y}", "ab?{x,y}"},
		{"user list/日本語.json", "user list/日本語.json", "user"},
	} {
		p := must(t, c.pattern)
		for path := range strings.SplitSeq(c.matches, "|") {
			if !p.Match(path, false) {
				t.Errorf("%q misses %q", c.pattern, path)
			}
		}
		for path := range strings.SplitSeq(c.misses, "|") {
			if p.Match(path, false) {
				t.Errorf("%q matches %q", c.pattern, path)
			}
		}
	}
}

func TestLetterCaseMattersUnlessFolded(t *testing.T) {
	p := must(t, "Src/É*.js")
	if p.Match("src/éA.JS", false) || !p.Match("src/éA.JS", true) {
		t.Error("wrong answer on letter case")
	}
}

func TestBadPatternsAreErrors(t *testing.T) {
	for text, want := range map[string]string{
		"": "empty", "  ": "empty", "{a,}": "empty", "/etc/x": "relative", `C:\x`: "relative", "{a,/b}": "relative",
		"../x": `".."`, "a/../b": `".."`, "{a,b": "never closed", "!tests/**": "negation", "a\x00": "NUL", "caf\xe9": "UTF-8",
		strings.Repeat("*a", 9): "limit of 8", strings.Repeat("{a,b}", 40): "limit of 256", strings.Repeat("a", 5000): "limit of 4096",
		"*" + strings.Repeat("?", 256): "limit of 256 characters", strings.Repeat("{a,b}", 8) + strings.Repeat("a", 200): "limit of 32768",
	} {
		if _, err := Parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Parse(%.20q) = %v, want %q", text, err, want)
		}
	}
}

func TestNamesThatAreNotUTF8(t *testing.T) {
	const path = "tests/caf\xe9.js"
	for _, text := range []string{"tests", "tests/*.js", "**/caf?.js", "**/*/*a*.*", Escape(path)} {
		if !must(t, text).Match(path, false) || !must(t, text).Match(path, true) {
			t.Errorf("%q misses it", text)
		}
	}
}

func TestOverlap(t *testing.T) {
	options := Options{IsDir: func(name string) bool { return name == "lib" }}
	for _, c := range []struct{ a, b, path string }{
		{"**/*.js", "src/a.js", "src/a.js"},
		{"*/index.js", "src/**", "src/index.js"},
		{"src", "src/*.go", "src/.go"},
		{"lib", "**/x.go", "lib/x.go"},
		{"src/*.js", "src/*.css", ""},
		{"src/a.js", "src/a.json", ""},
		{"src/foo", "src/foobar/**", ""},
		{"pkg/*/a/**", "pkg/*/b/**", ""},
		{"Dockerfile", "**/*.go", ""},
		{"a/?/b", "a/.*/b", ""},
	} {
		if path, _ := Overlap(must(t, c.a), must(t, c.b), options); path != c.path {
			t.Errorf("Overlap(%q, %q) = %q, want %q", c.a, c.b, path, c.path)
		}
	}
}

func patterns() *rapid.Generator[Pattern] {
	piece := rapid.SampledFrom([]string{"a", "b", "B", ".", "/", "/", "*", "**", "**/", "?", "{a,b/}", "{,a}", "[", "[*]", "é"})
	return rapid.Custom(func(t *rapid.T) Pattern {
		p, _ := Parse(strings.Join(rapid.SliceOfN(piece, 1, 5).Draw(t, "pieces"), ""))
		return p
	}).Filter(func(p Pattern) bool { return p != "" })
}

// shortPaths is every path of up to three segments over a small set of names.
var shortPaths = func() []string {
	names := []string{"a", "b", "B", "ab", ".a", "a.", "*", "é"}
	paths := append([]string{}, names...)
	for _, dir := range paths {
		for _, name := range names {
			paths = append(paths, dir+"/"+name)
			for _, last := range names[:4] {
				paths = append(paths, dir+"/"+name+"/"+last)
			}
		}
	}
	return paths
}()

func TestOverlapAgreesWithTheMatcher(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		a, b, fold := patterns().Draw(t, "a"), patterns().Draw(t, "b"), rapid.Bool().Draw(t, "fold")
		path, ok := Overlap(a, b, Options{Fold: fold, IsDir: func(string) bool { return true }})
		if ok && (!a.Match(path, fold) || !b.Match(path, fold)) {
			t.Fatalf("%q does not match both", path)
		}
		for _, path := range shortPaths {
			if !ok && a.Match(path, fold) && b.Match(path, fold) {
				t.Fatalf("no overlap found, but %q matches both", path)
			}
		}
	})
}

func TestShortcutsNeverRuleOutAMatch(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		p := patterns().Draw(t, "p")
		for _, path := range shortPaths {
			dir, _, beneath := strings.Cut(path, "/")
			if p.Match(path, false) && beneath && !p.Reaches(dir, false) {
				t.Fatalf("%q matches, although its folder is not reached", path)
			}
		}
	})
}

func TestAnEscapedPathMatchesItself(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		name := rapid.StringOfN(rapid.RuneFrom([]rune(`ab *?{},[]!\:é`)), 1, 6, -1)
		path := strings.Join(rapid.SliceOfN(name, 1, 3).Draw(t, "names"), "/")
		if p := must(t, Escape(path)); !p.Match(path, false) {
			t.Fatalf("%q misses it", p)
		}
	})
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"tests/**", "{a,b}/[*].?", `.\x/`, "a/**/{**/,}b", "é{"} {
		f.Add(seed, "tests/a")
	}
	f.Fuzz(func(t *testing.T, text, path string) {
		p, err := Parse(text)
		if err != nil || len(path) > 60 {
			return
		}
		if isPlain(text) && (Normalize(text) != text || p.check() != nil) {
			t.Fatalf("%q is not plain", text)
		}
		p.Match(path, true)
		if example, ok := Overlap(p, p, Options{}); ok && len(example) < 60 && Key(example, false) == example && !p.Match(example, false) {
			t.Fatalf("%q misses its own example %q", p, example)
		}
	})
}
