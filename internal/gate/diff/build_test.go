package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
	"github.com/gatehouse/gatehouse/ticket"
)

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

func TestBuildChangesTestsOnlyIfItsTicketSaysSo(t *testing.T) {
	r := testenv.NewRepo(t)
	r.Sh(`mkdir src; printf 'def test_a():\n    assert x == 1\n' > src/test_a.py; agb bootstrap; git add -A; git commit -qm base
		printf 'def test_a():\n    assert x == 2\n' > src/test_a.py; git commit -qam work`)
	testenv.Isolate(t)
	repo, err := git.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		scope, body string
		passes      bool
	}{
		{"lib/**", "", false},
		{"lib/**", "allow-tests: lib/**", false},
		{"lib/**", "allow-tests", true},
		{"src/**", "", true},
	} {
		report, err := diff.Build(repo, "HEAD~1", "HEAD", []ticket.Ticket{{ID: "T1", Scope: []string{c.scope}, Body: c.body}}, "T1")
		if err != nil {
			t.Fatal(err)
		}
		if report.Passed() != c.passes || len(report.ChangedTests) != 1 || report.ChangedTests[0].Test != "test_a" {
			t.Errorf("scope %s, body %q: violations %v, changed tests %v", c.scope, c.body, report.Violations, report.ChangedTests)
		}
	}
}
