package hookfiles

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
)

// Live reports whether git's hooks for a commit and a push look as if they reach ours. It runs nothing.
func Live(repo *git.Repo) bool {
	for _, file := range repo.HookFiles() {
		if filepath.Base(file) == githook.PreMergeCommit { // Older set-ups lack it, and a push judges merges too.
			continue
		}
		if !githook.IsExecutable(file) || Caller(repo, file) == "" {
			return false
		}
	}
	return true
}

// Caller returns the file that calls agb-hook when git runs the hook at file: that hook, or a script or the
// configuration of the manager that generated it. It returns "" if there is none.
func Caller(repo *git.Repo, file string) string {
	content, err := textfile.ReadBytes(file)
	if err != nil {
		return ""
	}
	script, hook := string(content), filepath.Base(file)
	huskyDir, isHuskys := githook.HuskyDir(filepath.Dir(file))
	switch {
	case githook.Calls(script, hook):
		return file
	case isHuskys:
		return ifCalls(filepath.Join(huskyDir, hook), hook)
	case githook.IsPreCommits(script):
		return preCommitCaller(repo, file)
	case strings.Contains(script, "lefthook"):
		return lefthookCaller(repo, hook)
	}
	return ""
}

// ifCalls returns file if it is a script that calls our hook of that name, or else "".
func ifCalls(file, hook string) string {
	script, _ := textfile.ReadBytes(file) // A missing file calls nothing.
	if githook.Calls(string(script), hook) {
		return file
	}
	return ""
}

func preCommitCaller(repo *git.Repo, file string) string {
	hook := filepath.Base(file)
	if legacy := file + githook.Legacy; githook.IsExecutable(legacy) && ifCalls(legacy, hook) != "" {
		return legacy
	}
	for _, name := range preCommitFiles() {
		content, _ := textfile.ReadBytes(repo.Abs(name)) // A missing file calls nothing.
		if slices.ContainsFunc(preCommitEntries(name, content), func(e preCommitEntry) bool { return e.hook == hook }) {
			return repo.Abs(name)
		}
	}
	return ""
}

func lefthookCaller(repo *git.Repo, hook string) string {
	configs := lefthook.Loaded(Disk(repo))
	for _, config := range configs {
		if config.RunsScript(hook) {
			if script := ifCalls(repo.Abs(configs[0].Script(hook)), hook); script != "" {
				return script
			}
		}
		if config.RunsCommand(hook) {
			return repo.Abs(config.File)
		}
	}
	return ""
}
