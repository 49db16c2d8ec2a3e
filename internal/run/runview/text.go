// Package runview shows a run to people: as lines, or as a table that is kept
// up to date on a terminal. Its text is for cli.Printf and cli.Notef.
package runview

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// Line describes an event in one plain line, or returns "".
func Line(event runstate.Event) string {
	switch t := event.Ticket; {
	case event.Start != nil:
		status := runstate.Status{Run: *event.Start}
		line := fmt.Sprintf("%s: %s into %s", status.RunID, cli.Count(len(status.Tickets), "ticket", "tickets"), status.Base)
		if merged := status.Count(runstate.Merged); merged > 0 {
			line += fmt.Sprintf(", %d already merged", merged)
		}
		return cli.Line(line)
	case t == nil:
		return cli.Line(event.Notice)
	case t.Phase == runstate.Pending && t.Reason == "":
		return t.ID + " waits for the next run"
	case t.Phase == runstate.Pending:
		return cli.Line(fmt.Sprintf("%s will be retried: %s", t.ID, t.Reason))
	case t.Phase == runstate.Building || t.Phase == runstate.Fixing:
		return cli.Line(fmt.Sprintf("%s %s (%s): %s", t.ID, t.Phase, t.Model, t.Title))
	case t.Phase == runstate.Merged:
		return fmt.Sprintf("%s merged as %.8s", t.ID, t.Commit)
	case t.Phase == runstate.Failed:
		return cli.Line(t.ID + " failed: " + t.Reason)
	case t.Phase == runstate.Blocked:
		return cli.Line(t.ID + " " + t.Reason)
	default:
		return fmt.Sprintf("%s %s", t.ID, t.Phase)
	}
}

// Table shows a status within a size, where zero is no limit. If the tickets do
// not all fit, those at work come first, then the failures.
func Table(status *runstate.Status, width, height int) string {
	now := status.UpdatedAt
	if status.Running {
		now = time.Now()
	}
	shown, hidden := status.Tickets, 0
	if room := max(1, height-4); height > 0 && len(shown) > room {
		shown = slices.SortedStableFunc(slices.Values(shown), func(a, b runstate.Ticket) int {
			return interest(b.Phase) - interest(a.Phase)
		})
		shown, hidden = shown[:room], len(shown)-room
	}
	idWidth, modelWidth := len("TICKET"), len("MODEL")
	for _, t := range shown {
		idWidth, modelWidth = max(idWidth, len(t.ID)), max(modelWidth, len(t.Model))
	}
	priced := status.CostUSD() > 0
	row := func(id, phase, model, elapsed, cost, note string) string {
		if priced {
			elapsed = fmt.Sprintf("%7s  %6s", elapsed, cost)
		}
		return fit(fmt.Sprintf("%-*s  %-11s  %-*s  %7s  %s", idWidth, id, phase, modelWidth, model, elapsed, note), width)
	}
	lines := []string{
		cli.Bold(fit(headline(status, now), width)), cli.Dim(row("TICKET", "PHASE", "MODEL", "TIME", "COST", "")),
	}
	for _, t := range shown {
		lines = append(lines, colour(t.Phase,
			row(t.ID, string(t.Phase), t.Model, timeSpent(t, now), dollars(t.CostUSD), cmp.Or(t.Reason, t.Title))))
	}
	if hidden > 0 {
		lines = append(lines, cli.Dim(fit(fmt.Sprintf("and %d more", hidden), width)))
	}
	return strings.Join(lines, "\n") + "\n"
}

func headline(status *runstate.Status, now time.Time) string {
	state := "interrupted"
	switch {
	case status.Running:
		state = "running"
	case status.Stopped != "":
		state = "stopped"
	case status.Done:
		state = "done"
	}
	text := fmt.Sprintf("%s, %s: %d of %d merged into %s", state, now.Sub(status.StartedAt).Round(time.Second),
		status.Count(runstate.Merged), len(status.Tickets), status.Base)
	if unchanged := status.Count(runstate.Unchanged); unchanged > 0 {
		text += fmt.Sprintf(", %d unchanged", unchanged)
	}
	if failed := status.Count(runstate.Failed, runstate.Blocked); failed > 0 {
		text += fmt.Sprintf(", %d failed", failed)
	}
	if cost := status.CostUSD(); cost > 0 {
		text += ", " + dollars(cost)
	}
	return text
}

func interest(phase runstate.Phase) int {
	switch phase {
	case runstate.Merged, runstate.Unchanged:
		return 0
	case runstate.Pending, runstate.Blocked:
		return 1
	case runstate.Failed:
		return 2
	}
	return 3
}

func colour(phase runstate.Phase, line string) string {
	switch phase {
	case runstate.Merged, runstate.Unchanged:
		return cli.Green(line)
	case runstate.Failed, runstate.Blocked:
		return cli.Red(line)
	case runstate.Fixing, runstate.Paused:
		return cli.Yellow(line)
	case runstate.Pending:
		return cli.Dim(line)
	}
	return line
}

func timeSpent(t runstate.Ticket, now time.Time) string {
	if t.StartedAt.IsZero() {
		return ""
	}
	if t.Phase.Over() {
		now = t.UpdatedAt
	}
	return now.Sub(t.StartedAt).Round(time.Second).String()
}

func dollars(cost float64) string {
	if cost == 0 {
		return ""
	}
	return fmt.Sprintf("$%.2f", cost)
}

// fit makes text one line of less than width columns, so that it never wraps.
func fit(text string, width int) string {
	text = strings.TrimRight(cli.Line(text), " ")
	columns := 0
	for i, r := range text {
		if columns++; r >= firstWide {
			columns++
		}
		if width > 0 && columns >= width {
			return text[:i]
		}
	}
	return text
}

// firstWide is the first character that a terminal may draw two columns wide.
const firstWide = 0x1100
