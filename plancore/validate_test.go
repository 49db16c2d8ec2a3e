package plancore

import (
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/sjson"
)

const validPlan = `{"repo": ".", "gate": {"test": "npm test"}, "tickets": [
	{"id": "A", "title": "a", "body": "a", "scope": ["a"]}, {"id": "B", "title": "b", "body": "b", "scope": ["b"]}]}`

func with(t *testing.T, document, path, value string) []byte {
	t.Helper()
	edited, err := sjson.SetRaw(document, path, value)
	if err != nil {
		t.Fatal(err)
	}
	return []byte(edited)
}

func mustParse(t *testing.T, text []byte) *Plan {
	t.Helper()
	plan, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

// Each edit makes exactly one problem, or none.
func TestValidate(t *testing.T) {
	for _, c := range []struct{ path, value, want string }{
		{"repo", `null`, "plan.repo is required"},
		{"repo", `7`, "plan.repo must be a string, not 7"},
		{"adlcBin", `"x"`, "plan.adlcBin is prohibited"},
		{"base", `"--force"`, "plan.base must be a branch name"},
		{"base", `"release/1.2"`, ""},
		{"gate", `{}`, "plan.gate must declare at least one of build/test"},
		{"gate", `"npm test"`, "plan.gate must be an object"},
		{"gate.test", `"npm test; rm x"`, "plan.gate.test must match"},
		{"gate.test", `"npm test\n"`, "plan.gate.test must match"},
		{"gate.build", `"npm run "`, "plan.gate.build must match"},
		{"gate.build", `"npm run build:prod"`, ""},
		{"gate.biuld", `"npm run build"`, `did you mean "build"`},
		{"caps", `{"claude": 0}`, "plan.caps.claude must be a positive whole number"},
		{"prosecution", `{"dryPasses": 1.5}`, "plan.prosecution.dryPasses must be"},
		{"concurrencyCap", `null`, ""},
		{"notes", `{"any": "thing"}`, ""},
		{"tickets", `[]`, "plan.tickets is empty"},
		{"tickets", `{}`, "plan.tickets must be an array"},
		{"tickets.0", `[]`, "tickets[0]: ticket is not an object"},
		{"tickets.0.id", `1`, "tickets[0]: missing string id"},
		{"tickets.0.id", `"B"`, "duplicate ticket id: B"},
		{"tickets.0.id", `"b"`, "B: ticket id collides with 'b'"},
		{"tickets.0.id", `"-a"`, "ticket id must match"},
		{"tickets.0.id", `"a..b"`, "cannot be a git branch name"},
		{"tickets.0.id", `"x.LOCK"`, "cannot be a git branch name"},
		{"tickets.0.id", `"y."`, "cannot be a git branch name"},
		{"tickets.0.title", `[]`, "A: missing string title"},
		{"tickets.0.body", `" \n"`, "A: body (the full, self-contained task) is required"},
		{"tickets.0.scope", `"a"`, "A: scope must be an array of strings"},
		{"tickets.0.scope", `[]`, "A: scope must be a non-empty array"},
		{"tickets.0.rails", `[null]`, "A: rails must be an array of strings"},
		{"tickets.0.rails", `["../x"]`, "A: invalid rail pathspec '../x'"},
		{"tickets.0.rail", `["x"]`, `A: unknown key "rail": did you mean "rails"?`},
		{"tickets.0.poolHint", `"claude"`, `did you mean "pool_hint"?`},
		{"tickets.0.depends_on", `["B"]`, `did you mean "edges"?`},
		{"tickets.0.depends_on", `[]`, ""},
		{"tickets.0.dependencies", `["lodash"]`, ""},
		{"tickets.0.blockedBy", `"B"`, `give B {"to": "A"}`},
		{"tickets.0.durationMs", `5`, ""},
		{"tickets.0.fails", `0`, ""},
		{"sources", `["a.md"]`, ""},
		{"case", `"a"`, ""},
		{"gate.lint", `"npm run lint"`, `unknown key "plan.gate.lint" would have no effect`},
		{"gate.tests", `"npm test"`, `"plan.gate.tests"`},
		{"gate.$comment", `"slow"`, ""},
		{"prosecution", `{"model": "opus"}`, `"plan.prosecution.model" would have no effect`},
		{"budget", `5`, `"plan.budget" would have no effect`},
		{"budget", `null`, ""},
		{"max_cost", `5`, `did you mean "maxCost"?`},
		{"timeoutMinutes", `5`, "would have no effect"},
		{"rails", `["test/**"]`, "would have no effect"},
		{"maxCost", `2.5`, ""},
		{"maxCost", `"5"`, "plan.maxCost must be a positive number"},
		{"maxSessions", `0`, "plan.maxSessions must be a positive whole number"},
		{"tickets.0.gate", `{"test": "npm test"}`, `A: unknown key "gate" would have no effect`},
		{"tickets.0.budget", `5`, `A: unknown key "budget" would have no effect`},
		{"tickets.0.maxCost", `5`, `A: unknown key "maxCost" would have no effect`},
		{"tickets.0.testStrategy", `"by hand"`, ""},
		{"tickets.0.delegate", `"kim"`, ""},
		{"tickets.0.tags", `["x"]`, ""},
		{"tickets.0.edges", `{}`, "A: edges must be an array"},
		{"tickets.0.edges", `["B"]`, "A: edge must declare a valid 'to' field"},
		{"tickets.0.edges", `[{"to": "A"}]`, "A: self-dependency edge"},
		{"tickets.0.tier", `"Mid"`, "A: unknown tier 'Mid': did you mean 'mid'?"},
		{"tickets.0.pool_hint", `"llama"`, "A: unknown pool_hint 'llama'"},
		{"tickets.0.duration", `"2"`, "A: duration must be a positive number"},
		{"tickets.0.duration", `1e999`, "A: duration must be a positive number"},
		{"tickets.0._adlcArchive", `{}`, "_adlcArchive is reserved"},
		{"tickets.0", `{"id":"A","title":"a","body":"a","scope":["a"],"scope":["c"]}`, "A: scope is given twice"},
	} {
		got := mustParse(t, with(t, validPlan, c.path, c.value)).Validate(Rules{}).Strings()
		if len(got) != min(len(c.want), 1) || len(got) == 1 && !strings.Contains(got[0], c.want) {
			t.Errorf("%s = %s: got %q, want %q", c.path, c.value, got, c.want)
		}
	}
}

func TestPathspecs(t *testing.T) {
	for _, text := range []string{"app/[id]/page.tsx", "@types/x.d.ts", "c++/x", "my docs/café.md", "src/*.test.*", "{a,b}/?.js", "**/*.js", ".github/", ".gitignore"} {
		if err := checkPathspec(text); err != nil {
			t.Errorf("%q: %v", text, err)
		}
	}
	for _, text := range []string{"", " ", "*", "**", "**/*", "**/", "**/**", "{a,**}", ".", "./a", "a/./b", "a//b", "a/../b", "{..,a}/b", "/a", `\a`, `a\b`, "C:/a", "C:a", ".git/**", "a/.GIT", "{.git,a}/b", "!a", "{a,b"} {
		if checkPathspec(text) == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestBranchNamesAgreeWithGit(t *testing.T) {
	for _, name := range []string{"main", "a/b", "é", "a.b", "a@b", "a..b", "a.", ".a", "a/.b", "a.lock", "a.lock/b", "a//b", "a/", "/a", "a b", "a~", "a@{b", "a[", `a\b`} {
		if want := exec.Command("git", "check-ref-format", "refs/heads/"+name).Run() == nil; isBranchName(name) != want {
			t.Errorf("%q: git says %v", name, want)
		}
	}
}

func TestCyclesAreShownWithoutWhatIsDownstream(t *testing.T) {
	p := planOf(slices.Repeat([][]string{{"a"}}, 6)...)
	for _, edge := range [][2]int{{0, 1}, {1, 2}, {2, 0}, {2, 3}, {4, 5}, {5, 4}} {
		p.link(edge[0], edge[1])
	}
	got := strings.Join(p.Validate(Rules{}).Strings(), "\n")
	if !strings.Contains(got, "DAG: T0 -> T1 -> T2 -> T0") || !strings.Contains(got, "DAG: T4 -> T5 -> T4") || strings.Contains(got, "T3") {
		t.Error(got)
	}
}

func TestProjected(t *testing.T) {
	own := mustParse(t, with(t, validPlan, "tickets.0.completed", "true")).Tickets[0]
	if own.Stored().Completed {
		t.Error("a plan has completed its own ticket")
	}
	for _, c := range []struct {
		field, value string
		want         bool
	}{
		{"tier", `"frontier"`, true}, {"compiledFrom", `"a.md"`, true}, {"completed", "true", true},
		{"id", `"B"`, false}, {"body", `"other"`, false}, {"scope", `["c"]`, false}, {"rails", `["c"]`, false}, {"risk", `"high"`, false},
	} {
		if stored, err := own.Stored().With(c.field, c.value); err != nil || own.Projected(stored) != c.want {
			t.Errorf("%s = %s: Projected is not %v (%v)", c.field, c.value, c.want, err)
		}
	}
}

// A valid plan fits a ticket store, and is the same plan when written and read again.
func FuzzParse(f *testing.F) {
	example, err := os.ReadFile("../examples/plan.json")
	if err != nil {
		f.Fatal(err)
	}
	f.Add(example)
	f.Add([]byte(strings.Replace(validPlan, `"id"`, `"risk": "<high>", "rails": ["a/"], "id"`, 1)))
	f.Fuzz(func(t *testing.T, text []byte) {
		plan, err := Parse(text)
		if err != nil || len(plan.Validate(Rules{})) > 0 {
			return
		}
		plan.Schedule()
		plan.FirstOverlaps(Tree{})
		plan.FrozenScopes(Tree{}, nil)
		written, err := json.Marshal(plan)
		if err != nil {
			t.Fatal(err)
		}
		again := mustParse(t, written)
		if problems := again.Validate(Rules{}); len(problems) > 0 {
			t.Fatal(problems)
		}
		for i, ticket := range plan.Tickets {
			if !again.Tickets[i].Projected(ticket.Stored()) {
				t.Fatalf("ticket %d changed: %s", i, written)
			}
		}
	})
}
