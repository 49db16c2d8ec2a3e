package bootstrap

import (
	"path/filepath"
	"runtime"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
)

// subfolders plans the entries for a session of Claude Code that starts below the repository's root.
func (p *plan) subfolders() error {
	if runtime.GOOS == "windows" { // There the client looks for its local settings only where it starts.
		if !p.Remove && !userHasHooks(hooks.Claude) {
			p.advise("Start Claude Code at the repository's root: in a subfolder it skips these hooks, " +
				"unless you run `agb bootstrap --user` too.")
		}
		return nil
	}
	root := p.repo.Root
	if filepath.Base(p.repo.CommonDir) == ".git" { // The main worktree's file serves the linked ones too.
		root = filepath.Dir(p.repo.CommonDir)
	}
	file := filepath.Join(root, clientfiles.ClaudeLocal)
	if rel, inside := git.Within(git.RealPath(root), git.RealPath(file)); inside && !p.Remove {
		exclude := filepath.Join(p.repo.CommonDir, "info", "exclude")
		if err := p.addLines(exclude, "keeps local settings out of git on every branch", []string{"/" + rel}); err != nil {
			return err
		}
	}
	return p.editEntries(hooks.Claude, file, "Claude Code hooks, when it starts in a subfolder", hooks.InstallLocal)
}
