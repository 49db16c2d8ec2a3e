// Command rails-guard judges a diff against the frozen files. It is the CI step.
package main

import (
	"fmt"
	"os"
	"runtime/debug"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/git"
)

const name = "rails-guard"

func main() {
	// Comparing tests makes much short-lived garbage, and little stays alive.
	debug.SetGCPercent(400)
	cli.Main(cli.Command{
		Name:    name,
		Summary: "Refuse changes to frozen files, and new suppression markers.",
		Help: `It compares the index and the work tree with the base. With neither --ticket nor
--rails it is the CI gate: the rails of all open tickets, the trust root, the
ledger and changed plans, all by the rules of the base. It lists changed tests.

Exit codes: 0 passes, 1 could not run, 2 violations found.`,
		Example: "rails-guard\nrails-guard --ticket T1 --record\nrails-guard --base origin/main --rails 'tests/**' --json",
		Flags:   flags,
	})
}

func flags(set *pflag.FlagSet) cli.Action {
	var o diff.Options
	set.StringVar(&o.Base, "base", "",
		"compare from the merge base with this `ref` (default: the pipeline's target, else trunk)")
	set.StringVar(&o.Ticket, "ticket", "", "judge by the rails and allowed suppressions of the ticket with this `id`")
	set.StringVar(&o.Tickets, "tickets", "", "the ticket store's `path` (default .adlc/tickets.json, or .adlc/tickets)")
	set.StringArrayVar(&o.Rails, "rails", nil, "a frozen `pattern`, in place of the ticket's; may be repeated")
	set.BoolVar(&o.Record, "record", false, "on a pass, append a rails-check entry to the ledger")
	set.BoolVar(&o.AcceptOverrides, "accept-overrides", false, "accept recorded overrides that are not signed")
	set.StringVar(&o.OverrideLabel, "override-label", "",
		"accept them if someone with write access set this `label` after the pull request's last push")
	set.BoolVar(&o.StrictTests, "strict-tests", false, "refuse a changed test that is not approved, in place of a warning")
	asJSON := set.Bool("json", false, "print the result as JSON")
	return func([]string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		result, err := diff.Guard(repo, o)
		if err != nil {
			return err
		}
		return cli.RefuseUnless(result.Passed, show(result, *asJSON))
	}
}

func show(result *diff.Result, asJSON bool) error {
	report := result.Report
	if !report.Guarded {
		cli.Notef("%s: there is no ticket store, so nothing is frozen\n", name)
	}
	report.Print(name, fmt.Sprintf("%d violation(s) found", len(report.Violations)))
	if os.Getenv("GITHUB_ACTIONS") == "true" {
		annotate := cli.Printf
		if asJSON {
			annotate = cli.Notef // GitHub reads both streams, and stdout is the JSON's.
		}
		annotate("%s", report.Annotations())
	}
	if file := os.Getenv("GITHUB_STEP_SUMMARY"); file != "" {
		if err := textfile.Append(file, report.Summary()); err != nil {
			cli.Notef("%s: no job summary: %v\n", name, err)
		}
	}
	if asJSON {
		return cli.PrintJSON(result)
	}
	if result.Passed {
		cli.Printf("%s: all checks passed\n", name)
	}
	return nil
}
