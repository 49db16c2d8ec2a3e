package githook

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Legacy ends the name of a hook that pre-commit and prek run besides their
// own, and never overwrite.
const Legacy = ".legacy"

// IsPreCommits reports whether pre-commit or prek generated a hook script.
func IsPreCommits(script string) bool { return strings.Contains(script, "hook-impl") }

// Managed returns the script with our block that lefthook, pre-commit or prek
// runs from its generated hook at file, or "" if there is none.
func Managed(repo *git.Repo, file string) string {
	generated, _ := os.ReadFile(file)    // a missing hook runs nothing,
	lefthook, _, _ := FindLefthook(repo) // and so does a missing configuration
	var ours string
	switch hook := filepath.Base(file); {
	case IsPreCommits(string(generated)):
		ours = file + Legacy
	case strings.Contains(string(generated), "lefthook") && lefthook.Runs(hook):
		ours = repo.Abs(lefthook.Script(hook))
	}
	if script, _ := os.ReadFile(ours); !Has(string(script)) || !IsExecutable(ours) {
		return ""
	}
	return ours
}
