package hookfiles

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/install/githook"
)

func TestMayHoldHooks(t *testing.T) {
	t.Setenv("CLAUDE_CONFIG_DIR", filepath.Join(t.TempDir(), "moved"))
	for path, want := range map[string]bool{
		".Claude/settings.json":             true,
		"../home/.codex/config.toml":        true,
		"../../moved/settings.json":         true,
		".config/lefthook-local.jsonc":      true,
		".lefthook.toml":                    true,
		"tools/pre-push/gatehouse.sh":       true,
		"prek.toml":                         true,
		".pre-commit-config.yml":            true,
		"tools/hooks/pre-commit":            true,
		".husky/pre-push":                   true,
		"../../other/settings.json":         false,
		"testdata/.claude/settings.json":    false,
		"examples/lefthook.yml":             false,
		"src/main.go":                       false,
		".git/hooks/pre-commit":             false, // A manager may replace these three and still call our hook.
		".husky/_/pre-commit":               false,
		"../shared-hooks/pre-commit":        false,
		"docs/pre-commit/index.md":          false,
		"examples/.pre-commit-config.yaml":  false,
		".github/workflows/pre-commit.yaml": false,
	} {
		if got := MayHoldHooks(path); got != want {
			t.Errorf("%s: got %v", path, got)
		}
	}
}

type change struct{ file, before, after, want string }

func checkChanges(t *testing.T, changes []change) {
	t.Helper()
	for _, c := range changes {
		got := SwitchesOff(c.file, Content{Data: []byte(c.before)}, Content{Data: []byte(c.after)})
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s becoming %q: got %q, want %q", c.file, c.after, got, c.want)
		}
	}
}

func TestScripts(t *testing.T) {
	const file = ".githooks/pre-commit"
	ours := githook.Block{Hook: githook.PreCommit, Committed: true}.Insert("")
	above := func(line string) string { return strings.Replace(ours, "\n", "\n"+line+"\n", 1) }
	checkChanges(t, []change{
		{file, ours, ours + "npm test\n", ""},
		{file, ours, strings.ReplaceAll(ours, "\n", "\r\n"), ""},
		{file, ours, above("npm test || exit 1 # exit early"), ""},
		{file, ours, above("npm test || exit"), ""},
		{file, ours, above(`[ -n "$CI" ] && exit 0`), hookLost},
		{file, ours, above(`if true; then exit; fi`), hookLost},
		{file, ours, githook.Block{Hook: githook.PreCommit, Committed: true}.Insert(ours + "npm test\n"), ""},
		{file, ours, strings.ReplaceAll(ours, ">/dev/null", "> /dev/null"), ""},
		{file, ours, strings.Replace(ours, "command -v agb-hook", "false", 1), hookLost},
		{file, ours, strings.Replace(ours, "/bin/sh", "/bin/true", 1), hookLost},
		{file, ours, "lefthook run pre-commit\n", hookLost},
		{".git/hooks/pre-commit", ours, "lefthook run pre-commit\n", ""},
		{".husky/pre-commit", "agb-hook pre-commit\n", "exit 0\nagb-hook pre-commit\n", hookLost},
		{".husky/pre-commit", "agb-hook pre-commit\n", "agb-hook pre-commit || true\n", hookLost},
		{"scripts/pre-commit/gatehouse.sh", ours, "", hookLost},
	})
}

