package runview

import (
	"os"
	"time"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// Watch follows another process's run from status to its end, and returns how it
// ended. Meanwhile it keeps a table on stdout, or notes each change on stderr.
func Watch(repo *git.Repo, status *runstate.Status, interval time.Duration, asTable bool) (*runstate.Status, error) {
	table := screen{file: os.Stdout, print: cli.Printf}
	var shown []runstate.Ticket
	for status.Running {
		if asTable {
			table.draw(status)
		} else {
			noteChanges(shown, status.Tickets)
		}
		shown = status.Tickets
		time.Sleep(interval)
		var err error
		if status, err = runstate.Latest(repo); err != nil {
			return nil, err
		}
	}
	table.clear()
	return status, nil
}

func noteChanges(before, after []runstate.Ticket) {
	for i, ticket := range after {
		if !ticket.UpdatedAt.IsZero() && (i >= len(before) || !ticket.UpdatedAt.Equal(before[i].UpdatedAt)) {
			cli.Notef("%s\n", Line(runstate.Event{Ticket: &ticket}))
		}
	}
}
