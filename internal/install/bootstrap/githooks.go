package bootstrap

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
)

var hookNames = []string{githook.PreCommit, githook.PrePush}

// gitHooks plans our block in the scripts that git runs now, and in those that
// a hook manager keeps, since a manager overwrites the first kind at will.
func (p *plan) gitHooks() error {
	configured, err := githook.HooksPath(p.repo)
	if err != nil {
		return err
	}
	dir := filepath.Clean(cmp.Or(configured, filepath.Join(p.repo.CommonDir, "hooks")))
	relative := !filepath.IsAbs(dir)
	if relative {
		dir = filepath.Join(p.repo.Root, dir)
	}
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		p.advise("core.hooksPath is %s, which switches every git hook off. "+
			"Unset it and run `agb bootstrap` again.", configured)
		return nil
	}
	if _, own := git.Within(p.repo.CommonDir, dir); p.Remove && !own && !p.isCommitted(dir) {
		p.advise("Other repositories may use the git hooks in %s, so they stay. "+
			"To take ours out, delete the lines from `>>> gatehouse` to `<<< gatehouse`.", dir)
		return p.lefthook()
	}
	for _, hook := range hookNames {
		err = errors.Join(err, p.gitHook(dir, hook))
	}
	return errors.Join(err, p.lefthook(), p.linkedWorktrees(dir, relative && !p.Remove))
}

func (p *plan) gitHook(dir, hook string) error {
	path := filepath.Join(dir, hook)
	husky, huskyRuns := githook.HuskyDir(dir)
	if !huskyRuns {
		husky = p.repo.Abs(".husky") // it takes over at the next npm install
	}
	var err error
	if husky != dir && (huskyRuns || stamp.Exists(husky)) {
		err = p.script(filepath.Join(husky, hook), githook.Block{Hook: hook, Husky: true})
	}
	script, _ := read(path) // p.script reports the error
	hasBlock := githook.Has(string(script))
	// Husky's generated folder needs a hook of ours only where nothing else would run.
	isLinkedWorktree := p.repo.GitDir != p.repo.CommonDir
	somethingRuns := script != nil || isLinkedWorktree
	if huskyRuns && somethingRuns && !hasBlock {
		return err
	}
	if githook.IsPreCommits(string(script)) || p.Remove {
		err = errors.Join(err, p.script(path+githook.Legacy, githook.Block{Hook: hook}))
	}
	caller := hookfiles.Caller(p.repo, path)
	managerCallsOurs := caller != "" && caller != path && githook.IsExecutable(path)
	if managerCallsOurs && !hasBlock {
		return err
	}
	return errors.Join(err, p.script(path, githook.Block{Hook: hook}))
}

// isCommitted reports whether a path is one that the repository could hold.
func (p *plan) isCommitted(path string) bool {
	_, inWorktree := p.repo.Rel(path)
	_, inGitDir := git.Within(p.repo.CommonDir, path)
	return inWorktree && !inGitDir
}

// script plans our block in one hook script. A hook that the block cannot go
// into moves to a folder beside its own, which keeps its name and its depth,
// and a script of ours calls it there.
func (p *plan) script(path string, block githook.Block) error {
	before, err := read(path)
	if err != nil {
		return err
	}
	block.Committed, block.BinDir = p.isCommitted(path), binDir()
	what, rest := "git "+block.Hook+" hook", githook.Strip(string(before))
	kept := filepath.Join(filepath.Dir(path)+".kept", filepath.Base(path))
	caller := githook.Shebang + `kept=$(dirname "$0").kept/` + filepath.Base(path) + "\n" +
		`[ ! -x "$kept" ] || exec "$kept" "$@"` + "\n"
	ours := githook.Has(string(before))
	isPlainShellHook := !isLink(path) && githook.IsExecutable(path) && githook.IsShell(rest)
	switch {
	case p.Remove && !ours:
	case p.Remove && rest == caller && stamp.Exists(kept):
		p.add("update", path, what, func() error { return moveHook(kept, path) })
		p.steps[len(p.steps)-1].content, _ = read(kept) // If unread, the change awaits approval.
	case p.Remove && (rest == githook.Shebang || rest == caller):
		p.replace(path, what, before, nil, 0)
	case p.Remove:
		p.replace(path, what, before, []byte(rest), 0)
	case ours || !stamp.Exists(path) || block.Husky || isPlainShellHook:
		p.replace(path, what, before, []byte(block.Insert(rest)), 0o777)
		if ours && !block.Husky && !githook.IsExecutable(path) {
			p.add("update", path, "made executable", func() error { return os.Chmod(path, 0o755) })
		}
	case stamp.Exists(kept):
		return fmt.Errorf("%s must move to %s, which exists: remove the one that you do not need",
			p.show(path), p.show(kept))
	default:
		p.add("create", kept, "your own hook, which ours calls", func() error { return moveHook(path, kept) })
		p.replace(path, what, nil, []byte(block.Insert(caller)), 0o777)
	}
	return nil
}

