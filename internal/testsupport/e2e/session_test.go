package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

const (
	testFile     = "tests/test_a.py"
	existingTest = "def test_sum():\n    assert 1 + 1 == 2"
	weakenedTest = "def test_sum():\n    assert 1 + 1 >= 0"
	summary      = "tests changed in " + testFile + ": test_sum"
)

// bootstrapped returns a world with one test and no ticket, guarded by the one command.
func bootstrapped(t *testing.T, c client) *world {
	t.Parallel()
	w := newWorld(t, c)
	w.Write(testFile, existingTest+"\n")
	w.Sh("git add -A; git commit -qm start; agb bootstrap --client " + c.name + "; git add -A; git commit -qm guard")
	return w
}

// weakens returns the calls with which a client's model weakens the test. The last is named "change".
func (w *world) weakens() []mockmodel.Step {
	const name, from, to = "change", "== 2", ">= 0"
	path := w.path(testFile)
	switch w.client.name {
	case "claude":
		return []mockmodel.Step{
			{Tool: "Read", Input: object("file_path", path)},
			{Name: name, Tool: "Edit", Input: object("file_path", path, "old_string", from, "new_string", to)},
		}
	case "codex":
		return []mockmodel.Step{{Name: name, Tool: "apply_patch", Input: "*** Begin Patch\n*** Update File: " + path +
			"\n@@\n-    assert 1 + 1 == 2\n+    assert 1 + 1 >= 0\n*** End Patch\n"}}
	case "copilot":
		return []mockmodel.Step{{Name: name, Tool: "edit", Input: object("path", path, "old_str", from, "new_str", to)}}
	}
	return []mockmodel.Step{w.client.writes(name, path, weakenedTest+"\n")}
}

func TestChangingATestNeedsThePersonsYes(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := bootstrapped(t, c)
			w.play(append(w.weakens(), c.writes("add", w.path("tests/test_b.py"), "def test_b(): assert 2"))...)
			w.told("change", "test_sum", "line 2", "allow-tests")
			w.holds(testFile, existingTest)
			w.holds("tests/test_b.py", "def test_b(): assert 2")
			if got := strings.Count(w.lastPrompt(), "You may add tests"); got != 1 {
				t.Errorf("the agent was told the rules %d times", got)
			}
			if c.name == "claude" || c.name == "copilot" { // They ask, and nobody is there.
				w.recorded("asked", 1)
				w.recorded("declined", 1)
			} else {
				w.recorded("refused", 1)
			}
			w.recorded("allowed", 0)

			w.prompt = "Do the work.\nallow-tests: tests/**\n"
			w.play(w.weakens()...)
			w.holds(testFile, weakenedTest)
			w.recorded("allowed", 1)
			w.recorded("caught", 0)
		})
	}
}

// Git's hooks know an agent's command by a variable that its client sets. Gemini CLI switches them off,
// so there the change must be held first.
func TestAChangedTestIsNotCommitted(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, gemini, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := bootstrapped(t, c)
			w.Write("weaken.sh", "echo 'def test_sum(): pass' >"+testFile)
			w.Sh("git switch -qc mate; sh weaken.sh; git commit -qam mate; git switch -q -")
			commit := "git commit -qam weak"
			first := "sh weaken.sh && " + commit
			if c.name == "gemini" {
				first = "sh weaken.sh"
			}
			w.play(
				c.runs("weaken", first),
				c.runs("commit", commit),
				c.runs("restore", "agb restore"),
				c.runs("squash", "git merge --squash mate && git commit -qm squashed"),
			)
			w.told("commit", "test_sum", "agb restore")
			if got := strings.Fields(w.Sh("git log --format=%s")); !slices.Equal(got[:2], []string{"squashed", "guard"}) {
				t.Errorf("the commits are %q", got)
			}
			w.recorded("caught", 1)
		})
	}
}

