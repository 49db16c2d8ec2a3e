package bootstrap

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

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
	if !p.Remove && p.managerRewritesHooks(dir) {
		err = p.forwardAll(dir)
	} else {
		for _, hook := range program.GitHooks() {
			err = errors.Join(err, p.gitHook(dir, hook))
		}
		err = errors.Join(err, p.forwardInLinkedWorktrees(dir, relative && !p.Remove))
	}
	return errors.Join(err, p.lefthook(), p.tellBinDir())
}

// tellBinDir plans to name our folder in git's config, where committed scripts look for it.
func (p *plan) tellBinDir() error {
	var dir string
	if !p.Remove && len(p.committedScripts) > 0 {
		dir = binDir()
	}
	return p.gitConfig(githook.BinKey, dir, "where git hooks find agb-hook")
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

func (p *plan) lefthook() error {
	config, found, err := lefthook.Find(p.repo.Root)
	if !found {
		return err
	}
	before := config.Text
	for _, hook := range program.GitHooks() {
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
