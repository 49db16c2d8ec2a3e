package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/githook"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

func (e *exam) gitHooks(ctx context.Context) {
	dir, err := e.repo.Output("rev-parse", "--git-path", "hooks")
	if err != nil {
		e.note(Fail, "git hooks", "", "%v", err)
		return
	}
	if !filepath.IsAbs(dir) {
		dir = e.repo.Abs(dir)
	}
	if guarded := e.repo.HooksDir(); git.RealPath(guarded) != git.RealPath(dir) {
		e.note(Warn, "git hooks", "Set core.hooksPath in the repository's own config, with `git config`.",
			"git runs the hooks in %s, but its config files name %s, so only that folder is guarded against agents",
			e.show(dir), e.show(guarded))
	}
	isDefault := dir == filepath.Join(e.repo.CommonDir, "hooks")
	if !isDefault && !stamp.Follow(dir).Mode.IsDir() {
		e.note(Fail, "git hooks",
			"Run `git config --unset core.hooksPath`, or install your hook manager; then run `agb bootstrap`.",
			"core.hooksPath points to %s, which is not a folder, so git runs no hook", e.show(dir))
		return
	}
	for _, hook := range program.GitHooks() {
		e.gitHook(ctx, filepath.Join(dir, hook))
	}
}

func (e *exam) gitHook(ctx context.Context, path string) {
	hook := filepath.Base(path)
	name, caller := "git "+hook, hookfiles.Caller(e.repo, path)
	script := string(content(caller))
	switch {
	case caller == "" && hook == githook.PreMergeCommit:
		e.note(Warn, name, runBootstrap, "%s does not call agb-hook, so a merge is first judged when it is pushed",
			e.show(path))
	case caller == "":
		e.note(Fail, name, runBootstrap, "%s is missing or does not call agb-hook", e.show(path))
	case !githook.IsExecutable(path):
		e.note(Fail, name, "Run `chmod +x "+cli.ShellQuote(e.show(path))+"`.",
			"%s is not executable, so git skips it", e.show(path))
	case !githook.Has(script) && (caller != path || commandCount(script) > 1):
		e.note(Warn, name, "Run `agb bootstrap` for a hook that can be proved.",
			"%s calls agb-hook among jobs of your own, so it was not run", e.show(caller))
	default:
		if _, huskyRuns := githook.HuskyDir(filepath.Dir(path)); huskyRuns {
			caller = path // other managers would run the person's jobs too
		}
		probe := func(s *scratch) error { return s.probeGit(hook, caller, githook.Has(script)) }
		if err := inScratch(ctx, probe); err != nil {
			e.note(Fail, name, runBootstrap+orReinstall, "%s: %v", e.show(path), err)
		} else {
			e.note(OK, name, "", "%s refuses a change to a frozen file", e.show(path))
		}
	}
}

// commandCount returns the number of a script's lines that do something.
func commandCount(script string) (count int) {
	for line := range strings.Lines(script) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			count++
		}
	}
	return count
}

// probeGit shows a hook a commit or a push that changes the frozen file.
func (s *scratch) probeGit(hook, file string, hasBlock bool) error {
	command := []string{"sh", "-c", `exec "$0" "$@"`, file} // like git, this runs a script without a #! line
	err := errors.Join(s.write(frozenFile, "changed\n"), s.git("add", frozenFile))
	var refs string
	switch {
	case hook != githook.PrePush && hasBlock:
		command = append(command, githook.Probe)
	case hook == githook.PrePush:
		command = append(command, "origin", s.dir)
		err = errors.Join(err, s.git("commit", "-m", "change"))
		ids, idErr := s.run("", "git", "rev-parse", "work", "main")
		work, main, _ := strings.Cut(strings.TrimSpace(ids.Stdout), "\n")
		refs, err = "refs/heads/work "+work+" refs/heads/work "+main+"\n", errors.Join(err, idErr)
	}
	if err != nil {
		return err
	}
	result, err := s.run(refs, command...)
	if err == nil && (result.ExitCode == 0 || !strings.Contains(result.Stdout+result.Stderr, frozenFile)) {
		err = fmt.Errorf("on a change to a frozen file, the hook exited %d (%s)", result.ExitCode, said(result))
	}
	return err
}
