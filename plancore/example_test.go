package plancore_test

import (
	"fmt"
	"log"

	"github.com/gatehouse/gatehouse/plancore"
)

func Example() {
	plan, err := plancore.Parse([]byte(`{"repo": ".", "gate": {"test": "npm test"}, "tickets": [
		{"id": "types", "title": "Types", "body": "...", "scope": ["src/types.js"], "edges": [{"to": "api"}, {"to": "lint"}]},
		{"id": "api", "title": "API", "body": "...", "scope": ["src/api.js"], "duration": 3},
		{"id": "lint", "title": "Lint", "body": "...", "scope": ["**/*.js"]}]}`))
	if err != nil {
		log.Fatal(err)
	}
	if problems := plan.Validate(plancore.Rules{}); len(problems) > 0 {
		log.Fatal(problems)
	}
	for overlap := range plan.Overlaps(plancore.Tree{}) {
		fmt.Println(overlap.A, "and", overlap.B, "can both change", overlap.Path)
	}
	schedule := plan.Schedule()
	fmt.Println(schedule.Waves, schedule.CriticalPath, schedule.Slack)
	// Output:
	// api and lint can both change src/api.js
	// [[types] [api lint]] [types api] [0 0 2]
}

func ExampleSweep_Plan() {
	sweep, err := plancore.ParseSweep([]byte(`{"repo": ".", "gate": {"test": "npm test"},
		"operation": "Add JSDoc to {target}.", "targetGlob": "src/**/*.mjs"}`))
	if err != nil {
		log.Fatal(err)
	}
	plan, problems := sweep.Plan([]string{"README.md", "src/a.mjs", "src/lib/b.mjs"}, false, plancore.Rules{})
	if problems != nil {
		log.Fatal(problems)
	}
	for _, t := range plan.Tickets {
		fmt.Println(t.ID, t.Scope)
	}
	// Output:
	// S1 [src/a.mjs]
	// S2 [src/lib/b.mjs]
}
