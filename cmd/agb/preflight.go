package main

import (
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/plan/preflight"
	"github.com/gatehouse/gatehouse/internal/run"
)

func preflightCommand() cli.Command {
	return cli.Command{
		Name:    "preflight",
		Args:    "[PLAN.json]",
		Summary: "Find overlapping, frozen or unclear tickets before you run a plan.",
		Help: "The report is JSON on stdout, unless that is a terminal, and a summary on stderr.\n" +
			"Exits 0 without findings, 2 with findings, and 1 if the plan is invalid.",
		Example: "agb preflight --no-coldstart\nagb preflight plan.json --no-coldstart --mermaid > plan.mmd",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			options := preflight.Options{Progress: showProgress}
			flags.BoolVar(&options.NoColdstart, "no-coldstart", false,
				"do not ask a model whether each ticket stands on its own")
			testBase := flags.Bool("test-base", false, "run the gate commands on the base, as a run first does")
			asJSON := flags.Bool("json", false, "print only the report, as JSON")
			mermaid := flags.Bool("mermaid", false, "print a Mermaid graph instead of the report")
			options.Agent.AddFlags(flags)
			return func(args []string) error {
				if *asJSON && *mermaid {
					return cli.Usagef("give either --json or --mermaid, not both")
				}
				loaded, err := planfile.Load(planfile.Locate(args, "plan.json"))
				if err != nil {
					return err
				}
				if *testBase {
					options.TestBase = run.TestBase
				}
				ctx, stop := interruptible()
				defer stop()
				report, err := preflight.Run(ctx, loaded, options)
				if err != nil {
					return err
				}
				if *mermaid {
					cli.Printf("%s", report.Mermaid(loaded.Plan))
				} else if *asJSON || !cli.IsTerminal(os.Stdout) {
					err = cli.PrintJSON(report)
				}
				if !*asJSON {
					summarisePreflight(report)
				}
				return cli.RefuseUnless(report.OK, err)
			}
		},
	}
}

func summarisePreflight(report *preflight.Report) {
	const shown = 20
	for i, wave := range report.Waves[:min(len(report.Waves), shown)] {
		cli.Notef("wave %d: %s\n", i+1, cli.Abridge(wave, ", ", shown))
	}
	if len(report.Waves) > shown {
		cli.Notef("and %d more waves\n", len(report.Waves)-shown)
	}
	cli.Notef("critical path: %s (duration %g)\n", cli.Abridge(report.CriticalPath, " -> ", shown), report.Duration)
	noteSkipped(report.Skipped)
	if report.OK {
		cli.Notef("%s\n", cli.Green("preflight passed"))
	} else {
		noteFindings("preflight failed:", report.Findings())
		if _, details, ok := strings.Cut(report.RedBase, "\n"); ok {
			cli.Notef("%s\n", details)
		}
	}
}
