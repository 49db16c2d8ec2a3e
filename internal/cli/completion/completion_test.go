package completion

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
)

var program = cli.Command{
	Name:   "prog",
	Shared: func(flags *pflag.FlagSet) { flags.String("project", "", "") },
	Subcommands: []cli.Command{
		{Name: "ticket", Subcommands: []cli.Command{
			{Name: "add", Flags: func(flags *pflag.FlagSet) cli.Action {
				flags.String("title", "", "")
				return nil
			}},
			{Name: "list"},
		}},
		{Name: "tidy"},
		{Name: "other"},
	},
}

// Each shell that is installed loads its script and completes some lines.
func TestInRealShells(t *testing.T) {
	for shell, driver := range map[string][]string{
		"bash": {"bash", "-c", `. ./script.ps1; l='%s'; read -ra COMP_WORDS <<<"${l}_"; COMP_CWORD=$((${#COMP_WORDS[@]}-1))
			COMP_WORDS[COMP_CWORD]=${l##* }; _prog; echo "${COMPREPLY[@]}"`},
		"zsh": {"zsh", "-fc", `compdef() {}; _files() {}; compadd() { shift; echo ${(M)@:#$words[-1]*} }
			. ./script.ps1; l='%s'; words=("${(@s: :)l}"); CURRENT=$#words; _prog`},
		"fish":       {"fish", "--no-config", "-c", `source script.ps1; complete -C '%s'; true`},
		"powershell": {"pwsh", "-NoProfile", "-c", `. ./script.ps1; $l='%s'; (TabExpansion2 $l $l.Length).CompletionMatches.CompletionText`},
	} {
		t.Run(shell, func(t *testing.T) {
			if _, err := exec.LookPath(driver[0]); err != nil {
				t.Skip(err)
			}
			dir := t.TempDir()
			script, err := Script(program, shell)
			if err != nil {
				t.Fatal(err)
			}
			// PowerShell needs the extension, and the others do not mind it.
			if err := os.WriteFile(filepath.Join(dir, "script.ps1"), []byte(script), 0o600); err != nil {
				t.Fatal(err)
			}
			for line, want := range map[string]string{
				"prog ti":                 "ticket tidy",
				"prog ticket ":            "add list",
				"prog ticket add T1 --ti": "--title",
				"prog tidy --pro":         "--project",
			} {
				last := len(driver) - 1
				cmd := exec.Command(driver[0], append(slices.Clone(driver[1:last]), fmt.Sprintf(driver[last], line))...)
				cmd.Dir, cmd.Env = dir, []string{"HOME=" + t.TempDir(), "POWERSHELL_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1"}
				out, err := cmd.CombinedOutput()
				if got := strings.Join(strings.Fields(string(out)), " "); err != nil || got != want {
					t.Errorf("%q: got %q, %v; want %q", line, got, err, want)
				}
			}
		})
	}
}
