package githook

import (
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Where our block cannot stay in the hooks that git would run, git is given a hooks folder of ours, through a
// conditional include. Its scripts run our hooks, and pass every hook on to where git would have looked.
const (
	// IncludeKey is the git config key of the include for linked worktrees, and IncludePath its value. A relative
	// core.hooksPath names a folder in each worktree, and a new worktree seldom has it: husky's is ignored by git.
	IncludeKey  = "includeIf.gitdir:./worktrees/.path"
	IncludePath = "hooks/gatehouse-worktrees/config"

	// MainIncludeKey and MainIncludePath do the same for the main worktree. The manager simple-git-hooks rewrites
	// or deletes every hook at each install, but it does not follow includes, and so leaves our folder alone.
	MainIncludeKey  = "includeIf.gitdir:**/.git.path"
	MainIncludePath = "hooks/gatehouse-worktrees/main-config"

	// Forward is the script that passes a hook on.
	Forward = Shebang + `hook=$(git config --no-includes --type=path core.hooksPath || echo "${0%/*}/..")/${0##*/}
[ ! -x "$hook" ] || exec "$hook" "$@"
`
)

// WorktreesDir returns the hooks folder of ours.
func WorktreesDir(repo *git.Repo) string {
	return filepath.Dir(filepath.Join(repo.CommonDir, filepath.FromSlash(IncludePath)))
}

// HooksPath returns core.hooksPath as the user has set it, or "".
func HooksPath(repo *git.Repo) (string, error) {
	out, err := repo.Output("config", "-z", "--type=path", "--get-all", "core.hooksPath")
	if err != nil && git.ExitCode(err) != 1 { // 1: it is not set
		return "", err
	}
	for _, path := range slices.Backward(git.SplitZ(out)) {
		if filepath.Base(path) != filepath.Base(WorktreesDir(repo)) {
			return path, nil
		}
	}
	return "", nil
}

// HuskyDir returns the folder of the scripts that husky runs, if dir is the
// folder of its generated hooks.
func HuskyDir(dir string) (string, bool) { return filepath.Dir(dir), filepath.Base(dir) == "_" }
