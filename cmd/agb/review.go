package main

import (
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/agent/review"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

func reviewCommand() cli.Command {
	return cli.Command{
		Name:    "review",
		Args:    "[REPO] [REF]",
		Summary: "Have several models review a diff.",
		Help: `Reviews "git diff REF" (default HEAD) for correctness, security, tests and
contracts, in rounds, until two bring nothing new. Reviewers work in a copy.
Exits 2 on a high or critical finding, or if five rounds do not settle.`,
		Example: "agb review\nagb review . main...HEAD --json",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			options := review.Options{Dir: ".", Progress: func(line string) { cli.Notef("%s\n", cli.Dim(cli.Line(line))) }}
			asJSON := flags.Bool("json", false, "print the report as JSON")
			options.Agent.AddFlags(flags)
			return func(args []string) error {
				if len(args) == 2 || len(args) == 1 && stamp.Follow(args[0]).Mode.IsDir() {
					options.Dir, args = args[0], args[1:]
				}
				if len(args) == 1 {
					options.Ref = args[0]
				}
				return runReview(options, *asJSON)
			}
		},
	}
}

func runReview(options review.Options, asJSON bool) error {
	ctx, stop := interruptible()
	defer stop()
	report, err := review.Run(ctx, options)
	if err != nil {
		return err
	}
	if asJSON {
		err = cli.PrintJSON(report)
	} else {
		printReview(report)
	}
	return cli.RefuseUnless(report.Passed(), err)
}

func printReview(report *review.Report) {
	for _, finding := range report.Findings {
		colour := cli.Yellow
		if finding.Serious() {
			colour = cli.Red
		}
		cli.Printf("%s %s\n", colour(cli.Line(finding.String())), cli.Dim("("+finding.Lens+")"))
		for line := range strings.Lines(finding.Evidence) {
			cli.Printf("    %s\n", strings.TrimRight(line, "\r\n"))
		}
	}
	for _, failure := range report.Errors {
		cli.Notef("%s\n", cli.Line(failure))
	}
	switch {
	case report.Rounds == 0:
		cli.Printf("Nothing to review: the diff is empty.\n")
	case !report.Converged:
		cli.Printf("The review did not settle in %d rounds, so there may be more. Review a smaller diff, or run it again.\n",
			report.Rounds)
	case len(report.Findings) == 0:
		cli.Printf("No findings after %d rounds.\n", report.Rounds)
	}
}
