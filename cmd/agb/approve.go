package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
)

func approveCommand() cli.Command {
	return cli.Command{
		Name:    "approve",
		Args:    "[PATH...]",
		Summary: "Record the present content of changed frozen files as approved.",
		Help: `It covers frozen and trust-root files that are changed in the work tree, the
index, or commits that are not on trunk yet. The gates then accept that content
and no other. A PATH is a file, a folder or a pattern; without one, all are approved.`,
		Example: "agb approve --reason 'the test expected the wrong total' tests/cart_test.py",
		Flags:   approveFlags,
	}
}

func approveFlags(flags *pflag.FlagSet) cli.Action {
	reason := flags.String("reason", "", "why the change is right, as `text` for the ledger (required)")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(names []string) error {
		if strings.TrimSpace(*reason) == "" {
			return cli.Usagef("say why with --reason")
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		paths, err := diff.Approve(repo, *reason, names, watch.HeldContent(repo))
		watch.Holds(repo) // Releases what is approved, before it can change again.
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(struct {
				Approved []string `json:"approved"`
			}{append([]string{}, paths...)})
		case len(paths) == 0:
			cli.Printf("Nothing needs approval.\n")
			return nil
		}
		for _, path := range paths {
			cli.Printf("Approved %s\n", cli.Line(path))
		}
		cli.Notef("Commit the ledger in .adlc with the change, so that CI sees the approval.\n")
		return nil
	}
}
