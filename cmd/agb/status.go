package main

import (
	"os"
	"time"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/runner"
	"github.com/gatehouse/gatehouse/internal/runstate"
	"github.com/gatehouse/gatehouse/internal/runview"
)

func statusCommand() cli.Command {
	return cli.Command{
		Name:    "status",
		Args:    "[REPO]",
		Summary: "Show the present or the last run.",
		Help:    "With --watch, follows the run to its end, and exits 2 if a ticket failed and 1\nif the run was interrupted.",
		Example: "agb status --watch",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			watch := flags.Bool("watch", false, "follow the run until it ends")
			interval := flags.Uint("interval", 1000, "with --watch, look every `MS` milliseconds")
			asJSON := flags.Bool("json", false, "print the status as JSON")
			return func(args []string) error {
				repo, err := git.Open(append(args, ".")[0])
				if err != nil {
					return err
				}
				return showStatus(repo, *watch, max(10, time.Duration(*interval))*time.Millisecond, *asJSON)
			}
		},
	}
}

func showStatus(repo *git.Repo, watch bool, interval time.Duration, asJSON bool) error {
	screen := runview.Screen{File: os.Stdout, Print: cli.Printf}
	status, err := runstate.Latest(repo)
	for shown := []runstate.Ticket(nil); watch && err == nil && status.Running; status, err = runstate.Latest(repo) {
		if cli.IsTerminal(os.Stdout) && !asJSON {
			screen.Draw(status)
		} else {
			noteChanges(shown, status.Tickets)
		}
		shown = status.Tickets
		time.Sleep(interval)
	}
	if err != nil {
		return err
	}
	screen.Clear()
	switch {
	case asJSON:
		err = cli.PrintJSON(status)
	case status.RunID == "":
		cli.Printf("No run yet in %s.\n", repo.Root)
	default:
		cli.Printf("%s\n%sLogs: %s\n", status.RunID, runview.Table(status, 0, 0), status.Logs)
	}
	switch {
	case err != nil || !watch || status.RunID == "":
		return err
	case !status.Done:
		return runner.ErrInterrupted
	case status.Count(runstate.Failed) > 0:
		return cli.ErrRefused
	}
	return nil
}

func noteChanges(before, after []runstate.Ticket) {
	for i, ticket := range after {
		if !ticket.UpdatedAt.IsZero() && (i >= len(before) || !ticket.UpdatedAt.Equal(before[i].UpdatedAt)) {
			cli.Notef("%s\n", runview.Line(runstate.Event{Ticket: &ticket}))
		}
	}
}
