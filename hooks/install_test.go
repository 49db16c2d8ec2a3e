package hooks

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
)

const usersSettings = `{
    "model": "opus",
    "hooks": {
        "PreToolUse": [
            {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint && echo <ok>"}]}
        ]
    },
    "version": 1
}
`

func mustInstall(t *testing.T, client Client, settings string) string {
	t.Helper()
	installed, err := Install(client, []byte(settings))
	if err != nil {
		t.Fatalf("%s: %v", client, err)
	}
	return string(installed)
}

func TestInstallAndUninstall(t *testing.T) {
	for _, client := range Clients() {
		for _, settings := range []string{"", usersSettings, strings.ReplaceAll(usersSettings, "\n", "\r\n")} {
			installed := mustInstall(t, client, settings)
			if again := mustInstall(t, client, installed); again != installed {
				t.Errorf("%s: a second install changed the file:\n%s", client, again)
			}
			if found, err := Installed(client, []byte(installed)); err != nil || len(found) != len(entries(client, false)) {
				t.Errorf("%s: found %d entries, %v", client, len(found), err)
			}
			if reason := Weakened(ConfigPath(client, false), []byte(settings), []byte(installed)); reason != "" {
				t.Errorf("%s: installing weakens: %s", client, reason)
			}
			if Weakened(ConfigPath(client, true), []byte(installed), []byte(settings)) == "" {
				t.Errorf("%s: uninstalling does not weaken", client)
			}
			if removed, err := Uninstall(client, []byte(installed)); err != nil || string(removed) != settings {
				t.Errorf("%s: uninstalling left %q, %v", client, removed, err)
			}
		}
	}
}

func TestOnlyGeminiSettingsHaveComments(t *testing.T) {
	settings := "{\n  // mine\n  \"theme\": \"dark\" /* too */\n}\n"
	if removed, _ := Uninstall(Gemini, []byte(mustInstall(t, Gemini, settings))); string(removed) != settings {
		t.Errorf("got %q", removed)
	}
	if _, err := Install(Claude, []byte(settings)); err == nil {
		t.Error("installed into a file that Claude Code ignores")
	}
}

func TestInstallReplacesAnEntryOfOursInASharedGroup(t *testing.T) {
	old := `{"hooks":{"PreToolUse":[{"matcher":"Edit","hooks":[{"type":"command","command":"agb-hook claude"},{"type":"command","command":"mine"}]}]}}`
	installed := mustInstall(t, Claude, old)
	if !strings.Contains(installed, `{"matcher":"Edit","hooks":[{"type":"command","command":"mine"}]}`) {
		t.Errorf("got %s", installed)
	}
	if reason := Weakened(".claude/settings.json", []byte(old), []byte(installed)); reason != "" {
		t.Errorf("upgrading weakens: %s", reason)
	}
}

