package main

import (
	"io"
	"os"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall"
	"github.com/gatehouse/gatehouse/internal/git"
)

func preCommitCommand() cli.Command {
	return cli.Command{
		Name:    "pre-commit",
		Args:    "[IGNORED...]", // Hook managers pass file names.
		Summary: "Judge what git is about to commit.",
		Example: "agb-hook pre-commit",
		Flags: cli.NoFlags(func([]string) error {
			return judgeForGit("commit", diff.Commit)
		}),
	}
}

func preMergeCommitCommand() cli.Command {
	return cli.Command{
		Name:    "pre-merge-commit",
		Args:    "[IGNORED...]",
		Summary: "Judge the merge commit that git is about to make.",
		Example: "agb-hook pre-merge-commit",
		Flags: cli.NoFlags(func([]string) error {
			return judgeForGit("merge commit", diff.MergeCommit)
		}),
	}
}

func prePushCommand() cli.Command {
	return cli.Command{
		Name:    "pre-push",
		Args:    "[REMOTE] [URL...]",
		Summary: "Judge the refs that git is about to push, which it lists on standard input.",
		Example: `agb-hook pre-push "$@"`,
		Flags:   cli.NoFlags(prePush),
	}
}

func prePush(args []string) error {
	remote, refs := hooks.ManagedPush(os.Getenv)
	if refs == nil {
		input, err := io.ReadAll(os.Stdin)
		if err == nil {
			refs, err = hooks.ParsePush(string(input))
		}
		if err != nil || refs == nil {
			return err
		}
	}
	if len(args) > 0 {
		remote = args[0]
	}
	return judgeForGit("push", func(repo *git.Repo) (*diff.Report, error) {
		return diff.Push(repo, remote, refs)
	})
}

func judgeForGit(action string, judge func(*git.Repo) (*diff.Report, error)) error {
	repo, err := git.ForHook()
	if err != nil {
		return err
	}
	session.FollowCaller(repo)
	report, err := judge(repo)
	if err != nil {
		return err
	}
	refusal := "the " + action + " is refused"
	report.Log(repo, refusal)
	report.Print("gatehouse", refusal)
	if !report.Passed() {
		return cli.ErrRefused
	}
	why := toolcall.RefusalOfGit(repo, action != "push")
	if why != "" {
		cli.Notef("gatehouse: %s\n%s\n", cli.Red(refusal), why)
	}
	return cli.RefuseUnless(why == "", nil)
}
