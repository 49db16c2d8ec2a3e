package run

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/ticket"
)

// event returns the line of the private log about a ticket.
func (r *run) event(kind activity.Kind, t *task, text string) activity.Event {
	return activity.Event{Kind: kind, Session: r.info.RunID, Client: t.saved.Model, Ticket: t.ID, Text: text}
}

// recordStart also completes the tickets whose merges a killed run or another clone left unsettled.
func (r *run) recordStart() error {
	if !r.isOver() {
		text := fmt.Sprintf("into %s, behind %s", r.base.Branch, strings.Join(r.gates.commands, " and "))
		activity.Record(r.repo, activity.Event{Kind: activity.RunBegan, Session: r.info.RunID, Text: text})
	}
	unsettled := slices.DeleteFunc(slices.Clone(r.tasks), func(t *task) bool {
		return t.row.Phase != runstate.Merged || t.saved.Stage == runstate.ToBuild && !r.store.projected[t.ID]
	})
	if len(unsettled) == 0 {
		return nil
	}
	logged := map[[2]string]bool{}
	err := activity.Each(r.repo, func(e activity.Event) {
		if e.Kind == activity.RunMerged {
			merge, _, _ := strings.Cut(e.Text, ";")
			logged[[2]string{e.Ticket, merge}] = true
		}
	})
	if err != nil {
		return err
	}
	isLogged := func(t *task) bool { return logged[[2]string{t.ID, r.mergedAs(t)}] }
	r.logMerges(slices.DeleteFunc(slices.Clone(unsettled), isLogged))
	return r.completeTickets(unsettled)
}

func (r *run) recordMerges(tasks []*task) error {
	r.logMerges(tasks)
	return r.completeTickets(tasks)
}

func (r *run) mergedAs(t *task) string {
	return fmt.Sprintf("into %s, as %.12s", r.base.Branch, t.row.Commit)
}

func (r *run) logMerges(tasks []*task) {
	events := make([]activity.Event, len(tasks))
	for i, t := range tasks {
		text := r.mergedAs(t)
		if len(t.saved.Prosecutors) > 0 {
			text += "; prosecuted by " + strings.Join(t.saved.Prosecutors, ", ")
		}
		events[i] = r.event(activity.RunMerged, t, text)
	}
	activity.Record(r.repo, events...)
}

// completeTickets completes the plan's own copies of merged tickets in the repository's
// store. Only then do their checkpoints go, so a crash on the way loses nothing.
func (r *run) completeTickets(tasks []*task) error {
	var keys, ids []string
	var stored []ticket.Ticket
	if slices.ContainsFunc(tasks, func(t *task) bool { return r.store.projected[t.ID] }) {
		var err error
		if stored, err = r.project.Tickets(); err != nil { // the user may have edited them since the start
			return err
		}
	}
	for _, t := range tasks {
		if slices.ContainsFunc(stored, func(s ticket.Ticket) bool { return s.ID == t.ID && !s.Completed && t.Projected(s) }) {
			ids = append(ids, t.ID)
		}
		r.dropBranch(t)
		keys = append(keys, t.key)
	}
	if len(ids) > 0 {
		if err := tickets.CompleteByRun(r.repo, r.info.RunID, ids...); err != nil {
			return err
		}
	}
	return r.state.Forget(keys...)
}
