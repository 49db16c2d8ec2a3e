package main

import (
	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/run"
)

func sweepCommand() cli.Command {
	return cli.Command{
		Name:    "sweep",
		Args:    "[SWEEP.json] [ID...]",
		Summary: "Apply one operation to many targets, each as a ticket of its own.",
		Help:    runHelp,
		Example: "agb sweep --dry-run\nagb sweep --jobs 4",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			dryRun := flags.Bool("dry-run", false, "print the generated plan as JSON, and build nothing")
			chosen := addRunFlags(flags)
			return func(args []string) error {
				path, err := chosen.locate(args, "sweep.json")
				if err != nil {
					return err
				}
				if !*dryRun {
					return chosen.start(run.Sweep, path)
				}
				loaded, err := planfile.LoadSweep(path)
				if err != nil {
					return err
				}
				loaded.Plan.Tickets, err = run.Chosen(run.InShard(loaded, chosen.options.Shard), chosen.options.Only)
				if err != nil {
					return err
				}
				return cli.PrintJSON(loaded.Plan)
			}
		},
	}
}
