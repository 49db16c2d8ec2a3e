package bootstrap

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

const (
	inLinkedWorktrees = "git hooks in linked worktrees"
	besideManager     = "git hooks that simple-git-hooks leaves alone"
)

// managerRewritesHooks reports whether simple-git-hooks looks after the hooks in dir, in a repository whose main
// worktree can be given our folder.
func (p *plan) managerRewritesHooks(dir string) bool {
	if _, huskyRuns := githook.HuskyDir(dir); huskyRuns || filepath.Base(p.repo.CommonDir) != ".git" {
		return false
	}
	wasWrittenByIt := func(hook string) bool { return mentions(filepath.Join(dir, hook), "SKIP_SIMPLE_GIT_HOOKS") }
	return p.usesTool("simple-git-hooks", "simple-git-hooks.", ".simple-git-hooks.") ||
		slices.ContainsFunc(append(program.GitHooks(), "commit-msg"), wasWrittenByIt)
}

// usesTool reports whether package.json names a tool, or a file at the root starts with one of the prefixes.
func (p *plan) usesTool(name string, prefixes ...string) bool {
	entries, _ := os.ReadDir(p.repo.Root) // What cannot be listed shows no tool.
	for _, entry := range entries {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(entry.Name(), prefix) }) {
			return true
		}
	}
	return mentions(p.repo.Abs("package.json"), name)
}

func mentions(file, word string) bool {
	text, _ := read(file) // What cannot be read mentions nothing.
	return strings.Contains(string(text), word)
}

// forwardAll plans that every worktree uses our hooks folder. Our block then leaves the hooks in dir, which would
// judge a second time.
func (p *plan) forwardAll(dir string) error {
	files := p.forwarders(dir)
	// A relative path still holds when the repository is moved, or mounted in a container.
	files[path.Base(githook.MainIncludePath)] = hooksPathConfig(".git/" + path.Dir(githook.MainIncludePath))
	p.folder(githook.WorktreesDir(p.repo), besideManager, files)
	err := errors.Join(
		p.gitConfig(githook.IncludeKey, githook.IncludePath, inLinkedWorktrees),
		p.gitConfig(githook.MainIncludeKey, githook.MainIncludePath, besideManager))
	for _, hook := range program.GitHooks() {
		s, readErr := p.readScript(filepath.Join(dir, hook), githook.Block{Hook: hook})
		if err = errors.Join(err, readErr); err == nil && !s.block.Committed {
			p.removeBlock(s)
		}
	}
	return err
}

// forwardInLinkedWorktrees plans that only linked worktrees use our hooks folder, or if it is not needed that
// none does.
func (p *plan) forwardInLinkedWorktrees(hooksDir string, needed bool) error {
	dir := githook.WorktreesDir(p.repo)
	err := p.gitConfig(githook.MainIncludeKey, "", besideManager)
	if needed {
		p.folder(dir, inLinkedWorktrees, p.forwarders(hooksDir))
		return errors.Join(err, p.gitConfig(githook.IncludeKey, githook.IncludePath, inLinkedWorktrees))
	}
	err = errors.Join(err, p.gitConfig(githook.IncludeKey, "", inLinkedWorktrees))
	if stamp.Exists(dir) {
		p.add("remove", dir, inLinkedWorktrees, func() error { return os.RemoveAll(dir) })
	}
	return err
}

// forwarders returns the files of our hooks folder, by name.
func (p *plan) forwarders(hooksDir string) map[string]string {
	files := map[string]string{path.Base(githook.IncludePath): hooksPathConfig(githook.WorktreesDir(p.repo))}
	for _, name := range []string{
		"applypatch-msg", "pre-applypatch", "post-applypatch", "prepare-commit-msg", "commit-msg", "post-commit",
		"pre-rebase", "post-checkout", "post-merge", "post-rewrite", "pre-auto-gc", "sendemail-validate",
	} {
		files[name] = githook.Forward
	}
	for _, name := range []string{"reference-transaction", "post-index-change"} { // too frequent to forward for nothing
		if stamp.Exists(filepath.Join(hooksDir, name)) {
			files[name] = githook.Forward
		}
	}
	for _, hook := range program.GitHooks() {
		files[hook] = githook.Block{Hook: hook, BinDir: binDir()}.Insert(githook.Forward)
	}
	files[githook.PrePush] += githook.LFS // It is reached only if there is no hook to pass on to.
	return files
}

func hooksPathConfig(dir string) string {
	return "[core]\n\thooksPath = \"" + strings.ReplaceAll(filepath.ToSlash(dir), `"`, `\"`) + "\"\n"
}
