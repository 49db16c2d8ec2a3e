package run

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/plancore"
)

// Chosen returns the tickets that the ids name, or all of them if there are no ids.
func Chosen(tickets []plancore.Ticket, ids []string) ([]plancore.Ticket, error) {
	if len(ids) == 0 {
		return tickets, nil
	}
	chosen := slices.DeleteFunc(slices.Clone(tickets), func(t plancore.Ticket) bool { return !slices.Contains(ids, t.ID) })
	for _, id := range ids {
		if !slices.ContainsFunc(chosen, func(t plancore.Ticket) bool { return t.ID == id }) {
			return nil, fmt.Errorf("--only names %q, and there is no such ticket", id)
		}
	}
	return chosen, nil
}

// keepOnlyChosen drops the tasks that --only does not name. It fails if a chosen
// one would then be built without its predecessor.
func (r *run) keepOnlyChosen() error {
	only := r.options.Only
	if _, err := Chosen(r.plan.Tickets, only); err != nil || len(only) == 0 {
		return err
	}
	isDue := map[string]bool{}
	for _, t := range r.tasks {
		isDue[t.ID] = !t.row.Phase.Over()
	}
	isDropped := func(id string) bool { return !slices.Contains(only, id) }
	for _, t := range r.tasks {
		for _, edge := range t.Edges {
			if isDue[t.ID] && isDropped(t.ID) && isDue[edge.To] && !isDropped(edge.To) {
				return fmt.Errorf("%s comes after %s, which has not merged: add %[2]s to --only", edge.To, t.ID)
			}
		}
	}
	// What has merged stays, so that its rails are known to have ended.
	r.tasks = slices.DeleteFunc(r.tasks, func(t *task) bool { return isDropped(t.ID) && isDue[t.ID] })
	return nil
}
