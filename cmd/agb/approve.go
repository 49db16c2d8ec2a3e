package main

import (
	"errors"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
)

func approveCommand() cli.Command {
	return cli.Command{
		Name:    "approve",
		Args:    "[PATH...]",
		Summary: "Record the present content of changed frozen files as approved.",
		Help: `It covers protected files that are changed in the work tree, the index, or commits
that are not on trunk yet. The gates then accept that content and no other. A PATH
is a file, a folder or a pattern; without one, all are approved. A file that an
agent was caught changing is approved only if you name that very file.

On a terminal it shows the changes and asks. It signs with git's user.signingkey
if that is an SSH key, so that CI can accept the approval: see agb signers.`,
		Example: "agb approve --reason 'the test expected the wrong total' tests/cart_test.py\nagb approve --dry-run",
		Flags:   approveFlags,
	}
}

// An approver holds the flags of agb approve.
type approver struct {
	reason, keyFile, base string
	dryRun, asJSON        bool
}

func approveFlags(flags *pflag.FlagSet) cli.Action {
	var a approver
	flags.StringVar(&a.reason, "reason", "", "why the change is right, as `text` for the ledger (required)")
	flags.StringVar(&a.keyFile, "key", "", "sign with the SSH key in this `file`")
	flags.StringVar(&a.base, "base", "", "the `branch` that the change is for, if that is not trunk")
	flags.BoolVar(&a.dryRun, "dry-run", false, "show the changes, and record nothing")
	flags.BoolVar(&a.asJSON, "json", false, "print the result as JSON")
	return a.run
}

func (a *approver) run(names []string) error {
	if strings.TrimSpace(a.reason) == "" && !a.dryRun {
		return cli.Usagef("say why with --reason")
	}
	repo, err := git.Open(".")
	if err != nil {
		return err
	}
	key := approval.OwnKey(repo)
	if a.keyFile != "" {
		if key, err = sshkey.InFile(repo, a.keyFile); err != nil {
			return err
		}
	}
	compared := repo
	if a.base != "" {
		if compared, err = repo.Towards(a.base); err != nil {
			return err
		}
	}
	asks := !a.dryRun && cli.CanAsk()
	request := diff.Request{Names: names, Held: watch.HeldContent(repo), Key: key, WithDiffs: a.dryRun || asks}
	awaiting, err := diff.Await(compared, request)
	if err != nil {
		return err
	}
	if asks && len(awaiting.Changes) > 0 {
		printDiffs(cli.Notef, awaiting)
		if !cli.Confirm("Approve " + cli.Count(len(awaiting.Changes), "file", "files") + "?") {
			return errors.New("nothing is recorded")
		}
	}
	if !a.dryRun {
		recoverEntries(compared)
		if err := awaiting.Approve(compared, a.reason, key); err != nil {
			return err
		}
		watch.Holds(repo) // Releases what is approved, before it can change again.
	}
	defer a.advise(repo, awaiting, key)
	return a.print(awaiting)
}

// recoverEntries puts back what a revert has taken from the ledger. An approval can do without that.
func recoverEntries(repo *git.Repo) {
	_, fork, _ := repo.TrunkFork() // Finding the changes has reported any failure.
	if fork == "" {
		return
	}
	files, err := override.Open(repo.Root).Recover(fork)
	if err != nil {
		cli.Notef("%v\n", err)
	}
	for _, file := range files {
		cli.Notef("Put lost entries back in %s. Stage it with: git add :/%[1]s\n", file)
	}
}

func printDiffs(printf func(string, ...any), awaiting *diff.Awaiting) {
	for _, c := range awaiting.Changes {
		printf("%s\n", cli.Bold(cli.Line(c.Path)))
		if c.Missing {
			printf("The file is deleted.\n")
		}
		for line := range strings.Lines(strings.ReplaceAll(c.Diff, "\r\n", "\n")) {
			switch line = strings.TrimSuffix(line, "\n"); {
			case strings.HasPrefix(line, "+"):
				line = cli.Green(line)
			case strings.HasPrefix(line, "-"):
				line = cli.Red(line)
			}
			printf("%s\n", line)
		}
		printf("\n")
	}
}

func (a *approver) print(awaiting *diff.Awaiting) error {
	paths := []string{}
	for _, c := range awaiting.Changes {
		paths = append(paths, c.Path)
	}
	switch {
	case a.asJSON:
		return cli.PrintJSON(struct {
			Approved []string `json:"approved"`
			Caught   []string `json:"caught,omitempty"`
			DryRun   bool     `json:"dryRun,omitempty"`
		}{paths, awaiting.Caught, a.dryRun})
	case len(paths)+len(awaiting.Caught) == 0:
		cli.Printf("Nothing needs approval.\n")
	case a.dryRun:
		printDiffs(cli.Printf, awaiting)
	default:
		for _, path := range paths {
			cli.Printf("Approved %s\n", cli.Line(path))
		}
	}
	return nil
}

func (a *approver) advise(repo *git.Repo, awaiting *diff.Awaiting, key sshkey.Key) {
	if len(awaiting.Caught) > 0 {
		cli.Notef("Not approved, because an agent was caught changing them:\n")
		for _, path := range awaiting.Caught {
			cli.Notef("  %s\n", cli.Line(cli.ShellQuote(repo.Abs(path))))
		}
		cli.Notef("Read each with `agb approve --dry-run FILE`. Name it to approve it, or run `agb restore`.\n")
	}
	if len(awaiting.Changes) == 0 || a.dryRun {
		return
	}
	if awaiting.Unlisted && key.IsSet() {
		cli.Notef("Trunk does not list your key among its signers, so CI will not accept this signature.\n")
	} else if awaiting.Unlisted {
		cli.Notef("This approval is not signed, so CI accepts it only with a maintainer's label.\n" +
			"To sign it, run this again with --key FILE, or with git's user.signingkey set to your SSH key.\n")
	}
	cli.Notef("Commit the ledger in .adlc with the change, so that CI sees the approval.\n")
}
