package main

import (
	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/planfile"
)

func sweepCommand() cli.Command {
	return cli.Command{
		Name:    "sweep",
		Args:    "[SWEEP.json]",
		Summary: "Apply one operation to many targets, each as a ticket of its own.",
		Example: "agb sweep --dry-run",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			dryRun := flags.Bool("dry-run", false, "print the generated plan as JSON, and build nothing")
			return func(args []string) error {
				loaded, err := planfile.LoadSweep(planfile.Locate(args, "sweep.json"))
				if err != nil {
					return err
				}
				if !*dryRun {
					return cli.Usagef("missing --dry-run")
				}
				return cli.PrintJSON(loaded.Plan)
			}
		},
	}
}
