package hooks

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/install/program"
)

func TestPowerShellEntries(t *testing.T) {
	pwsh, err := exec.LookPath("pwsh")
	if _, noSh := os.Stat("/bin/sh"); err != nil || noSh != nil {
		t.Skip("needs pwsh and /bin/sh")
	}
	bin, unguarded, repo := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "[a] b")
	inside := filepath.Join(repo, ".adlc", "tickets")
	echoes := "#!/bin/sh\nread -r payload; echo \"$1 got $payload\" >&2; exit 2\n"
	if err := errors.Join(os.MkdirAll(inside, 0o777), os.WriteFile(filepath.Join(bin, program.Name), []byte(echoes), 0o755)); err != nil {
		t.Fatal(err)
	}
	const call, missing = "hooks.PreToolUse.0.hooks.0.commandWindows", "hooks.PreToolUse.1.hooks.0.commandWindows"
	for _, c := range []struct {
		client                 Client
		entry, path, dir, want string
		exit                   int
	}{
		{Codex, call, bin, inside, "codex got {é}", 2},
		{Codex, call, unguarded, inside, "", 0},
		{Codex, missing, bin, inside, "", 0},
		{Codex, missing, unguarded, inside, "go install", 2},
		{Codex, missing, unguarded, unguarded, "", 0},
		{Copilot, "hooks.preToolUse.1.powershell", unguarded, inside, `{"permissionDecision":"deny"`, 0},
	} {
		cmd := exec.Command(pwsh, "-NoProfile", "-Command", gjson.Get(mustInstall(t, c.client, ""), c.entry).Str)
		cmd.Dir, cmd.Stdin = c.dir, strings.NewReader("{é}\n")
		cmd.Env = []string{"PATH=" + c.path, "HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off"}
		out, _ := cmd.CombinedOutput()
		if !strings.Contains(string(out), c.want) || (len(out) == 0) != (c.want == "") || cmd.ProcessState.ExitCode() != c.exit {
			t.Errorf("%+v: exit %d, %q", c, cmd.ProcessState.ExitCode(), out)
		}
	}
}
