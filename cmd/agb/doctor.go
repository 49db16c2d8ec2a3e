package main

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/install/doctor"
)

func doctorCommand() cli.Command {
	return cli.Command{
		Name:    "doctor",
		Args:    "[REPO]",
		Summary: "Prove that the guard is live, and name the fix for what is not.",
		Help: `Runs each installed hook against a scratch repository, and checks the tickets,
their rails, the settings and the ledger. It changes nothing. Exits 1 if a check fails.`,
		Example: "agb doctor",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			asJSON := flags.Bool("json", false, "print the report as JSON")
			return func(args []string) error {
				ctx, stop := interruptible()
				defer stop()
				report, err := doctor.Run(ctx, repoArg(args))
				if err != nil {
					return err
				}
				if *asJSON {
					err = cli.PrintJSON(report)
				} else {
					printChecks(report)
				}
				if !report.OK {
					return errors.New("the guard is not fully live")
				}
				return err
			}
		},
	}
}

func printChecks(report doctor.Report) {
	labels := map[doctor.Status]string{
		doctor.OK: cli.Green("ok  "), doctor.Warn: cli.Yellow("warn"), doctor.Fail: cli.Red("FAIL"),
	}
	for _, check := range report.Checks {
		cli.Printf("%s  %s: %s\n", labels[check.Status], cli.Bold(check.Name), cli.Line(check.Detail))
		if check.Fix != "" {
			cli.Printf("      %s\n", cli.Line(check.Fix))
		}
	}
	if report.OK {
		cli.Printf("\nThe guard is live in %s.\n", report.Root)
	}
}