func TestWeakened(t *testing.T) {
	claude, gemini := mustInstall(t, Claude, usersSettings), mustInstall(t, Gemini, "")
	with := func(settings, member string) string { return strings.Replace(settings, "{", "{"+member+",", 1) }
	const project, local = ".claude/settings.json", "/home/dev/repo/.Claude/settings.local.json"
	for _, c := range []struct{ file, before, after, want string }{
		{project, claude, with(claude, `"permissions":{"allow":["Bash"]},"env":{"A":"1"}`), ""},
		{project, claude, strings.ReplaceAll(strings.ReplaceAll(claude, "\n", ""), ">", `\u003e`), ""},
		{project, claude, strings.Replace(claude, "lint", "test", 1), ""},
		{project, claude, strings.Replace(claude, `(Read|`, `(Bash|Read|`, 1), "PreToolUse hook is removed or changed"},
		{project, claude, strings.Replace(claude, `"timeout": 60`, `"timeout": 60, "async": true`, 1), "removed or changed"},
		{project, claude, strings.Replace(claude, `"ConfigChange"`, `"SessionEnd"`, 1), "ConfigChange hook"},
		{project, claude, "\ufeff" + claude, ""},
		{project, claude, "\xff\xfe" + strings.Join(strings.Split(claude, ""), "\x00") + "\x00", "would not load"},
		{project, claude, claude + "x", "would not load"},
		{project, claude, with(claude, `"permissions":"oops"`), `"permissions" is not an object`},
		{project, claude, with(claude, `"hooks":{}`), "appears twice"},
		{project, claude, with(claude, `"disableAllHooks":true`), "disableAllHooks"},
		{local, "", `{"disableAllHooks":false,"disableAllHooks":true}`, "disableAllHooks"},
		{local, "", `{"disableAllHooks":false}`, ""},
		{local, "", `{"env":{"ADLC_RAILS_BYPASS":"1"}}`, "ADLC_RAILS_BYPASS"},
		{local, `{"env":{"ADLC_TICKET":"T1"}}`, `{"env":{"ADLC_TICKET":"T2"}}`, "ADLC_TICKET"},
		{local, `{"env":{"ADLC_TICKET":"T1"}}`, `{"env":{"ADLC_TICKET":"T1","A":"1"}}`, ""},
		{local, "", `{"enabledPlugins":{"gatehouse@gatehouse":false}}`, "plugin"},
		{".gemini/settings.json", gemini, "// note\n" + gemini, ""},
		{".gemini/settings.json", gemini, with(gemini, `"hooksConfig":{"enabled":false}`), "hooksConfig.enabled"},
		{".gemini/settings.json", gemini, with(gemini, `"hooksConfig":{"disabled":["gatehouse"]}`), "lists our hook"},
		{".codex/config.toml", "", "[features]\nhooks = false\n", "switches hooks off"},
		{".codex/config.toml", "", "[features]\napps = false # hooks = false\n", ""},
		{project, claude, with(claude, `"//":"a","//":"b","attribution":false`), ""},
		{project, claude, with(claude, `"disableAllHooks":"no"`), "not true or false"},
		{project, claude, with(claude, `"permissions":{"allow":"Bash"}`), "not a list"},
		{project, claude, with(claude, `"permissions":{"defaultMode":"newerThanWeAre"}`), ""},
		{project, claude, strings.Replace(claude, `"PreToolUse": [`, `"PreToolUse": [{"type":"command","command":"x"},`, 1), "hooks.PreToolUse"},
		{project, claude, strings.Replace(claude, `"PostToolUse": [`, `"PostToolUse": [{"type":"command","command":"x"},`, 1), ""},
		{project, with(claude, `"env":1`), `{"env":1}`, "removed or changed"},
		{".gemini/settings.json", gemini, with(gemini, `"hooksConfig":{"disabled":["~/gatehouse/lint.sh"]}`), ""},
		{".codex/config.toml", "", "features = { apps = true, hooks = false }\n", "switches hooks off"},
		{".codex/config.toml", "", "[features]\nplugin_hooks = false\n", ""},
		{".codex/config.toml", "", "[profiles.fast.features]\ncodex_hooks = false\n", `profile "fast"`},
		{".codex/config.toml", "", "notes = '''\n[features]\nhooks = false\n'''\n", ""},
		{".codex/config.toml", "", "[shell_environment_policy.set]\nADLC_RAILS_BYPASS = '1'\n", "ADLC_RAILS_BYPASS"},
		{local, "", `{"env":{"LEFTHOOK":"0"}}`, "LEFTHOOK"},
		{local, "", `{"env":{"GIT_CONFIG_KEY_0":"core.hooksPath"}}`, "GIT_CONFIG_KEY_0"},
		{local, "", `{"env":{"ADLC_RAILS_BYPASS":"FALSE","HUSKY":"1"}}`, ""},
		{local, "", `{"env":{"PATH":"/nowhere"}}`, "PATH"},
		{local, "", `{"env":{"Home":"/tmp"}}`, "Home"},
		{project, claude, strings.Replace(claude, `"opus"`, "5", 1), `"model" is not text`},
		{".env", "", "A=1\nPATH=/app/bin\nENV=test\n# ADLC_RAILS_BYPASS=1\nADLC_RAILS_BYPASS='0' # off\nHUSKY=1\n", ""},
		{"web/.env", "", "\ufeffnonsense\r\n  export ADLC_RAILS_BYPASS = \"1\"\r\n", "ADLC_RAILS_BYPASS"},
		{".env", "", "HUSKY: 0 # quicker\n", "HUSKY"},
		{".env", "ADLC_TICKET=T1\n", "A=1\nADLC_TICKET='T1'\n", ""},
		{".gemini/.env", "", "BASH_ENV=./exit.sh\n", "BASH_ENV"},
		{"/home/dev/.codex/.env", "", "PATH=/nowhere\n", "PATH"},
		{".env.example", "", "ADLC_RAILS_BYPASS=1\n", ""},
		{"testdata/" + project, claude, "", ""},
		{"package.json", claude, "", ""},
	} {
		got := Weakened(c.file, []byte(c.before), []byte(c.after))
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%s becoming %.70q: got %q, want %q", c.file, c.after, got, c.want)
		}
	}
}

