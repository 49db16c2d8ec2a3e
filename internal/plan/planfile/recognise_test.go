package planfile

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/plancore"
)

const validPlan = `{"repo": ".", "gate": {"test": "npm test"}, "tickets": [
	{"id": "A", "title": "a", "body": "a", "scope": ["a"]}, {"id": "B", "title": "b", "body": "b", "scope": ["b"]}]}`

const validSweep = `{"repo": ".", "gate": {"test": "npm test"}, "operation": "Tidy {target}, number {i}.", "targetGlob": "src/**/*.mjs"}`

func TestCheck(t *testing.T) {
	for _, c := range []struct {
		name, text string
		kind       Kind
		problem    string
	}{
		{"plan.json", validPlan, PlanFile, ""},
		{"plans/auth.JSON", "\uFEFF" + validPlan, PlanFile, ""},
		{"jsdoc.sweep.json", validSweep, SweepFile, ""},
		{"plan.json", validSweep, SweepFile, ""},
		{"plan.json", validPlan[:len(validPlan)-9], PlanFile, "not valid JSON"},
		{"plan.json", `{repo: '.', tickets: []}`, PlanFile, "not valid JSON"},
		{"plan.json", `{"tickets": [{"id": "A", "scope": []}]}`, PlanFile, "plan.repo is required"},
		{"plan.json", `{"repo": ".", "gate": {"test": "npm test"}}`, PlanFile, "plan.tickets is empty"},
		{"sweep.json", `{"repo": ".", "operation": "Tidy"}`, SweepFile, "{target}"},
		{"sweep.json", `{"targetGlob": "*.js",`, SweepFile, "not valid JSON"},
		{"plan.json", `{"format_version": "1.2", "variables": {"repo": {}, "gate": {}, "tickets": {}}}`, OtherFile, ""},
		{"plan.json", `{"format_version": "1.2", "planned_values": {`, OtherFile, ""},
		{"plan.json", `{"name": "Pro", "tickets": 50}`, OtherFile, ""},
		{"plan.json", `[1, 2]`, OtherFile, ""},
		{"plan.json", ``, OtherFile, ""},
		{"sweep.json", `{"method": "bayes", "operation": "train", "targets": ["loss"]}`, OtherFile, ""},
		{"test/fixtures/plan.json", `{"repo": 1, "tickets": 2}`, OtherFile, ""},
		{"plan.md", `{"repo": 1, "tickets": 2}`, OtherFile, ""},
	} {
		kind, problems := Check(c.name, []byte(c.text), plancore.Rules{})
		named := slices.ContainsFunc(problems, func(p plancore.Problem) bool { return strings.Contains(p.Message, c.problem) })
		if kind != c.kind || named != (c.problem != "") {
			t.Errorf("%s, %s: got %q and %v", c.name, c.text, kind, problems)
		}
	}
}

func FuzzCheck(f *testing.F) {
	f.Add([]byte(`{"repo": ".", "tickets": [{"scope": `))
	f.Fuzz(func(t *testing.T, data []byte) {
		if kind, problems := Check("plan.json", data, plancore.Rules{}); kind == OtherFile && len(problems) > 0 {
			t.Fatalf("another tool's file has the problems %v", problems)
		}
	})
}
