package githook

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Live reports whether both of git's hooks look as if they reach ours, directly
// or through a hook manager. It runs nothing.
func Live(repo *git.Repo) bool {
	for _, file := range repo.HookFiles() {
		if !IsExecutable(file) {
			return false
		}
		if husky, ok := HuskyDir(filepath.Dir(file)); ok && reachesUs(filepath.Join(husky, filepath.Base(file))) {
			continue
		}
		if !reachesUs(file) {
			return false
		}
	}
	return true
}

func reachesUs(file string) bool {
	data, _ := os.ReadFile(file) // A missing script reaches nothing.
	script := string(data)
	if before, _, found := strings.Cut(script, opening); found {
		return !strings.Contains(before, "exit") && strings.Contains(script, "agb-hook pre-")
	}
	return strings.Contains(script, "agb-hook pre-") || strings.Contains(script, "lefthook") || IsPreCommits(script)
}
