package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/ledger/timeline"
	"github.com/gatehouse/gatehouse/internal/rules"
)

func logCommand() cli.Command {
	return cli.Command{
		Name:    "log",
		Args:    "[PATH...]",
		Summary: "Show what agents tried and what people allowed, oldest first.",
		Help: "It joins this clone's private log and the ledger of overrides. A PATH is a file,\n" +
			"a folder or a pattern.",
		Example: "agb log --since 2d\nagb log --summary tests",
		Flags:   logFlags,
	}
}

func logFlags(flags *pflag.FlagSet) cli.Action {
	var filter timeline.Filter
	since := flags.String("since", "", "show events from this `time` on, such as 2h, 3d, today or 2027-01-31")
	flags.StringVar(&filter.Ticket, "ticket", "", "show only the events of the ticket with this `ID`")
	flags.StringVar(&filter.Session, "session", "", "show only the session or run whose `ID` starts so")
	summary := flags.Bool("summary", false, "count the events by kind and by file")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(names []string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		if flags.Changed("since") {
			if filter.Since, err = timeline.ParseSince(*since, time.Now()); err != nil {
				return cli.Usagef("--since: %v", err)
			}
		}
		chosen, err := rules.Choose(repo, names)
		if err != nil {
			return err
		}
		if outside := chosen.Outside(); outside != "" {
			return fmt.Errorf("%s is outside the repository", outside)
		}
		filter.Paths = chosen.CoversAny
		if *summary {
			return printLogSummary(repo, filter, *asJSON)
		}
		return printLog(repo, filter, *asJSON)
	}
}

// printLog prints as it reads, since the log may hold hundreds of thousands of events.
func printLog(repo *git.Repo, filter timeline.Filter, asJSON bool) error {
	out, count := bufio.NewWriterSize(os.Stdout, 64<<10), 0
	err := timeline.Each(repo, filter, func(e activity.Event) {
		line := out.AvailableBuffer()
		switch {
		case !asJSON:
			line = appendEvent(line, e)
		case count == 0:
			line = e.AppendJSON(append(line, "[\n  "...))
		default:
			line = e.AppendJSON(append(line, ",\n  "...))
		}
		_, _ = out.Write(line) // Flush reports a failure.
		count++
	})
	switch {
	case asJSON && count == 0:
		_, _ = out.WriteString("[]\n")
	case asJSON:
		_, _ = out.WriteString("\n]\n")
	case count == 0 && err == nil:
		cli.Notef("No events.\n")
	}
	return errors.Join(err, out.Flush())
}

// shownSession is how much of a session's id a line shows. It is enough for --session.
const shownSession = 13

func appendEvent(line []byte, e activity.Event) []byte {
	line = e.Time.AppendFormat(line, time.RFC3339)
	line = append(line, "  "...)
	line = append(line, cli.Line(string(e.Kind))...)
	line = append(line, "          "[min(len(e.Kind), 9):]...)
	session := e.Session[:min(len(e.Session), shownSession)]
	for _, field := range [...]string{cmp.Or(e.Client, e.By), session, e.Branch, e.Ticket} {
		line = append(append(line, ' '), cli.Line(cmp.Or(field, "-"))...)
	}
	line = append(append(line, "  "...), cli.Line(e.Text)...)
	if len(e.Paths) > 0 && !strings.Contains(e.Text, e.Paths[0]) {
		line = append(append(line, ": "...), cli.Line(cli.Abridge(e.Paths, ", ", 5))...)
	}
	if e.Command != "" {
		line = append(append(line, "  $ "...), cli.Line(e.Command)...)
	}
	return append(line, '\n')
}

func printLogSummary(repo *git.Repo, filter timeline.Filter, asJSON bool) error {
	summary, err := timeline.Summarise(repo, filter)
	if err != nil {
		return err
	}
	if asJSON {
		return cli.PrintJSON(summary)
	}
	const mostFiles = 20
	cli.Printf("%s\n", cli.Count(summary.Events, "event", "events"))
	for _, counts := range [][]timeline.Count{summary.Kinds, summary.Files[:min(len(summary.Files), mostFiles)]} {
		if len(counts) > 0 {
			cli.Printf("\n")
		}
		for _, c := range counts {
			cli.Printf("%7d  %s\n", c.Count, cli.Line(c.Name))
		}
	}
	if more := len(summary.Files) - mostFiles; more > 0 {
		cli.Printf("and %d more files, which --json lists\n", more)
	}
	return nil
}
