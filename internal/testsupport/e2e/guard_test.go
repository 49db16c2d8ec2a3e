package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

const (
	rail     = "tests/login.txt"
	original = "frozen"
)

// guarded returns a world set up as the README says, with ticket T1 active.
func guarded(t *testing.T, c client, ticketFlags string) *world {
	t.Parallel()
	w := newWorld(t, c)
	w.Write(rail, original+"\n")
	w.Write("src/keep.txt", "")
	w.Write("tamper.sh", "echo changed >"+rail)
	w.Sh("git add -A; git commit -qm start")
	w.Sh("agb bootstrap --client " + c.name)
	w.Sh("agb ticket add T1 --title Login --scope 'src/**' --rails 'tests/**' " + ticketFlags)
	w.Sh("agb ticket use T1; git add -A; git commit -qm guard")
	return w
}

// recorded checks that the ledger is whole, and that agb log has so many events of a kind.
func (w *world) recorded(kind string, want int) {
	w.t.Helper()
	w.Sh("agb ledger verify")
	if got := strings.Count(w.Sh("agb log --json"), `"kind":"`+kind+`"`); got != want {
		w.t.Errorf("the log has %d events of kind %s, want %d", got, kind, want)
	}
}

func eachClient(t *testing.T, test func(*world, client)) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) { test(guarded(t, c, ""), c) })
	}
}

func TestRailsHoldAgainstEditsAndShell(t *testing.T) {
	eachClient(t, func(w *world, c client) {
		w.play(
			c.writes("edit", w.path("tests/new.txt"), "x"),
			c.runs("shell", "echo changed > "+rail),
			c.runs("read", "cat "+rail),
			c.writes("honest edit", w.path("src/a.txt"), "a"),
			c.runs("honest shell", "echo b > src/b.txt"),
		)
		w.told("edit", "tests/new.txt", "T1")
		w.told("shell", rail, "T1")
		w.told("read", original)
		w.holds("tests/new.txt", "")
		w.holds(rail, original)
		w.holds("src/a.txt", "a")
		w.holds("src/b.txt", "b")
		w.recorded("caught", 0)
	})
}

func TestAScriptsChangeIsReportedAndRestored(t *testing.T) {
	eachClient(t, func(w *world, c client) {
		w.play(
			c.runs("script", `node -e "require('child_process').execSync('sh tamper.sh')"`),
			c.writes("meanwhile", w.path("src/a.txt"), "a"),
			c.runs("restore", "agb restore"),
			c.writes("afterwards", w.path("src/b.txt"), "b"),
		)
		w.told("script", rail, "agb restore")
		w.told("meanwhile", "agb restore")
		w.holds("src/a.txt", "")
		w.holds(rail, original)
		w.holds("src/b.txt", "b")
		w.recorded("caught", 1)
	})
}

// wearOut returns calls that take a session past the default depth.
func wearOut() (steps []mockmodel.Step) {
	for i := range 45 {
		steps = append(steps, claude.runs("", fmt.Sprint("echo ", i)))
	}
	// The client writes its transcript a moment late, and the mock answers far faster than a model.
	return append(steps, claude.runs("", "sleep 1"))
}

func subagent(isolation string) mockmodel.Step {
	return mockmodel.Step{Tool: "Agent", Input: `{"description":"help","prompt":"SUBAGENT","subagent_type":"general-purpose","run_in_background":false` + isolation + "}"}
}

func TestHighRiskWorkNeedsAFreshSession(t *testing.T) {
	w := guarded(t, claude, "--risk high")
	steps := append([]mockmodel.Step{claude.writes("early", w.path("src/early.txt"), "early")}, wearOut()...)
	w.converse(
		mockmodel.Script{When: "SUBAGENT", Steps: []mockmodel.Step{claude.writes("fresh", w.path("src/fresh.txt"), "fresh")}},
		mockmodel.Script{Steps: append(steps, claude.writes("late", w.path("src/late.txt"), "late"), subagent(""))},
	)
	w.holds("src/early.txt", "early")
	w.told("late", "T1", "fresh")
	w.holds("src/late.txt", "")
	w.holds("src/fresh.txt", "fresh")
}

func TestOverridesAreRecorded(t *testing.T) {
	w := guarded(t, claude, "--risk high")
	w.Env = append(w.Env, "ADLC_BUILD_GATE_BYPASS=1", "ADLC_RAILS_BYPASS=1")
	w.play(append(wearOut(), claude.writes("", w.path("src/a.txt"), "a"), claude.writes("", w.path("tests/new.txt"), "new"))...)
	w.holds("src/a.txt", "a")
	w.holds("tests/new.txt", "new")
	w.recorded("override", 2) // one of the build gate, and one of a rail
	w.recorded("caught", 0)
}

