package plancore

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func planOf(scopes ...[]string) *Plan {
	p := &Plan{Header: Header{Repo: ".", Base: DefaultBase, Gate: Gate{Test: "npm test"}}}
	for i, scope := range scopes {
		p.Tickets = append(p.Tickets, Ticket{ID: fmt.Sprint("T", i), Title: "t", Body: "b", Scope: scope, Tier: Mid, PoolHint: AnyPool})
	}
	return p
}

func (p *Plan) link(from, to int) {
	p.Tickets[from].Edges = append(p.Tickets[from].Edges, Edge{To: p.Tickets[to].ID})
}

func TestOverlapPairs(t *testing.T) {
	tree := Tree{IsDir: func(name string) bool { return name == "lib" }}
	for _, c := range []struct {
		a, b string
		want bool
	}{
		{"src/*.js", "src/*.css", false},
		{"src/a.js", "src/a.json", false},
		{"src/foo", "src/foobar/**", false},
		{"src/*.js", "src/lib/x.js", false},
		{"pkg/*/a/**", "pkg/*/b/**", false},
		{"Dockerfile", "Dockerfile.dev", false},
		{"Dockerfile", "**/*.js", false},
		{"src/A.js", "src/a.js", false},
		{"**/*.js", "src/a.js", true},
		{"*.md", "README.md", true},
		{"**/*.ts", "**/*.test.ts", true},
		{"*/index.js", "src/**", true},
		{"lib", "**/*.js", true},
		{"src", "src/a.js", true},
		{"{src/a,test/b}.js", "test/*", true},
		{"app/[id]/page.tsx", "app/*/page.tsx", true},
		{"caf\u00e9.js", "cafe\u0301.js", true},
	} {
		if got, _ := planOf([]string{c.a}, []string{c.b}).FirstOverlaps(tree); (len(got) == 1) != c.want {
			t.Errorf("%s and %s: got %v, want overlap %v", c.a, c.b, got, c.want)
		}
	}
}

func drawPattern(t *rapid.T) string {
	piece := rapid.SampledFrom([]string{"a", "b", "A", "ab", ".c", "/", "/", "*", "?", "**", "**/", "{a,b/a}", "{,b}", "[*]", "[a]"})
	return rapid.Map(rapid.SliceOfN(piece, 1, 5), func(pieces []string) string { return strings.Join(pieces, "") }).
		Filter(func(text string) bool { return checkPathspec(text) == nil }).Draw(t, "pattern")
}

// drawEdges adds edges along a random order, and returns who reaches whom.
func drawEdges(t *rapid.T, p *Plan) []map[int]bool {
	n := len(p.Tickets)
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	order = rapid.Permutation(order).Draw(t, "order")
	for range rapid.IntRange(0, 2*n).Draw(t, "edges") {
		if i, j := rapid.IntRange(0, n-1).Draw(t, "i"), rapid.IntRange(0, n-1).Draw(t, "j"); i != j {
			p.link(order[min(i, j)], order[max(i, j)])
		}
	}
	graph, reaches := p.Graph(), make([]map[int]bool, n)
	for i := range reaches {
		reaches[i] = graph.Successors(i)
	}
	return reaches
}

