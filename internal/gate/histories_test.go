package gate_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

var histories = flag.Int("histories", 4, "how many random histories to try")

// Each step of a random history is a branch that is then merged. The commit, the
// push and CI must refuse exactly the steps that a model refuses, and must pass
// those too once a person has approved them.
func TestCommitPushAndCIRefuseWhatAModelRefuses(t *testing.T) {
	for seed := range uint64(*histories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			r, random := testenv.NewRepo(t), rand.New(rand.NewPCG(seed, 0))
			r.Sh(`git init -q --bare -b main ../origin.git; git remote add origin ../origin.git
				mkdir a b; touch a/1 b/1; agb bootstrap; agb ticket add a --title A --rails a
				git add -A; git commit -qm first; git push -q origin main`)
			trunk := model{
				tickets: map[string]state{"a": open},
				files:   map[string]bool{"a/1": true, "b/1": true},
				removed: map[string]bool{},
			}

			// Every history starts with a refusal, so that none passes against gates that refuse nothing.
			playStep(t, r, step{script: "echo first >a/1", refusedFor: "a/1"})
			for number := range 10 {
				playStep(t, r, trunk.randomStep(random, number))
			}
		})
	}
}

// A step is what a branch does, and the path that it must be refused for, if any.
type step struct{ script, refusedFor string }

func playStep(t *testing.T, r *testenv.Repo, s step) {
	t.Helper()
	t.Log(s.script)
	expect := func(command string, refusalExit int) {
		t.Helper()
		result := r.Run(command, "")
		refused := result.Exit == refusalExit && strings.Contains(result.Stderr, s.refusedFor)
		if s.refusedFor == "" && result.Exit != 0 || s.refusedFor != "" && !refused {
			t.Fatalf("%s: exit %d, but the model refuses %q:\n%s", command, result.Exit, s.refusedFor, result.Stderr)
		}
	}
	r.Sh("git switch -qC work main\n" + s.script + "\ngit add -A")
	expect("git commit -q --allow-empty -m step", 1)
	r.Sh("git commit -q --no-verify --allow-empty -m unchecked")
	expect("git push -q origin work", 1)
	expect("rails-guard --accept-overrides", 2)
	if s.refusedFor != "" {
		r.Sh(`agb approve --reason test; git add -A; git commit -qm approval
			git push -q origin work; rails-guard --accept-overrides`)
	}
	r.Sh("git switch -q main; git merge -q --no-ff work; git push -q origin main")
}

type state int

const (
	absent state = iota
	open
	completed
)

// A model is what trunk holds. Each ticket is named for the one folder that it freezes.
type model struct {
	tickets map[string]state
	files   map[string]bool
	// Nothing is removed twice: an approval names content, so that of one removal covers the next.
	removed map[string]bool
}

// randomStep chooses a step that can be taken, and applies it to the model.
func (m model) randomStep(random *rand.Rand, number int) step {
	folder := string("ab"[random.IntN(2)])
	path := fmt.Sprintf("%s/%d", folder, random.IntN(2))
	edit := fmt.Sprintf("mkdir -p %s; echo %d >%s", folder, number, path)
	ticket, refusedIfFrozen := m.tickets[folder], ""
	if ticket == open {
		refusedIfFrozen = path
	}
	switch choice := random.IntN(7); {
	case choice == 0 && ticket == open:
		m.files[path] = true
		return step{script: edit + "; agb approve --reason test"}
	case choice == 1 && m.files[path] && !m.removed[path]:
		m.files[path], m.removed[path] = false, true
		return step{"rm " + path, refusedIfFrozen}
	case choice <= 2 && ticket == absent: // A ticket may arrive together with its tests.
		m.tickets[folder], m.files[path] = open, true
		return step{script: fmt.Sprintf("%s; agb ticket add %s --title T --rails %[2]s", edit, folder)}
	case choice == 3 && ticket == open:
		m.tickets[folder] = completed
		return step{script: "agb ticket done " + folder}
	case choice == 4 && ticket == open && !m.removed[folder]:
		m.tickets[folder], m.removed[folder] = absent, true
		return step{"rm .adlc/tickets/" + folder + "--*", ".adlc/tickets/" + folder}
	case choice == 5: // Trunk's own change is not the branch's.
		m.files[path] = true
		return step{script: "git switch -q main; " + edit + `; git add -A; ADLC_RAILS_BYPASS=1 git commit -qm trunk
			git push -q origin main; git switch -q work; git merge -q --no-ff --no-commit main`}
	default:
		m.files[path] = true
		return step{edit, refusedIfFrozen}
	}
}
