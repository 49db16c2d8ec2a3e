package compile

import (
	"fmt"
	"testing"

	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
	"github.com/gatehouse/gatehouse/plancore"
)

func TestForecastWidth(t *testing.T) {
	testenv.Isolate(t)
	repo := testenv.NewRepo(t)
	project, err := planfile.OpenProject(repo.Dir)
	if err != nil {
		t.Fatal(err)
	}
	expect := func(want int, scopes ...string) {
		t.Helper()
		plan := &plancore.Plan{}
		for i, scope := range scopes {
			plan.Tickets = append(plan.Tickets, plancore.Ticket{ID: fmt.Sprint("T", i), Scope: []string{scope}})
		}
		if got, err := forecastWidth(plan, project); got != want || err != nil {
			t.Errorf("%v: got %d and %v, want %d", scopes, got, err, want)
		}
	}
	expect(3, "api/**", "client.js", "notes.md") // There is no commit yet.
	expect(2, "db/migrations/007_a.sql", "db/migrations/007_b.sql", "db/migrations/008_c.sql")

	repo.Sh(`mkdir api; for i in 1 2 3; do
		echo $i > api/é.js; echo $i > client.js; git add .; git commit -qm both
		echo $i > notes.md; git add .; git commit -qm alone
	done`)
	expect(2, "api/**", "client.js", "notes.md")
	expect(2, "client.js", "notes.md")
}