// The index must find exactly the pairs that comparing all of them finds, and
// the matcher must accept each witness.
func TestOverlapsEqualEveryPairCompared(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		scopes := make([][]string, rapid.IntRange(2, 20).Draw(t, "tickets"))
		for i := range scopes {
			scopes[i] = []string{drawPattern(t), drawPattern(t)}
		}
		p := planOf(scopes...)
		reaches := drawEdges(t, p)
		tree := Tree{Fold: rapid.Bool().Draw(t, "fold"), IsDir: func(name string) bool { return strings.EqualFold(name, "b") }}

		var want, got [][2]int
		for i := range scopes {
			for j := i + 1; j < len(scopes); j++ {
				if !reaches[i][j] && !reaches[j][i] && anyOverlap(scopes[i], scopes[j], tree) {
					want = append(want, [2]int{i, j})
				}
			}
		}
		overlaps, _ := p.FirstOverlaps(tree)
		for _, o := range overlaps {
			got = append(got, [2]int{o.a, o.b})
			if !parsed(o.Scopes[0]).Match(o.Path, tree.Fold) || !parsed(o.Scopes[1]).Match(o.Path, tree.Fold) {
				t.Fatalf("%q does not match both of %q", o.Path, o.Scopes)
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func parsed(text string) pattern.Pattern { return pattern.Pattern(pattern.Normalize(text)) }

func anyOverlap(as, bs []string, tree Tree) bool {
	for _, a := range as {
		for _, b := range bs {
			if _, ok := pattern.Overlap(parsed(a), parsed(b), pattern.Options(tree)); ok {
				return true
			}
		}
	}
	return false
}

// If the matcher accepts one file for two scopes, the gate must report them.
func TestOverlapsMissNoFile(t *testing.T) {
	names := []string{"a", "b", "ab", "a.c", "ba.c", "*"}
	files := slices.Clone(names)
	for _, dir := range []string{"a/", "b/", "ab/", "a/b/", "b/a/"} {
		for _, name := range names {
			files = append(files, dir+name)
		}
	}
	testenv.Property(t, func(t *rapid.T) {
		scopes := make([][]string, 8)
		for i := range scopes {
			scopes[i] = []string{drawPattern(t)}
		}
		for _, file := range files {
			var matching [][]string
			for _, scope := range scopes {
				if parsed(scope[0]).Match(file, false) {
					matching = append(matching, scope)
				}
			}
			tree := Tree{IsDir: func(name string) bool { return strings.HasPrefix(file, name+"/") }}
			if got, _ := planOf(matching...).FirstOverlaps(tree); len(got) != len(matching)*(len(matching)-1)/2 {
				t.Fatalf("%q matches all of %q, but the overlaps are %v", file, matching, got)
			}
		}
	})
}

func TestReachAcrossBlocks(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		p := planOf(make([][]string, rapid.IntRange(60, 140).Draw(t, "tickets"))...)
		reaches := drawEdges(t, p)
		r := newReach(p.Graph())
		for i := range reaches {
			for j := range i {
				if want := !reaches[i][j] && !reaches[j][i]; r.parallel(r.place[i], r.place[j]) != want {
					t.Fatalf("parallel(%d, %d) is not %v", i, j, want)
				}
			}
		}
	})
}

// The index is judged by the pairs that it leaves to compare, not by the clock.
func TestIndexLeavesNoPairsOfDisjointScopes(t *testing.T) {
	for _, format := range []string{
		"src/m%d/**", "src/f%d.js", "src/f%d_*.js", "src/*_%d.js", "**/f%d.js", "**/f%d.*", "**/m%d/*.js",
		"pkg/*/m%d/**", "{src/a%[1]d,test/b%[1]d}.js", "src/**/*.e%d",
	} {
		scopes := make([][]string, 2000)
		for i := range scopes {
			scopes[i] = []string{fmt.Sprintf(format, i)}
		}
		p := planOf(scopes...)
		r, entries := newReach(p.Graph()), p.entries(func(t *Ticket) []string { return t.Scope })
		pairs := 0
		join{r, func(as, bs []*shape) bool { pairs += len(as) * len(bs); return true }}.within(r.shapes(entries, false, Tree{}.folders(entries)), 0)
		if pairs > len(scopes) {
			t.Errorf("%s: %d pairs are left", format, pairs)
		}
	}
}

func TestLongChainWithOneScope(t *testing.T) {
	p := planOf(slices.Repeat([][]string{{"src/**"}}, 50_000)...)
	for i := range len(p.Tickets) - 2 {
		p.link(i, i+1)
	}
	overlaps, more := p.FirstOverlaps(Tree{})
	if len(overlaps) != MaxOverlaps || !more || overlaps[0].B != "T49999" {
		t.Errorf("the unlinked ticket gave %d overlaps, more = %v", len(overlaps), more)
	}
	p.link(49_998, 49_999)
	if overlaps, _ := p.FirstOverlaps(Tree{}); len(overlaps) != 0 {
		t.Errorf("a chain has %d overlaps", len(overlaps))
	}
}

func TestFrozenScopes(t *testing.T) {
	const beside, before, after, own = "beside", "before", "after", "own"
	for _, c := range []struct {
		scope, rail, holder string
		want                bool
	}{
		{"test/a.js", "test/**", beside, true},
		{"test/a.js", "test", beside, true},
		{"test/a.js", "test/a.js", own, true},
		{"test/**", "test/**", beside, true},
		{"test", "test/**", beside, true},
		{"test/unit/*.js", "**/*.js", beside, true},
		{"{a,b}.js", "*.js", beside, true},
		{"{a,b}.js", "a.js", beside, false},
		{"test/a.js", "test/**", before, false},
		{"test/a.js", "test/**", after, false},
		{"src/**", "src/**/*.test.js", own, false},
		{"src/**", "src/*", beside, false},
		{"src/**/a.js", "src/*/**/a.js", beside, false},
		{"src/*.js", "src/?.js", beside, false},
	} {
		p := planOf([]string{c.scope}, []string{"other"})
		p.Tickets[1].Rails = []string{c.rail}
		switch c.holder {
		case before:
			p.link(1, 0)
		case after:
			p.link(0, 1)
		case own:
			p.Tickets[0].Rails, p.Tickets[1].Rails = p.Tickets[1].Rails, nil
		}
		got := p.FrozenScopes(Tree{IsDir: func(name string) bool { return name == "test" }}, nil)
		if (len(got) == 1) != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
