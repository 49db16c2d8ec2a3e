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
	root, isLinked := p.repo.Root, p.repo.GitDir != p.repo.CommonDir
	// On Windows and in a worktree of a bare repository, the client looks for its local settings only where it starts.
	if runtime.GOOS == "windows" || isLinked && filepath.Base(p.repo.CommonDir) != ".git" {
		if !p.Remove && !userHasHooks(hooks.Claude) {
			p.advise("Start Claude Code at the repository's root: in a subfolder it skips these hooks, " +
				"unless you run `agb bootstrap --user` too.")
		}
		return nil
	}
	if isLinked { // The main worktree's file serves the linked ones too.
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