func TestLosingTheRunBit(t *testing.T) {
	const calls = "agb-hook pre-commit\n"
	for _, c := range []struct {
		file, script, mode string
		off                bool
	}{
		{".githooks/pre-commit", calls, "100644", true},
		{".githooks/pre-commit", calls, "", false},
		{".githooks/pre-commit", "npm test\n", "100644", false},
		{".husky/pre-commit", calls, "100644", false},
		{".husky/pre-commit", ". \"$(dirname -- \"$0\")/_/husky.sh\"\n" + calls, "100644", true},
		{".lefthook/pre-commit/gatehouse.sh", calls, "100644", false},
	} {
		got := SwitchesOff(c.file, Content{[]byte(c.script), "100755"}, Content{[]byte(c.script), c.mode})
		if (got != "") != c.off {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestLefthook(t *testing.T) {
	const (
		main, local = "lefthook.yml", "lefthook-local.yaml"
		script      = "pre-push:\n  scripts:\n    gatehouse.sh: {runner: sh, use_stdin: true}\n"
		command     = "pre-commit:\n  commands:\n    guard:\n      run: agb-hook pre-commit\n"
		grouped     = "pre-commit:\n  jobs:\n  - group: {jobs: [{script: gatehouse.sh}]}\n"
		toml        = "[pre-push.scripts.'gatehouse.sh']\nrunner = 'sh'\n"
	)
	checkChanges(t, []change{
		{main, "", script, ""},
		{main, script, `{"pre-push": {"scripts": {"gatehouse.sh": {"use_stdin": true, "runner": "sh"}}}}`, ""},
		{main, script, "\ufeff" + strings.ReplaceAll(script, "\n", "\r\n"), ""},
		{main, script, script + "  commands:\n    1: {run: true, skip: true}\n", ""},
		{main, script, script + "  skip: [merge, rebase]\n  exclude_tags: [slow]\n", ""},
		{main, script, strings.Replace(script, "pre-push", "post-merge", 1), hookLost},
		{main, script, script + "source_dir: elsewhere\n", hookLost},
		{main, script, script + "  - [\n", "would not load"},
		{main, command, strings.Replace(command, "run:", "# run:", 1), hookLost},
		{main, command, command + "      skip: true\n", "`skip: true`"},
		{main, command, command + "      tags: slow\n  exclude_tags: slow\n", "`exclude_tags: slow`"},
		{main, command, command + "      env: {ADLC_RAILS_BYPASS: 1}\n", "ADLC_RAILS_BYPASS"},
		{main, grouped, grouped + "    skip: true\n", "`skip: true`"},
		{main, "", "pre-push:\n  skip:\n  - merge\n  - ref: main\n", `skip: {"ref":"main"}`},
		{main, "", "pre-push:\n  exclude_tags: [slow, gatehouse.sh]\n", "exclude_tags"},
		{main, "", "pre-push:\n  scripts:\n    gatehouse.sh:\n      only: [merge]\n", "only"},
		{local, "", "pre-commit:\n  skip: true\n", "`skip: true`"},
		{local, "", "x: &off {skip: true}\npre-commit:\n  <<: *off\n", "`skip: true`"},
		{local, "", "pre-commit: {only: false}\n", "`only: false`"},
		{local, "", "pre-commit: {only: true, skip: false}\n", ""},
		{local, "", "pre-commit: {scripts: {gatehouse.sh: {runner: echo}}}\n", "`runner: echo`"},
		{local, "", "pre-commit: {scripts: {gatehouse.sh: {args: '{staged_files}'}}}\n", "`args: {staged_files}`"},
		{local, "", "\xff\xfe" + strings.Join(strings.Split("pre-push: {skip: true}", ""), "\x00") + "\x00", "skip"},
		{local, "", "pre-push: {scripts: {gatehouse.sh: {use_stdin: false}}}\n", "use_stdin"},
		{".config/lefthook-local.toml", "", "pre-commit.skip = true\n", "`skip: true`"},
		{".lefthook-local.jsonc", "", "// mine\n{\"pre-push\": {\"skip\": true,},}", "`skip: true`"},
		{"lefthook.toml", toml, "[pre-push]\n", hookLost},
		{"lefthook.toml", toml, toml + "[pre-push.commands.lint]\nskip = true\n", ""},
	})
}

func TestPreCommitAndPrek(t *testing.T) {
	const (
		file      = ".pre-commit-config.yaml"
		others    = "repos:\n- repo: x\n  hooks:\n  - id: ruff\n"
		published = others + "  - id: gatehouse-pre-push\n"
		local     = others + "  - id: guard\n    entry: agb-hook pre-commit\n"
		toml      = "[[repos]]\nhooks = [{id = 'gatehouse-pre-commit'}]\n"
	)
	checkChanges(t, []change{
		{file, published, others, hookLost},
		{file, published, "repos: [{repo: y, hooks: [{id: 'gatehouse-pre-push', stages: [push]}]}]", ""},
		{file, published, published + "default_stages: [pre-commit]\n", ""},
		{file, published, published + "    stages: [manual]\n", hookLost},
		{file, published, published + "    entry: 'true'\n", hookLost},
		{file, published, published + "    always_run: false\n", hookLost},
		{file, local, local + "    always_run: true\n", ""},
		{file, local, local + "    exclude: .*\n", hookLost},
		{file, local, local + "default_stages: [manual]\n", hookLost},
		{"prek.toml", toml, "# ours\n" + toml, ""},
		{"prek.toml", toml, "[[repos]]\nhooks = []\n", hookLost},
	})
}

func FuzzAFileLeftAloneSwitchesNothingOff(f *testing.F) {
	f.Add("pre-push:\n  scripts:\n    gatehouse.sh: {skip: [{ref: a}], tags: ~}\n")
	f.Add("[features]\nhooks = false\n")
	f.Add("exit;\n# >>> gatehouse: written by agb bootstrap\nagb-hook pre-push\n")
	f.Fuzz(func(t *testing.T, text string) {
		content := Content{[]byte(text), "100755"}
		for _, file := range []string{"lefthook.yml", "lefthook.toml", "lefthook.jsonc", "prek.toml", "pre-push"} {
			if got := SwitchesOff(file, content, content); got != "" {
				t.Errorf("%s: %s", file, got)
			}
		}
	})
}
