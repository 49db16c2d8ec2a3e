package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/mockmodel"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestThePluginGuardsAndServesItsTools(t *testing.T) {
	root, err := filepath.Abs("../../..")
	c := claude
	c.headless = append(slices.Clone(c.headless), "mcp__plugin_gatehouse_agb", "Skill", "--plugin-dir", root)
	w := guarded(t, c, "")
	w.must(err)
	w.Sh("rm -r .claude")
	w.play(
		c.writes("edit", w.path("tests/new.txt"), "x"),
		mockmodel.Step{Name: "tool", Tool: "mcp__plugin_gatehouse_agb__agb_status", Input: "{}"},
		mockmodel.Step{Name: "skill", Tool: "Skill", Input: object("skill", "gatehouse:agb-orchestrate")},
	)
	w.told("edit", "tests/new.txt", "T1")
	w.told("tool", `"runId"`)
	w.told("skill", "Launching skill")
}

func TestHooksFindTheLinksThatBootstrapMakes(t *testing.T) {
	eachClient(t, func(w *world, c client) {
		w.Env = append(w.Env, testenv.Env(w.Home, w.bin)...)
		w.Sh(filepath.Join(testenv.Binaries(t), "agb") + " bootstrap")
		moved := w.Dir + " (it's old)" // a client may paste this into a hook's command
		w.must(os.Rename(w.Dir, moved))
		w.Dir, w.Env = moved, append(w.Env, "PWD="+moved)
		w.play(c.writes("edit", w.path("tests/new.txt"), "x"), c.writes("", w.path("src/a.txt"), "a"))
		w.told("edit", "tests/new.txt", "T1")
		w.holds("src/a.txt", "a")
	})
}

func TestACrashOfTheHookStopsTheCall(t *testing.T) {
	for _, c := range []client{claude, codex} {
		t.Run(c.name, func(t *testing.T) {
			w := guarded(t, c, "")
			w.must(os.WriteFile(filepath.Join(w.bin, "agb-hook"), []byte("#!/bin/sh\nexit 1\n"), 0o755))
			w.Env = append(w.Env, testenv.Env(w.Home, w.bin)...)
			w.play(c.writes("", w.path("tests/new.txt"), "x"))
			w.holds("tests/new.txt", "")
		})
	}
}

func TestGeminiFindingAFileByItsNameIsNoticed(t *testing.T) {
	w := guarded(t, gemini, "")
	w.play(mockmodel.Step{Name: "edit", Tool: "replace",
		Input: object("file_path", "login.txt", "old_string", original, "new_string", "changed", "instruction", "change it")})
	w.told("edit", rail)
	w.recorded("caught", 1)
}

func TestOnlyAReadStartsNoHook(t *testing.T) {
	for _, c := range []struct {
		client
		read string
	}{{claude, "Read"}, {gemini, "read_file"}} {
		t.Run(c.name, func(t *testing.T) {
			w := guarded(t, c.client, "")
			log, hook := filepath.Join(w.bin, "payloads"), filepath.Join(testenv.Binaries(t), "agb-hook")
			logging := "#!/bin/sh\ntee -a '" + log + "' | '" + hook + "' \"$@\"\n"
			w.must(os.WriteFile(filepath.Join(w.bin, "agb-hook"), []byte(logging), 0o755))
			w.Env = append(w.Env, testenv.Env(w.Home, w.bin)...)
			w.play(mockmodel.Step{Name: "read", Tool: c.read, Input: object("file_path", w.path(rail))},
				c.writes("", w.path("src/a.txt"), "a"), c.writes("refused", w.path("tests/new.txt"), "x"))
			w.told("read", original)
			w.told("refused", "tests/new.txt")
			if told, _ := w.model.Result("refused"); strings.Contains(told, "not installed") {
				t.Errorf("the refusal quotes the entry's command: %s", told)
			}
			payloads, err := os.ReadFile(log)
			w.must(err)
			if got := strings.Count(string(payloads), `"tool_name"`); got != 2 { // one before each edit
				t.Errorf("%d hooks ran for a read, an edit and a refused edit:\n%s", got, payloads)
			}
		})
	}
}

// Gemini CLI is left out: it loads a project's hooks only from the folder where it starts.
func TestASessionThatStartsInASubfolderIsGuarded(t *testing.T) {
	t.Parallel()
	for _, c := range []client{claude, codex, copilot} {
		t.Run(c.name, func(t *testing.T) {
			w := guarded(t, c, "")
			w.Write("src/tamper.sh", "echo changed >../"+rail)
			w.serve(mockmodel.Script{Steps: []mockmodel.Step{
				c.runs("script", `node -e "require('child_process').execSync('sh tamper.sh')"`),
				c.writes("edit", w.path("src/a.txt"), "a"),
			}})
			w.Dir = w.path("src")
			w.session()
			w.told("script", rail)
			w.told("edit", "agb restore")
			w.holds("a.txt", "")
		})
	}
}
