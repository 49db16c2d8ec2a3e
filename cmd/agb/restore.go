package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
)

func restoreCommand() cli.Command {
	return cli.Command{
		Name:    "restore",
		Args:    "[REPO]",
		Summary: "Put back the frozen files that an agent's call changed.",
		Help: "They return to how they stood before the call, uncommitted edits included.\n" +
			"What they replace is kept under the git directory.",
		Example: "agb restore",
		Flags:   restore,
	}
}

func restore(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print {restored, removed, keptIn} as JSON")
	return func(args []string) error {
		repo, err := git.OpenCheckout(repoArg(args))
		if err != nil {
			return err
		}
		result, err := watch.Restore(repo)
		if *asJSON {
			return errors.Join(err, cli.PrintJSON(result))
		}
		for _, path := range result.Restored {
			cli.Printf("Restored %s\n", cli.Line(path))
		}
		for _, path := range result.Removed {
			cli.Printf("Removed %s\n", cli.Line(path))
		}
		if result.KeptIn != "" {
			cli.Notef("The changed versions are in %s\n", cli.Line(result.KeptIn))
		}
		if len(result.Restored)+len(result.Removed) == 0 && err == nil {
			cli.Printf("Nothing to restore.\n")
		}
		return err
	}
}
