package pattern

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestTheAutomatonAgreesWithTheGlobLibrary(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		for _, m := range patterns().Draw(t, "p").matchers() {
			for _, path := range shortPaths {
				if m.stars > 0 && m.tokens.match(path) != m.matchGlob(path) {
					t.Fatalf("they differ on %q", path)
				}
			}
		}
	})
}

// A backtracking matcher needs hours for some of these, so the test would not end.
func TestPatternsAtTheLimitsMatchQuickly(t *testing.T) {
	r := strings.Repeat
	for _, text := range []string{
		r("*a", 7) + "b*",
		r("**/a/", 7) + "b/**",
		r("**a*a", 3) + "b**",
		r("*{a,?}", 7) + "{b,b?}*",
		"*" + r("{a,?}", 8) + "*a*b",
		"**/" + r("{a,?}", 8) + "**/*b",
		r("{a,?}", 8) + r("**"+r("?", 14), 7) + "b**",
		"**" + r("a/", 120) + "b**",
	} {
		t.Run(text[:14], func(t *testing.T) {
			p := must(t, text)
			for _, path := range []string{r("a", globPath), r("a/", globPath/2-1) + "a", r("a", 255), r("a/", 500) + "a"} {
				if p.Match(path, false) {
					t.Errorf("it matches %.20s", path)
				}
			}
		})
	}
	if !must(t, r("**/a/", 7)+"b/**").Match(r("a/", 500)+"b/c", false) {
		t.Error("a long path is missed")
	}
}
