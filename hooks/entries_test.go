package hooks

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/install/program"
)

func TestOneEntryRunsBeforeACallAndOneAfter(t *testing.T) {
	for _, client := range Clients() {
		l := layoutOf(client)
		installed, _ := Installed(client, []byte(mustInstall(t, client, "")))
		running := func(tool string) int {
			return len(slices.DeleteFunc(slices.Clone(installed), func(e Entry) bool {
				return e.Event != l.before && e.Event != l.after[0] || !e.Matches(tool)
			}))
		}
		for _, tool := range append(strings.Split(l.editTools, "|"), "Agent", "Task", "mcp__fs__Read", "ReadAndFix") {
			if got := running(tool); got != 2 {
				t.Errorf("%s: %d entries run around %s", client, got, tool)
			}
		}
		for tool := range strings.FieldsFuncSeq(l.unseenTools, func(r rune) bool { return r == '|' }) {
			if running(tool) != 0 || actionOf(tool) != reads {
				t.Errorf("%s: an entry runs for %s, or it may write", client, tool)
			}
		}
	}
}

// A launcher starts an entry's command as some client does.
type launcher struct {
	name, shell string
	clients     []Client
	args        func(command, payload string) (args []string, stdin string)
}

func launchers() []launcher {
	posix := func(command, payload string) ([]string, string) { return []string{"-c", command}, payload }
	powerShell := func(command, payload string) ([]string, string) {
		return []string{"-NoProfile", "-Command", command + "; if ($LASTEXITCODE -ne 0) { exit $LASTEXITCODE }"}, payload
	}
	pipeline := func(command, payload string) ([]string, string) {
		return []string{"-NoProfile", "-Command", "'" + payload + "' | & { $input | " + command + " }"}, ""
	}
	return []launcher{
		{"sh", "sh", Clients(), posix},
		{"bash", "bash", []Client{Gemini, Cursor}, posix},
		{"zsh", "zsh", []Client{Codex, Cursor}, posix},
		{"PowerShell", "pwsh", []Client{Codex, Copilot, Gemini, Cursor}, powerShell},
		{"pipeline", "pwsh", []Client{Cursor}, pipeline},
	}
}

func (l launcher) commandBefore(t *testing.T, client Client) string {
	settings := mustInstall(t, client, "")
	installed, _ := Installed(client, []byte(settings))
	if key := layoutOf(client).windowsKey; key != "" && l.shell == "pwsh" {
		return gjson.Get(settings, installed[0].path+"."+key).Str
	}
	return installed[0].Command
}

func TestEntriesInEachShell(t *testing.T) {
	bin, unguarded := t.TempDir(), t.TempDir()
	inside := filepath.Join(t.TempDir(), "[a] b", ".adlc", "tickets")
	echoes := "#!/bin/sh\nread -r payload; echo \"$* got $payload\" >&2; exit 2\n"
	err := errors.Join(os.MkdirAll(inside, 0o777), os.WriteFile(filepath.Join(bin, program.Name), []byte(echoes), 0o755))
	if err != nil {
		t.Fatal(err)
	}
	for _, l := range launchers() {
		t.Run(l.name, func(t *testing.T) {
			shell, err := exec.LookPath(l.shell)
			if _, noSh := os.Stat("/bin/sh"); err != nil || noSh != nil {
				t.Skip("needs /bin/sh and " + l.shell)
			}
			for _, client := range l.clients {
				tool, _, _ := strings.Cut(layoutOf(client).editTools, "|")
				edit := `{"tool_name": "` + tool + `", "text": "é"}`
				other := `{"tool_name":"Bash","command":"echo \"name\":\"` + tool + `\""}`
				refusal := Refuse(client, Event{}, program.NotInstalled+
					" Edits are refused until the user installs it. "+program.InstallStep)
				for _, c := range []struct {
					path, dir, payload, want string
					exit                     int
				}{
					{bin, inside, edit, string(client) + " got " + edit + "\n", 2},
					{unguarded, inside, edit, refusal.Stdout + refusal.Stderr, refusal.Exit},
					{unguarded, inside, other, "", 0},
					{unguarded, unguarded, edit, "", 0},
				} {
					args, stdin := l.args(l.commandBefore(t, client), c.payload)
					cmd := exec.Command(shell, args...)
					cmd.Dir, cmd.Stdin = c.dir, strings.NewReader(stdin)
					cmd.Env = []string{
						"PATH=" + c.path, "HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off",
					}
					if out, _ := cmd.CombinedOutput(); string(out) != c.want || cmd.ProcessState.ExitCode() != c.exit {
						t.Errorf("%s, %+v: exit %d, %q", client, c, cmd.ProcessState.ExitCode(), out)
					}
				}
			}
		})
	}
}
