package main

import (
	"errors"
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/run"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/run/runview"
)

func statusCommand() cli.Command {
	return cli.Command{
		Name:    "status",
		Args:    "[REPO]",
		Summary: "Show the present or the last run.",
		Help: "With --watch, follows the run to its end, and exits 2 if a ticket failed and 1\n" +
			"if the run was interrupted or stopped.",
		Example: "agb status --watch",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			watch := flags.Bool("watch", false, "follow the run until it ends")
			interval := flags.Uint("interval", 1000, "with --watch, look every `MS` milliseconds")
			asJSON := flags.Bool("json", false, "print the status as JSON")
			return func(args []string) error {
				repo, err := git.Open(repoArg(args))
				if err != nil {
					return err
				}
				return showStatus(repo, *watch, max(10, time.Duration(*interval))*time.Millisecond, *asJSON)
			}
		},
	}
}

func showStatus(repo *git.Repo, watch bool, interval time.Duration, asJSON bool) error {
	status, err := runstate.Latest(repo)
	if watch && err == nil && status.Running {
		status, err = runview.Watch(repo, status, interval, cli.IsTerminal(os.Stdout) && !asJSON)
	}
	if err != nil {
		return err
	}
	switch {
	case asJSON:
		err = cli.PrintJSON(status)
	case status.RunID == "":
		cli.Printf("No run yet in %s.\n", repo.Root)
	default:
		cli.Printf("%s\n%sLogs: %s\n", status.RunID, runview.Table(status, 0, 0), status.Logs)
		printStopped(status.Stopped)
	}
	switch {
	case err != nil || !watch || status.RunID == "":
		return err
	case !status.Done && status.Stopped != "":
		return errors.New("stopped early: run the same command again to carry on")
	case !status.Done:
		return run.ErrInterrupted
	case status.Count(runstate.Failed) > 0:
		return cli.ErrRefused
	}
	return nil
}