// moveHook moves a hook to a sibling folder. A link keeps its target.
func moveHook(from, to string) error {
	if err := errors.Join(os.MkdirAll(filepath.Dir(to), 0o777), os.Rename(from, to)); err != nil {
		return err
	}
	_ = os.Remove(filepath.Dir(from)) // only if it is empty
	target, _ := os.Readlink(to)
	if target == "" || filepath.IsAbs(target) {
		return nil
	}
	target, err := filepath.Rel(filepath.Dir(to), filepath.Join(filepath.Dir(from), target))
	if err != nil {
		return err
	}
	return errors.Join(os.Remove(to), os.Symlink(target, to))
}

func (p *plan) lefthook() error {
	config, found, err := lefthook.Find(p.repo.Root)
	if !found {
		return err
	}
	before := config.Text
	for _, hook := range hookNames {
		if err := p.script(p.repo.Abs(config.Script(hook)), githook.Block{Hook: hook}); err != nil {
			return err
		}
		var added bool
		if p.Remove {
			if config = config.Remove(hook); config.RunsScript(hook) {
				p.advise("Delete gatehouse.sh from the %s scripts in %s.", hook, config.File)
			}
		} else if config, added = config.Add(hook); !added {
			example, _ := lefthook.Config{File: "lefthook.yml"}.Add(hook)
			p.advise("Add this to %s, in its own format, "+
				"or lefthook will drop our hook when it next installs its own:\n%s",
				config.File, strings.TrimSpace(example.Text))
		}
	}
	p.replace(p.repo.Abs(config.File), "lefthook's list of scripts", []byte(before), []byte(config.Text), 0o666)
	return nil
}

// linkedWorktrees plans the hooks folder that linked worktrees need when
// core.hooksPath is relative, or its removal.
func (p *plan) linkedWorktrees(hooksDir string, needed bool) error {
	const what = "git hooks in linked worktrees"
	dir := githook.WorktreesDir(p.repo)
	if !needed {
		err := p.gitConfig(githook.IncludeKey, "", what)
		if stamp.Exists(dir) {
			p.add("remove", dir, what, func() error { return os.RemoveAll(dir) })
		}
		return err
	}
	quotedDir := `"` + strings.ReplaceAll(filepath.ToSlash(dir), `"`, `\"`) + `"`
	files := map[string]string{"config": "[core]\n\thooksPath = " + quotedDir + "\n"}
	for _, name := range []string{
		"applypatch-msg", "pre-applypatch", "post-applypatch", "pre-merge-commit", "prepare-commit-msg", "commit-msg",
		"post-commit", "pre-rebase", "post-checkout", "post-merge", "post-rewrite", "pre-auto-gc", "sendemail-validate",
	} {
		files[name] = githook.Forward
	}
	for _, name := range []string{"reference-transaction", "post-index-change"} { // too frequent to forward for nothing
		if stamp.Exists(filepath.Join(hooksDir, name)) {
			files[name] = githook.Forward
		}
	}
	for _, hook := range hookNames {
		files[hook] = githook.Block{Hook: hook, BinDir: binDir()}.Insert(githook.Forward)
	}
	p.folder(dir, what, files)
	return p.gitConfig(githook.IncludeKey, githook.IncludePath, what)
}
