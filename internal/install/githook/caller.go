package githook

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
)

// Legacy ends the name of a hook that pre-commit and prek run besides their
// own, and never overwrite.
const Legacy = ".legacy"

// IsPreCommits reports whether pre-commit or prek generated a hook script.
func IsPreCommits(script string) bool { return strings.Contains(script, "hook-impl") }

// Live reports whether both of git's hooks look as if they reach ours. It runs
// nothing.
func Live(repo *git.Repo) bool {
	return !slices.ContainsFunc(repo.HookFiles(), func(file string) bool { return !IsExecutable(file) || Caller(repo, file) == "" })
}

// Caller returns the file that calls agb-hook when git runs the hook at file:
// that hook, or a script or the configuration of the manager that generated it.
// It returns "" if there is none.
func Caller(repo *git.Repo, file string) string {
	for _, candidate := range append([]string{file}, managersFiles(repo, file)...) {
		text, _ := os.ReadFile(candidate) // a missing file calls nothing
		above, _, hasBlock := strings.Cut(string(text), opening)
		if hooks.CallsGitHook(text, filepath.Base(file)) && (!hasBlock || !strings.Contains(above, "exit")) {
			return candidate
		}
	}
	return ""
}

// managersFiles returns the files that a generated hook goes on to.
func managersFiles(repo *git.Repo, file string) (files []string) {
	generated, err := os.ReadFile(file)
	hook := filepath.Base(file)
	switch husky, huskyRuns := HuskyDir(filepath.Dir(file)); {
	case err != nil:
	case huskyRuns:
		files = append(files, filepath.Join(husky, hook))
	case IsPreCommits(string(generated)):
		if IsExecutable(file + Legacy) {
			files = append(files, file+Legacy)
		}
		files = append(files, repo.Abs(".pre-commit-config.yaml"))
	case strings.Contains(string(generated), "lefthook"):
		config, _, _ := lefthook.Find(repo.Root) // without one, it runs nothing
		if config.Runs(hook) {
			files = append(files, repo.Abs(config.Script(hook)))
		}
		files = append(files, repo.Abs(config.File))
	}
	return files
}