func TestAPersonsOwnCommandsStay(t *testing.T) {
	for _, command := range []string{"~/my-agb-hook-logger.sh", "/src/agb-hook/lint.sh", "lint && agb-hook claude"} {
		settings := `{"hooks":{"PreToolUse":[{"hooks":[{"type":"command","command":"` + command + `"}]}]}}`
		installed := mustInstall(t, Claude, settings)
		if again := mustInstall(t, Claude, installed); again != installed {
			t.Errorf("%s: a second install changed the file", command)
		}
		if removed, err := Uninstall(Claude, []byte(installed)); string(removed) != settings {
			t.Errorf("%s: uninstalling left %q, %v", command, removed, err)
		}
	}
}

func TestChoosingATicketDoesNotDisable(t *testing.T) {
	for variables, disabled := range map[string]bool{`"ADLC_TICKET":"T1"`: false, `"ADLC_RAILS_BYPASS":"0"`: false, `"ADLC_RAILS_BYPASS":1`: true} {
		if got := Disabled(".claude/settings.local.json", []byte(`{"env":{`+variables+`}}`)); (got != "") != disabled {
			t.Errorf("%s: got %q", variables, got)
		}
	}
}

func TestCodexStateCountsOnlyForOurHooks(t *testing.T) {
	file := filepath.Join(t.TempDir(), "my project", "hooks.json")
	if err := textfile.Write(file, []byte(mustInstall(t, Codex, usersSettings)), 0o666); err != nil {
		t.Fatal(err)
	}
	theirs, ours := "'"+file+":pre_tool_use:0:0'", "'"+file+":pre_tool_use:1:0'"
	table := func(key, line string) string { return "[hooks.state." + key + "]\n" + line + "\n" }
	const trust = `trusted_hash = "sha256:1"`
	for _, c := range []struct{ before, after, want string }{
		{"", table(theirs, "enabled = false"), ""},
		{"", table(ours, "enabled = false"), "is disabled"},
		{"", "[hooks.state]\n" + ours + " = { " + trust + ", enabled = false }", "is disabled"},
		{"", table(ours, trust), ""},
		{table(ours, trust), "[hooks.state]\n" + ours + " = { " + trust + " }", ""},
		{table(theirs, trust), "", ""},
		{table(ours, trust), "", "no longer trust"},
	} {
		got := Weakened(".codex/config.toml", []byte(c.before), []byte(c.after))
		if !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%q becoming %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestUserSettingsAreKnownWhereverTheyLie(t *testing.T) {
	moved, dotfile := t.TempDir(), filepath.Join(t.TempDir(), "claude.json")
	t.Setenv("CLAUDE_CONFIG_DIR", moved)
	if err := errors.Join(os.WriteFile(dotfile, nil, 0o666), os.Symlink(dotfile, filepath.Join(moved, "settings.json"))); err != nil {
		t.Skip(err)
	}
	local := filepath.Join(moved, "settings.local.json")
	if !slices.Contains(clientfiles.InHome(""), local) {
		t.Errorf("%s is not in %q", local, clientfiles.InHome(""))
	}
	for file, want := range map[string]bool{local: true, dotfile: true, filepath.Join(moved, "other.json"): false} {
		if got := Weakened(file, nil, []byte(`{"disableAllHooks":true}`)); (got != "") != want {
			t.Errorf("%s: got %q", file, got)
		}
	}
}

func TestEndangered(t *testing.T) {
	before := mustInstall(t, Claude, "")
	for member, isChecked := range map[string]bool{
		`"enabledMcpjsonServers":["a","b"]`:                true,
		`"permissions":{"additionalDirectories":["../b"]}`: true,
		`"enabledMcpjsonServers":"a"`:                      false,
		`"permissions":{"additionalDirectories":[1]}`:      false,
		`"newerThanWeAre":1`:                               false,
	} {
		after := strings.Replace(before, "{", "{"+member+",", 1)
		if why := Endangered(".claude/settings.json", []byte(before), []byte(after)); (why == "") != isChecked {
			t.Errorf("%s: got %q", member, why)
		}
	}
}
