package diff_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
	"github.com/gatehouse/gatehouse/ticket"
)

var histories = flag.Int("histories", 4, "how many random histories TestDoorsAgree tries")

// A random history shows that the doors agree: what the commit gate passes can
// be pushed, what it refuses cannot, and agb approve satisfies them all.
func TestDoorsAgree(t *testing.T) {
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, random := testenv.NewRepo(t), rand.New(rand.NewPCG(seed, 0))
			r.Sh(`git init -q --bare -b main ../origin.git; git remote add origin ../origin.git
				mkdir a b c; touch a/1 b/1 c/1; agb bootstrap; agb ticket add a --title A --rails a
				git add -A; git commit -qm first; git push -q origin main; git switch -qc work`)
			for step := range 10 {
				action := randomAction(random, step)
				t.Log(action)
				r.Sh(action + "\ngit add -A")
				if r.Run("git commit -q --allow-empty -m step", "").Exit != 0 {
					r.Sh("git commit -qn --allow-empty -m skipped")
					if r.Run("git push origin work", "").Exit == 0 || r.Run("rails-guard --accept-overrides", "").Exit != 2 {
						t.Fatal("a refused commit gets through a later gate")
					}
					r.Sh("agb approve --reason test; git add -A; git commit -qm approval")
				}
				r.Sh("git push -q origin work")
			}
			r.Sh("agb approve --reason test; git add -A; git commit -q --allow-empty -m approval; rails-guard --accept-overrides")
			r.Sh("git switch -q main; git merge -q --no-ff work; git push -q origin main")
		})
	}
}

func randomAction(random *rand.Rand, step int) string {
	dir := string("abc"[random.IntN(3)])
	edit := fmt.Sprintf("mkdir -p %s; echo %d > %[1]s/%[3]d", dir, step, random.IntN(2))
	actions := []string{
		edit,
		edit + "; agb approve --reason test",
		"rm -f " + dir + "/1",
		fmt.Sprintf("agb ticket add %s --title T --rails %[1]s || true; %s", dir, edit),
		"agb ticket done " + dir + " || true",
		"rm -f .adlc/tickets/" + dir + "--*",
		fmt.Sprintf(`git switch -q main; mkdir -p %s; echo trunk > %[1]s/trunk%d; git add -A; ADLC_RAILS_BYPASS=1 git commit -qm trunk
			git push -q origin main; git switch -q work; git merge -q --no-ff --no-commit main`, dir, step),
	}
	return actions[random.IntN(len(actions))]
}

func TestBuild(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Sh(`mkdir .adlc tests docs; touch tests/a.js docs/a.md; git add -A; git commit -qm base
		echo x > tests/a.js; echo x > docs/a.md; agb bootstrap; agb ticket add OTHER --title Other --rails docs
		ADLC_RAILS_BYPASS=1 rails-guard --rails tests; printf '// @ts-ignore\nit.only("x", f)\n' > a.js
		git add tests docs a.js .adlc/manifest.jsonl; git commit -qnm work`)
	testenv.Isolate(t)
	repo, err := git.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	tickets := []ticket.Ticket{{ID: "T1", Rails: []string{"tests/**"}, Body: "allow-suppression: @ts-ignore"}}
	report, err := diff.Build(repo, "HEAD~1", "HEAD", tickets, "T1")
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, v := range report.Violations {
		got = append(got, v.Type+" "+v.Place())
	}
	if want := []string{"trust-root .adlc/manifest.jsonl", "suppression a.js:2", "rail-edit tests/a.js"}; !slices.Equal(got, want) {
		t.Errorf("violations %q, want %q", got, want)
	}
	if got, want := strings.Join(report.Changed, " "), ".adlc/manifest.jsonl a.js docs/a.md tests/a.js"; got != want {
		t.Errorf("changed %q, want %q", got, want)
	}
	if _, err := diff.Build(repo, "HEAD~1", "HEAD", tickets, "T2"); err == nil {
		t.Error("an unknown ticket passes")
	}
}