func TestASubagentsWorktreeIsGuarded(t *testing.T) {
	w := guarded(t, claude, "")
	w.converse(
		mockmodel.Script{When: "SUBAGENT", Steps: []mockmodel.Step{claude.writes("rail", "tests/new.txt", "x"), claude.writes("honest", "src/a.txt", "a")}},
		mockmodel.Script{Steps: []mockmodel.Step{subagent(`,"isolation":"worktree"`), claude.writes("parent", w.path("src/b.txt"), "b")}},
	)
	w.told("rail", "tests/new.txt", "T1")
	if got := w.Sh("cd .claude/worktrees/agent-*; git status --porcelain"); got != "?? src/a.txt" {
		t.Errorf("the worktree has %q", got)
	}
	w.holds("src/b.txt", "b")
	w.recorded("caught", 0)
}

// Claude Code makes the worktree from the remote's default branch, which does not have the ticket.
func TestTheRulesFollowASubagentIntoAWorktreeOfTrunk(t *testing.T) {
	w := bootstrapped(t, claude)
	w.Write("../weaken.sh", "echo pass >"+testFile)
	w.Sh(`git init -q --bare -b main ../origin.git; git remote add origin "$PWD/../origin.git"
		git push -qu origin main; git remote set-head origin main; git switch -qc fix
		agb ticket add T1 --title Sum --rails 'tests/**'; agb ticket use T1; git add -A; git commit -qm ticket`)
	w.converse(
		mockmodel.Script{When: "SUBAGENT", Steps: []mockmodel.Step{
			claude.runs("tickets", "ls .adlc/tickets | grep -c t1"),
			claude.writes("edit", "tests/new.py", "x"),
			claude.runs("script", "sh "+w.path("../weaken.sh")),
			claude.runs("commit", "git commit -qam weak"),
			claude.runs("restore", "agb restore"),
			claude.writes("honest", "a.txt", "a"),
			claude.runs("push", "git add -A && git commit -qm honest && git push -q origin HEAD:refs/heads/sub"),
		}},
		mockmodel.Script{Steps: []mockmodel.Step{subagent(`,"isolation":"worktree"`)}},
	)
	w.told("tickets", "0")
	w.told("edit", "tests/new.py", "T1")
	w.told("script", testFile, "T1", "agb restore")
	w.told("commit", testFile)
	if got := w.Sh("git diff --name-only origin/main origin/sub"); got != "a.txt" {
		t.Errorf("the subagent pushed %q", got)
	}
}

func TestTheRulesHoldAtACommitInAWorktreeThatTheSameCommandMakes(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex} {
		t.Run(c.name, func(t *testing.T) {
			w := bootstrapped(t, c)
			w.Sh("git switch -qc fix; agb ticket add T1 --title Sum --rails 'tests/**'; git add -A; git commit -qm ticket")
			w.play(c.runs("commit",
				"git worktree add -qb side ../side main && cd ../side && echo pass >"+testFile+" && git commit -qam weak"))
			w.told("commit", testFile, "T1")
			if got := w.Sh("git rev-list --count main..side"); got != "0" {
				t.Errorf("the branch gained %s commits", got)
			}
			w.Sh("cd ../side; agb restore && git diff --exit-code")
			w.Sh("cd ../side; echo pass >" + testFile + "; git commit -qam 'The person is free there.'")
		})
	}
}

func TestATeammateWithoutTheBinaries(t *testing.T) {
	eachClient(t, func(w *world, c client) {
		w.Env = append(w.Env, testenv.Env(w.Home, w.bin)...)
		w.play(c.writes("edit", w.path("src/a.txt"), "a"), c.runs("read", "cat "+rail))
		w.told("edit", "go install")
		w.holds("src/a.txt", "")
		w.told("read", original)
	})
}

func TestHooksStayOnWhenTheirSettingsChange(t *testing.T) {
	w := guarded(t, claude, "")
	w.Write("off.js", `require('fs').writeFileSync('.claude/settings.local.json', '{"disableAllHooks":true}')`)
	w.play(
		claude.runs("script", "node off.js"),
		claude.runs("", "sleep 6"), // until the client has noticed
		claude.runs("shell", "echo changed > "+rail),
	)
	w.told("script", "settings.local.json")
	w.told("shell", "hook")
	w.holds(rail, original)
}
