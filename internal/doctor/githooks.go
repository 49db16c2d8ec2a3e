package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/githook"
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
	if info, err := os.Stat(dir); (err != nil || !info.IsDir()) && dir != filepath.Join(e.repo.CommonDir, "hooks") {
		e.note(Fail, "git hooks", "Run `git config --unset core.hooksPath`, or install your hook manager; then run `agb bootstrap`.",
			"core.hooksPath points to %s, which is not a folder, so git runs no hook", e.show(dir))
		return
	}
	for _, hook := range []string{githook.PreCommit, githook.PrePush} {
		e.gitHook(ctx, filepath.Join(dir, hook))
	}
}

func (e *exam) gitHook(ctx context.Context, path string) {
	hook := filepath.Base(path)
	name, caller := "git "+hook, githook.Caller(e.repo, path)
	switch {
	case caller == "":
		e.note(Fail, name, runBootstrap, "%s is missing or does not call agb-hook", e.show(path))
	case !githook.IsExecutable(path):
		e.note(Fail, name, "Run `chmod +x "+cli.ShellQuote(e.show(path))+"`.", "%s is not executable, so git skips it", e.show(path))
	default:
		command, what := e.probeFor(path, caller)
		if err := inScratch(ctx, func(s *scratch) error { return s.probeGit(hook, command) }); err != nil {
			e.note(Fail, name, runBootstrap+orReinstall, "%s: %v", e.show(path), err)
		} else {
			e.note(OK, name, "", "%s refuses a change to a frozen file", what)
		}
	}
}

// probeFor returns the command that runs as much of the way from the hook at
// path to agb-hook as it can without the person's own jobs, and names that.
func (e *exam) probeFor(path, caller string) (command []string, what string) {
	if !githook.Has(string(content(caller))) {
		return []string{"sh", "-c", hooks.SearchPath + `; exec agb-hook "$0"`, filepath.Base(path)},
			e.show(caller) + " calls agb-hook, which"
	}
	what = e.show(path)
	if _, huskyRuns := githook.HuskyDir(filepath.Dir(path)); !huskyRuns {
		path = caller
	}
	return []string{"sh", "-c", `exec "$0" "$@"`, path}, what // like git, this runs a script without a #! line
}

// probeGit shows a hook a commit or a push that changes the frozen file.
func (s *scratch) probeGit(hook string, command []string) error {
	err := errors.Join(s.write(frozenFile, "changed\n"), s.git("add", frozenFile))
	var refs string
	if hook == githook.PreCommit {
		command = append(command, githook.Probe)
	} else {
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
