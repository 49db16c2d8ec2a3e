package plancore

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

const validSweep = `{"repo": ".", "gate": {"test": "npm test"}, "operation": "Tidy {target}, number {i}.", "targetGlob": "src/**/*.mjs"}`

func TestSweepPlan(t *testing.T) {
	tracked := []string{"a.mjs", "src/a.mjs", "src/b.js", "src/lib/b.mjs"}
	for _, c := range []struct{ path, value, want string }{
		{"tier", `null`, "src/a.mjs; src/lib/b.mjs"},
		{"targetGlob", `"src/*.mjs"`, "src/a.mjs"},
		{"targetGlob", `":(glob)./src/lib"`, "src/lib/b.mjs"},
		{"targets", `["./new.js", "docs/", "a*{i}"]`, "new.js; docs/**; a[*][{]i}"},
		{"scopePerTarget", `["{target}", "notes/{i}.{md,txt}"]`, "src/a.mjs notes/1.{md,txt}; src/lib/b.mjs notes/2.{md,txt}"},
		{"targets", `[]`, "sweep has no targets: the list is empty (in sweep.targets)"},
		{"targets", `["a", 2]`, "sweep.targets must be an array of strings, but holds 2"},
		{"targets", `["../a"]`, `invalid scope pathspec '../a': ".." cannot be part of it (in sweep.targets[0])`},
		{"scopePerTarget", `["**"]`, "invalid scope pathspec '**': it matches everything; name the files or folders (in sweep.scopePerTarget[0])"},
		{"tier", `"best"`, "unknown tier 'best': use one of cheap, mid, frontier (in sweep.tier)"},
	} {
		sweep, err := ParseSweep(with(t, validSweep, c.path, c.value))
		if err != nil {
			t.Fatal(err)
		}
		plan, problems := sweep.Plan(tracked, false, Rules{})
		got := problems.Strings()
		for i := 0; plan != nil && i < len(plan.Tickets); i++ {
			got = append(got, strings.Join(plan.Tickets[i].Scope, " "))
		}
		if strings.Join(got, "; ") != c.want {
			t.Errorf("%s = %s: got %q, want %q", c.path, c.value, got, c.want)
		}
	}
}

func TestAnyFileNameIsItsOwnScope(t *testing.T) {
	piece := rapid.SampledFrom([]string{"a", "é", " ", "*", "?", "{", "}", ",", "[", "]", "!", `\`, ":", "\n", `"`, "{i}", "{target}", "x/y", ".z", "1"})
	testenv.Property(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOfN(piece, 1, 4).Draw(t, "name"), "")
		sweep, _ := ParseSweep([]byte(validSweep))
		sweep.TargetGlob = "**"
		plan, problems := sweep.Plan([]string{name}, false, Rules{})
		if problems != nil {
			t.Fatal(problems)
		}
		ticket := plan.Tickets[0]
		if scope := parsed(ticket.Scope[0]); !scope.Match(name, false) || scope.Match(name+"a", false) || !strings.HasPrefix(ticket.Body, "Tidy "+name+", number 1.\n\n") {
			t.Fatalf("%+v", ticket)
		}
	})
}

func FuzzParseSweep(f *testing.F) {
	f.Add([]byte(validSweep))
	f.Add([]byte(strings.Replace(validSweep, `"targetGlob"`, `"targets": ["a/"], "scopePerTarget": ["{target}/{i}"], "x"`, 1)))
	f.Fuzz(func(t *testing.T, text []byte) {
		if sweep, err := ParseSweep(text); err == nil {
			if plan, problems := sweep.Plan([]string{"src/a.mjs"}, true, Rules{}); (plan == nil) == (problems == nil) {
				t.Fatalf("got %v and %v", plan, problems)
			}
		}
	})
}

func TestAListedTargetWithBackslashesIsRefusedAsAPathOnly(t *testing.T) {
	for scope, want := range map[string]int{"{target}": 1, "src/{i}.php": 0} {
		sweep := Sweep{
			Header:    Header{Repo: ".", Base: DefaultBase, Gate: Gate{Test: "npm test"}},
			Operation: "Tidy {target}", Targets: []string{`App\User`}, ScopePerTarget: []string{scope}, Tier: Cheap, PoolHint: AnyPool,
		}
		if problems := sweep.Validate(Rules{}); len(problems) != want {
			t.Errorf("with the scope %s: %v", scope, problems)
		}
	}
}
