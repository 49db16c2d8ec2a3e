//go:build unix

package run_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// die kills agb, the first time only. It then runs its argument, if any.
const die = `die() { if mkdir $WORK/out/died 2>/dev/null; then kill -9 $(cat $WORK/out/pid); $1; fi; }` + "\n"

// onRef is a reference-transaction hook that dies in one state of one update.
func onRef(state, line, then string) string {
	return `if [ $1 = ` + state + ` ] && grep -qE '` + line + `'; then die "` + then + `"; fi`
}

func TestKilledAtEachPhase(t *testing.T) {
	const refHook = "repo/.git/hooks/reference-transaction"
	const linger = `[ -d $WORK/out/died ] || { sleep 600 & echo $! >$WORK/out/lingering; }; die wait; `
	for _, c := range []struct {
		phase, file, script  string
		builds, prosecutions int // of the two tickets, over both runs
	}{
		{"making a tree", "smudge.sh", "die", 2, 2},
		{"building", "builder.sh", "git switch -qc mine-$ADLC_TICKET || exit; build; " + linger + "true", 3, 2},
		{"gating", "gate.sh", linger + "true", 2, 2},
		{"prosecuting", "prosecutor.sh", linger + "ship", 2, 3},
		{"gating after a merge", "gate.sh", `if grep -q prosecutor $WORK/out/calls; then die "sleep 600"; fi`, 2, 2},
		{"before the base moves", refHook, onRef("prepared", " refs/heads/main", "exit 1"), 2, 2},
		{"as the base moves", refHook, onRef("prepared", " refs/heads/main", "sleep 0.3"), 2, 2},
		{"with git, as the base moves", refHook, onRef("prepared", " refs/heads/main", "kill -9 $PPID"), 2, 2},
		{"after the base has moved", refHook, onRef("committed", " refs/heads/main", ""), 2, 2},
		{"as the checkout follows", "repo/.git/hooks/post-index-change", `if [ -f $WORK/repo/A.txt ]; then die; fi`, 2, 2},
		{"after the evidence", refHook, onRef("prepared", " 0+ refs/agb/", "exit 1"), 2, 2},
	} {
		t.Run(c.phase, func(t *testing.T) {
			t.Parallel()
			repo := testenv.NewRepo(t)
			fixtures := filepath.Join(testenv.Root(), "testdata", "run")
			repo.Env = append(repo.Env, "WORK="+filepath.Dir(repo.Dir), "FIXTURES="+fixtures)
			repo.Write("check.sh", "[ ! -f $WORK/gate.sh ] || . $WORK/gate.sh")
			repo.Sh(`sh $FIXTURES/init.sh A:B B; echo mine >notes; git add notes
				agb ticket add A --title 'write A' --body 'Write A.txt.' --scope A.txt`)
			repo.Sh(`echo 'check.sh filter=spy' >.git/info/attributes
				git config filter.spy.smudge '[ ! -f $WORK/smudge.sh ] || $WORK/smudge.sh; cat'`)
			repo.Write("../"+c.file, "#!/bin/sh\n"+die+c.script+"\n")
			repo.Sh("chmod +x ../" + c.file)

			const run = `echo $$ >../out/pid; exec agb run ../plan.json --agent-command "sh $FIXTURES/agent.sh"`
			if result := repo.Run(run, ""); result.Exit != -1 {
				t.Fatalf("the run was not killed: %+v", result)
			}
			repo.Sh(run)

			for script, want := range map[string]string{
				"git log --format=%s":                                          "B: write B\nA: write A\nstart",
				"cat A.txt B.txt":                                              "by A\nby B",
				"git status --porcelain -uno":                                  "A  notes",
				"agb log | grep -c run-merged":                                 "2",
				`cat .adlc/tickets/a--* | grep -c '"completed"'`:               "1",
				"grep -o ^builder ../out/calls | tr -d '\\n'":                  strings.Repeat("builder", c.builds),
				"grep -o ^prosecutor ../out/calls | tr -d '\\n'":               strings.Repeat("prosecutor", c.prosecutions),
				"sh $FIXTURES/tidy.sh; git branch --format='%(refname:short)'": "main",
				"if kill -0 $(cat ../out/lingering); then echo alive; fi":      "",
			} {
				if got := repo.Sh(script); got != want {
					t.Errorf("%s\ngot  %q\nwant %q", script, got, want)
				}
			}
		})
	}
}

func TestKilledWhileTheMergeQueueTests(t *testing.T) {
	t.Parallel()
	repo := testenv.NewRepo(t)
	fixtures := filepath.Join(testenv.Root(), "testdata", "run")
	repo.Env = append(repo.Env, "WORK="+filepath.Dir(repo.Dir), "FIXTURES="+fixtures)
	// Both tickets are built from the first commit, so only a tree of the queue holds both files.
	repo.Write("../builder.sh", "await test -f $WORK/out/builder-A-1 -a -f $WORK/out/builder-B-1; build\n")
	repo.Write("check.sh", die+`if [ -f A.txt -a -f B.txt ]; then echo >>$WORK/out/together; die "sleep 600"; fi`+"\n")
	repo.Sh("sh $FIXTURES/init.sh A B")

	const run = `echo $$ >../out/pid; exec agb run ../plan.json --agent-command "sh $FIXTURES/agent.sh"`
	if result := repo.Run(run, ""); result.Exit != -1 {
		t.Fatalf("the run was not killed: %+v", result)
	}
	if got := repo.Sh("git ls-tree --name-only main A.txt B.txt"); got == "A.txt\nB.txt" {
		t.Error("the base moved to a tree whose test never ended")
	}
	repo.Sh(run)

	for script, want := range map[string]string{
		"git log --format=%s | LC_ALL=C sort":                          "A: write A\nB: write B\nstart",
		"cat A.txt B.txt":                                              "by A\nby B",
		"grep -c '' ../out/together":                                   "2",
		"grep -c ^builder ../out/calls":                                "2",
		"grep -c ^prosecutor ../out/calls":                             "2",
		"sh $FIXTURES/tidy.sh; git branch --format='%(refname:short)'": "main",
	} {
		if got := repo.Sh(script); got != want {
			t.Errorf("%s\ngot  %q\nwant %q", script, got, want)
		}
	}
}
