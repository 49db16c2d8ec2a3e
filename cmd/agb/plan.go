package main

import (
	"os"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/plan/compile"
)

func planCommand() cli.Command {
	return cli.Command{
		Name:    "plan",
		Args:    "[SOURCE] [REPO]",
		Summary: "Compile a planning document into a checked plan.json, and into tickets.",
		Help: "SOURCE is a document, such as a .md, .csv or .pdf file, or the id of an Antigravity\n" +
			"conversation or a prefix of it; without it, the active conversation is used.\n" +
			"With --agent none, a document whose tasks name their files converts without a model.\n" +
			"Exits 0 if the plan is published, 2 if findings block it, and 1 if it cannot start.",
		Example: "agb plan spec.md .\nagb plan tasks.md . --agent none --gate 'go test ./...'",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			options := compile.Options{Progress: showProgress}
			flags.StringVar(&options.Out, "out", compile.DefaultOut, "write the plan to this `file`")
			flags.BoolVar(&options.Force, "force", false, "replace that file if it exists")
			flags.StringVar(&options.Gate, "gate", "", "the test `command` (default: the project's)")
			flags.BoolVar(&options.NoColdstart, "no-coldstart", false, "do not ask whether each ticket stands on its own")
			flags.BoolVar(&options.NoParallax, "no-parallax", false, "do not ask whether models read each edge alike")
			flags.BoolVar(&options.NoPremortem, "no-premortem", false, "do not ask how the plan could fail")
			asJSON := flags.Bool("json", false, "print {ok, plan, brain, report} instead of the report alone")
			options.Agent.AddFlags(flags)
			return func(args []string) (err error) {
				if options.Source, options.Repo, err = sourceAndRepo(args); err != nil {
					return err
				}
				ctx, stop := interruptible()
				defer stop()
				result, err := compile.Run(ctx, options)
				if err != nil {
					return err
				}
				if *asJSON {
					err = cli.PrintJSON(result)
				} else if !cli.IsTerminal(os.Stdout) {
					err = cli.PrintJSON(result.Report)
				}
				summariseCompilation(result, options.Out)
				return cli.RefuseUnless(result.OK, err)
			}
		},
	}
}

func sourceAndRepo(args []string) (source, repo string, err error) {
	switch len(args) {
	case 0:
		return "", ".", nil
	case 2:
		return args[0], args[1], nil
	}
	if !stamp.Follow(args[0]).Mode.IsDir() {
		return "", "", cli.Usagef("missing REPO; for this one, write `agb plan %s .`", cli.ShellQuote(args[0]))
	}
	return "", args[0], nil
}

func summariseCompilation(result *compile.Result, out string) {
	report := result.Report
	for _, warning := range report.Warnings {
		cli.Notef("%s %s\n", cli.Yellow("warning:"), cli.Line(warning))
	}
	if premortem := report.Premortem; premortem != nil {
		for _, c := range premortem.Causes {
			cli.Notef("premortem: %s\n", cli.Line(c.Cause+" ("+c.Likelihood+"); "+c.Mitigation))
		}
		if premortem.Error != "" {
			cli.Notef("%s the premortem failed: %s\n", cli.Yellow("warning:"), cli.Line(premortem.Error))
		}
	}
	noteSkipped(report.Skipped)
	if !result.OK {
		noteFindings("plan blocked, and not written:", report.Blocking)
		return
	}
	cli.Notef("%s %s (tickets: %d); build it with `agb run %s`\n",
		cli.Green("wrote"), cli.Line(out), len(result.Plan.Tickets), cli.ShellQuote(out))
}
