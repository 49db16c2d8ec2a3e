package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/run"
	"github.com/gatehouse/gatehouse/internal/run/runview"
)

const runHelp = `Each ticket is built by a fresh agent in a copy of the repository, tested, reviewed
by a second model, and merged as one commit. Your uncommitted work stays as it is.
After an interruption or a failure, the same command carries on with what is left.
To build only some tickets, list their ids after --only.
Exits 2 if a ticket failed, and 1 if the run could not start or was stopped.`

func runCommand() cli.Command {
	return cli.Command{
		Name:    "run",
		Args:    "[PLAN.json] [ID...]",
		Summary: "Build a plan's tickets in parallel, and merge those that pass.",
		Help:    runHelp,
		Example: "agb run --max-sessions 20\nagb run --only T2 T3 --note 'Keep the old flag.'\n" +
			"agb run plan.json --shard 2/4 --into shard-2",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			chosen := addRunFlags(flags)
			return func(args []string) error {
				path, err := chosen.locate(args, "plan.json")
				if err != nil {
					return err
				}
				return chosen.start(run.Plan, path)
			}
		},
	}
}

// runFlags are those that run and sweep share.
type runFlags struct {
	options     run.Options
	asJSON      bool
	maxSessions int
	maxCost     float64
	given       func(flag string) bool
}

func addRunFlags(flags *pflag.FlagSet) *runFlags {
	f := &runFlags{given: flags.Changed}
	flags.IntVarP(&f.options.Jobs, "jobs", "j", 0,
		"run at most `N` agent sessions at once (default 8, or what the plan's caps allow)")
	flags.Var(&f.options.Shard, "shard", "build only part I of N; connected and overlapping tickets stay together")
	flags.StringVar(&f.options.Into, "into", "",
		"merge into `BRANCH`, made from the base if need be, and leave the base alone")
	flags.StringSliceVar(&f.options.Only, "only", nil, "build only the tickets with these `ids`")
	flags.StringVar(&f.options.Note, "note", "", "add this `text` to the builders' prompts")
	flags.BoolVar(&f.options.RedBase, "red-base", false, "go on even if the base fails its gate commands")
	flags.IntVar(&f.maxSessions, "max-sessions", 0, "stop after `N` agent sessions; 0 lifts the file's limit")
	flags.Float64Var(&f.maxCost, "max-cost", 0, "stop once this many US `dollars` are spent; 0 lifts the file's limit")
	f.options.Agent.AddFlags(flags)
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	return f
}

// locate returns the file to run. With --only, the other arguments are more ids.
func (f *runFlags) locate(args []string, name string) (string, error) {
	files := args
	if f.given("only") {
		files = nil
		if len(args) > 0 && (strings.ContainsAny(args[0], `/\`) || strings.HasSuffix(args[0], ".json")) {
			files, args = args[:1], args[1:]
		}
		if f.options.Only = append(f.options.Only, args...); len(f.options.Only) == 0 {
			return "", cli.Usagef("--only needs the id of a ticket")
		}
	}
	if len(files) > 1 {
		return "", cli.Usagef("unexpected argument %q; a flag takes one value, so quote text", files[1])
	}
	return planfile.Locate(files, name), nil
}

func (f *runFlags) start(build func(context.Context, string, run.Options) (*run.Report, error), path string) error {
	if f.given("jobs") && f.options.Jobs < 1 {
		return cli.Usagef("--jobs must be at least 1")
	}
	if f.maxSessions < 0 || f.maxCost < 0 || math.IsNaN(f.maxCost) || math.IsInf(f.maxCost, 0) {
		return cli.Usagef("--max-sessions and --max-cost take a number that is not negative")
	}
	if f.given("max-sessions") {
		f.options.MaxSessions = &f.maxSessions
	}
	if f.given("max-cost") {
		f.options.MaxCost = &f.maxCost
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
		printRun(report, err)
	}
	return cli.RefuseUnless(len(report.Failed) == 0, err)
}

func printStopped(reason string) {
	if reason != "" {
		cli.Printf("%s %s\n", cli.Yellow("Stopped early:"), cli.Line(reason))
	}
}

func printRun(report *run.Report, failure error) {
	for _, id := range slices.Sorted(maps.Keys(report.Failed)) {
		cli.Printf("%s %s\n", cli.Red(id+" failed:"), cli.Line(report.Failed[id]))
		if branch := report.Branches[id]; branch != "" {
			cli.Printf("  Its work is on the branch %s.\n", branch)
		}
	}
	summary := fmt.Sprintf("%d merged into %s, %d failed", len(report.Merged), report.Base, len(report.Failed))
	if n := len(report.Unchanged); n > 0 {
		summary += fmt.Sprintf(", %d unchanged", n)
	}
	if n := len(report.Pending); n > 0 {
		summary += fmt.Sprintf(", %d left to do", n)
	}
	cli.Printf("%s.\n", summary)
	if failure == nil { // else that says why
		printStopped(report.Stopped)
	}
	if len(report.Failed) > 0 {
		cli.Printf("The logs are in %s\nThe same command tries the failed tickets again.\n", report.Logs)
	} else if len(report.Merged) > 0 {
		cli.Notef("If the plan's tickets are in .adlc, commit their completion.\n")
	}
}
