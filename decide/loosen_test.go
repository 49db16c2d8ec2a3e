package decide

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
	"github.com/gatehouse/gatehouse/ticket"
)

// allPaths has every path of up to three segments that the drawn patterns can tell apart.
func allPaths() []string {
	names := []string{"a", "b", "a.b", "c.b"}
	paths := slices.Clone(names)
	for i := 0; strings.Count(paths[i], "/") < 2; i++ {
		for _, name := range names {
			paths = append(paths, paths[i]+"/"+name)
		}
	}
	return paths
}

func drawPatterns(t *rapid.T) []string {
	segments := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "a.b", "*", "**", "*.b", "?", "{a,b}"}), 1, 3)
	one := rapid.Map(segments, func(s []string) string { return strings.Join(s, "/") })
	return rapid.SliceOfN(one, 0, 2).Draw(t, "patterns")
}

func TestWhatDoesNotLoosenFreesNothing(t *testing.T) {
	paths := allPaths()
	tree := Tree{IsDir: func(string) bool { return true }}
	testenv.Property(t, func(t *rapid.T) {
		before := []ticket.Ticket{
			{ID: "A", Scope: drawPatterns(t), Rails: drawPatterns(t)},
			{ID: "B", Scope: drawPatterns(t), Edges: []ticket.Edge{{To: "C"}}},
			{ID: "C", Rails: drawPatterns(t)},
		}
		for range 20 {
			after := slices.Clone(before)
			switch changed := &after[rapid.IntRange(0, 2).Draw(t, "ticket")]; rapid.IntRange(0, 3).Draw(t, "field") {
			case 0:
				changed.Rails = drawPatterns(t)
			case 1:
				changed.Scope = drawPatterns(t)
			case 2:
				after[0].Edges = []ticket.Edge{{To: "B"}}
			case 3:
				changed.Completed = !changed.Completed
			}
			was, is := NewRules(before, Standing{}, false), NewRules(after, Standing{}, false)
			freed := slices.IndexFunc(paths, func(path string) bool { return was.On(path) != nil && is.On(path) == nil })
			if freed >= 0 && Loosenings(before, after, tree) == nil {
				t.Fatalf("%+v to %+v frees %s, and is no loosening", before, after, paths[freed])
			}
			before = after
		}
	})
}

func TestAStandingRuleIsNarrowedIfAPathIsFreed(t *testing.T) {
	paths := allPaths()
	testenv.Property(t, func(t *rapid.T) {
		before := Standing{Frozen: drawPatterns(t)}
		for range 10 {
			after := Standing{Frozen: drawPatterns(t)}
			was, is := NewRules(nil, before, false), NewRules(nil, after, false)
			frees := slices.ContainsFunc(paths, func(path string) bool { return was.On(path) != nil && is.On(path) == nil })
			if frees && Narrowed(before, after, Tree{}) == nil {
				t.Fatalf("%q to %q frees a path", before.Frozen, after.Frozen)
			}
		}
	})
}
