package testcode

import (
	"fmt"
	"runtime"
	"strings"
	"testing"
)

func repeat(count int, format string) string {
	var text strings.Builder
	for n := range count {
		fmt.Fprintf(&text, format, n)
	}
	return text.String()
}

// A shape is a kind of large edit.
type shape struct{ path, before, after string }

func shapes(n int) map[string]shape {
	const python, script = "def test_%d():\n    x = f(%[1]d)\n    assert x == 'a'\n", "it('%d', () => { expect(f(%[1]d)).toBe('a') })\n"
	tests, blocks := repeat(n, python), "describe('all', () => {\n"+repeat(n, script)+"})\n"
	rows := "CASES = [" + repeat(n, "(%d, 'a'),\n") + "]\n"
	long := "def test_a():\n" + repeat(n, "    assert f(%d) == 'a'\n")
	inner := "const cases = [" + repeat(n, "{n: %d, valid: [1]},\n") + "]\n" + repeat(n, "test({n: %d, valid: c.valid})\n")
	requoted := func(s string) string { return strings.ReplaceAll(s, "'", `"`) }
	return map[string]shape{
		"one added":        {"test_a.py", tests, tests + "def test_new():\n    assert 1\n"},
		"one added within": {"a.test.js", blocks, strings.Replace(blocks, "it('5'", "it('new', () => {})\nit('5'", 1)},
		"one altered":      {"a.test.js", blocks, strings.Replace(blocks, "f(5)", "f(6)", 1)},
		"many added":       {"test_a.py", tests, tests + strings.ReplaceAll(tests, "test_", "test_new_")},
		"all reformatted":  {"a.test.js", blocks, requoted(blocks)},
		"all renamed":      {"test_a.py", tests, strings.ReplaceAll(tests, "test_", "test_new_")},
		"all altered":      {"test_a.py", tests, strings.ReplaceAll(tests, "'a'", "'b'")},
		"suite renamed":    {"a.test.js", blocks, strings.Replace(blocks, "all", "each", 1)},
		"all replaced":     {"a.test.js", blocks, strings.NewReplacer("it('", "it('new ", "'a'", "'b'").Replace(blocks)},
		"large table":      {"test_a.py", rows, strings.Replace(requoted(rows), "[", "[(0, 0),", 1)},
		"inner tables":     {"a.test.js", inner, strings.ReplaceAll(inner, "[1]", "[1, 2]")},
		"long test":        {"test_a.py", long, strings.ReplaceAll(requoted(long), "    assert", "    y = 1\n    assert y\n    assert")},
	}
}

func (s shape) edit() Edit {
	return Edit{Path: s.path, Before: []byte(s.before), After: []byte(s.after)}
}

func TestMemoryGrowsLinearly(t *testing.T) {
	allocated := func(s shape) uint64 {
		var before, after runtime.MemStats
		runtime.GC()
		runtime.GC() // The second empties the pool of tokens.
		runtime.ReadMemStats(&before)
		if _, err := Compare(s.edit()); err != nil {
			t.Fatal(err)
		}
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	small, large := shapes(100), shapes(800)
	for name := range small {
		if a, b := allocated(small[name]), allocated(large[name]); b > 14*a {
			t.Errorf("%s: 8 times the tests take %d times the memory", name, b/a)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	for _, n := range []int{300, 9600} {
		for name, s := range shapes(n) {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				for e := s.edit(); b.Loop(); {
					_, _ = Compare(e)
				}
			})
		}
	}
}

func TestLimits(t *testing.T) {
	for path, opening := range map[string]string{"a.py": "(", "a.js": "`${", "a.jsx": "<a>", "a.rb": `"#{`, "a.kt": "{"} {
		_, err := Compare(Edit{Path: path, Before: []byte("a\n"), After: []byte("x = " + strings.Repeat(opening, 100_000))})
		if err == nil {
			t.Errorf("%s: endless nesting parses", path)
		}
	}
	large := strings.Repeat("# a comment\n", MaxSize/10)
	got := result(Compare(shape{"test_a.py", large, large + "\n"}.edit()))
	if !strings.Contains(got, "larger than the limit of 8 MiB") {
		t.Errorf("got %s", got)
	}
}

func FuzzCompare(f *testing.F) {
	for _, s := range samples(f) {
		for _, edit := range s.edits {
			after, _ := s.apply(f, edit)
			f.Add(s.path, s.source, after)
		}
	}
	f.Fuzz(func(t *testing.T, path, before, after string) {
		checkSanity(t, shape{path, before, after})
	})
}

// checkSanity checks what holds for any input at all.
func checkSanity(t testing.TB, s shape) {
	for _, e := range []Edit{s.edit(), shape{s.path, s.after, s.before}.edit()} {
		changes, _ := Compare(e)
		for _, c := range changes {
			if c.Line < 1 || c.How == "" {
				t.Fatalf("got %+v", c)
			}
		}
	}
	Names(s.path, []byte(s.after))
	for _, r := range Regions(s.path, s.after) {
		if r.Start >= r.End || r.End > len(s.after) {
			t.Fatalf("got %+v", r)
		}
	}
}