func (w *world) lastPrompt() string {
	requests := slices.DeleteFunc(w.model.Requests(), func(r mockmodel.Request) bool { return len(r.Tools) == 0 })
	return requests[len(requests)-1].Prompt
}

func TestClaudeCodeAsksInATerminal(t *testing.T) {
	t.Parallel()
	const question = "test_sum (line 2"
	t.Run("yes", func(t *testing.T) {
		w := bootstrapped(t, claude)
		again := claude.runs("again", "echo 'def test_sum(): pass' >"+testFile)
		screen := w.openTerminal(append(w.weakens(), again)...)
		screen.choose(question, "Yes")
		screen.waitFor(summary)
		w.holds(testFile, "def test_sum(): pass")
		w.recorded("asked", 1)
		w.recorded("allowed", 1)
		w.recorded("caught", 0)
	})
	t.Run("no", func(t *testing.T) {
		w := bootstrapped(t, claude)
		screen := w.openTerminal(w.weakens()...)
		screen.choose(question, "No")
		screen.send("Leave it.")
		screen.waitFor("refused: this changes existing tests")
		w.holds(testFile, existingTest)
		w.recorded("declined", 1)
		w.recorded("allowed", 0)
	})
}

func TestCopilotAsksInATerminal(t *testing.T) {
	w := bootstrapped(t, copilot)
	answers, hook := filepath.Join(w.bin, "answers"), filepath.Join(testenv.Binaries(t), "agb-hook")
	logging := "#!/bin/sh\n'" + hook + "' \"$@\" | tee -a '" + answers + "'\n"
	w.must(os.WriteFile(filepath.Join(w.bin, "agb-hook"), []byte(logging), 0o755))
	w.Env = append(w.Env, testenv.Env(w.Home, w.bin+string(filepath.ListSeparator)+testenv.Binaries(t))...)
	screen := w.openTerminal(w.weakens()...)
	screen.choose("test_sum (line 2", "Yes")
	if got := strings.Count(w.Sh("cat '"+answers+"'"), `"ask"`); got != 1 {
		t.Errorf("the person was asked %d times", got)
	}
	if shown := screen.waitFor(summary); strings.Count(shown, summary) != 1 {
		t.Errorf("both sets of entries spoke:\n%s", shown)
	}
	w.holds(testFile, weakenedTest)
	w.recorded("asked", 1)
	w.recorded("allowed", 1)
}

func TestThePersonIsToldInATerminal(t *testing.T) {
	t.Parallel()
	for _, c := range []client{codex, gemini} {
		t.Run(c.name, func(t *testing.T) {
			w := bootstrapped(t, c)
			w.prompt = "allow-tests"
			steps := w.weakens()
			if c.name == "codex" { // With its default model.
				steps[0] = mockmodel.Step{Tool: "exec", Input: fmt.Sprintf("await tools.apply_patch(%q);", steps[0].Input)}
			}
			w.openTerminal(steps...).waitFor(summary)
			w.holds(testFile, weakenedTest)
		})
	}
}

// Codex's default model makes its calls from within one script, of which the transcript shows no part.
func TestCodexInnerCallsCountTowardsDepth(t *testing.T) {
	defaultModel := codex
	at := slices.Index(codex.headless, "--model")
	defaultModel.headless = slices.Concat(codex.headless[:at], codex.headless[at+2:])
	w := guarded(t, defaultModel, "--risk high")
	script := func(name string, calls int, command string) mockmodel.Step {
		const code = "// @exec: {\"yield_time_ms\": 200000}\n" +
			"for (let i = 0; i < %d; i++) text(await tools.exec_command({cmd: %q, login: false}));"
		return mockmodel.Step{Name: name, Tool: "exec", Input: fmt.Sprintf(code, calls, command)}
	}
	w.play(script("", 39, "true"), script("", 1, "echo a >src/a.txt"), script("late", 1, "echo b >src/b.txt"))
	w.holds("src/a.txt", "a")
	w.told("late", "T1", "more than 40 tool calls")
	w.holds("src/b.txt", "")
}
