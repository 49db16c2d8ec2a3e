package main

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/run"
	"github.com/gatehouse/gatehouse/internal/run/runview"
)

const runHelp = `Each ticket is built in a worktree of its own, checked, gated, prosecuted, and
merged as one commit. Your uncommitted work stays as it is. After an
interruption or a failure, the same command carries on with what is left.
Exits 2 if a ticket failed, and 1 if the run could not start or was stopped.`

func runCommand() cli.Command {
	return cli.Command{
		Name:    "run",
		Args:    "[PLAN.json]",
		Summary: "Build a plan's tickets in parallel, and merge those that pass.",
		Help:    runHelp,
		Example: "agb run\nagb run plan.json --shard 2/4 --into shard-2",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			chosen := addRunFlags(flags)
			return func(args []string) error { return chosen.start(run.Plan, planfile.Locate(args, "plan.json")) }
		},
	}
}

// runFlags are those that run and sweep share.
type runFlags struct {
	options run.Options
	asJSON  bool
	given   func(flag string) bool
}

func addRunFlags(flags *pflag.FlagSet) *runFlags {
	f := &runFlags{given: flags.Changed}
	flags.IntVarP(&f.options.Jobs, "jobs", "j", 0,
		"run at most `N` agent sessions at once (default 8, or what the plan's caps allow)")
	flags.Var(&f.options.Shard, "shard", "build only part I of N; connected and overlapping tickets stay together")
	flags.StringVar(&f.options.Into, "into", "",
		"merge into `BRANCH`, made from the base if need be, and leave the base alone")
	f.options.Agent.AddFlags(flags)
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	return f
}

func (f *runFlags) start(build func(context.Context, string, run.Options) (*run.Report, error), path string) error {
	if f.given("jobs") && f.options.Jobs < 1 {
		return cli.Usagef("--jobs must be at least 1")
	}
	ctx, stop := interruptible()
	defer stop()
	// A run outlives the reader of its output. Ignore would pass to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	progress, stopProgress := runview.Follow()
	f.options.Progress = progress
	report, err := build(ctx, path, f.options)
	stopProgress()
	if report == nil {
		return err
	}
	if f.asJSON {
		err = errors.Join(err, cli.PrintJSON(report))
	} else {
		printRun(report)
	}
	return cli.RefuseUnless(len(report.Failed) == 0, err)
}

func printRun(report *run.Report) {
	for _, id := range slices.Sorted(maps.Keys(report.Failed)) {
		cli.Printf("%s %s\n", cli.Red(id+" failed:"), cli.Line(report.Failed[id]))
		if branch := report.Branches[id]; branch != "" {
			cli.Printf("  Its work is on the branch %s.\n", branch)
		}
	}
	cli.Printf("%d merged into %s, %d failed.\n", len(report.Merged), report.Base, len(report.Failed))
	if len(report.Failed) > 0 {
		cli.Printf("The logs are in %s\nThe same command tries the failed tickets again.\n", report.Logs)
	} else if len(report.Merged) > 0 {
		cli.Notef("If the plan's tickets are in .adlc, commit their completion.\n")
	}
}
