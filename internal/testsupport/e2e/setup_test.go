package e2e

import (
	"os"
	"path/filepath"
	"slices"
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
