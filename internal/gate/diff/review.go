package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
	"github.com/gatehouse/gatehouse/ticket"
)

// describeForReview adds to a report what a reviewer should look at, though it refuses nothing.
func (g *gate) describeForReview(report *Report, from baseline, l *local, named string) {
	if !report.Guarded || len(report.Changed) == 0 {
		return
	}
	report.Harness = g.harnessChanges(from, report.net)
	var tickets []ticket.Ticket
	for _, t := range g.ticketsWorkedOn(from, l, named, report.Changed) {
		tickets = append(tickets, ticket.Ticket{ID: t.ID, Rails: slices.Concat(t.Scope, t.Rails)})
		report.Tickets = append(report.Tickets, t.ID)
	}
	if tickets == nil {
		return
	}
	expected := decide.NewRules(tickets, decide.Standing{}, g.fold)
	report.OutsideScope = slices.DeleteFunc(slices.Clone(report.Changed), func(path string) bool {
		return expected.Cover(path) || decide.PartOf(path, g.fold) != decide.None
	})
}

func (g *gate) harnessChanges(from baseline, net []git.Change) []harness.Item {
	files, err := g.repo.FilesAt(from.base)
	g.Fail(err)
	changed := byPath(net)
	before := func(path string) []byte {
		if c, isChanged := changed[path]; isChanged {
			return g.Content(c.Old)
		}
		return g.Content(g.Entry(from.base, path))
	}
	after := func(path string) []byte {
		if c, isChanged := changed[path]; isChanged {
			return g.Content(c.New)
		}
		return before(path)
	}
	return harness.Changes(harness.Change{
		Command: g.At(from.base).Settings.Suite.Command,
		Files:   files, Paths: pathsOf(net), Before: before, After: after,
	})
}

// ticketsWorkedOn returns the tickets, with a scope, that a change is for. The pointer to the active
// one is never committed. So CI goes by those that the change completes, else by the open ones
// that have a changed file in scope. A scope is taken as the base has it.
func (g *gate) ticketsWorkedOn(from baseline, l *local, named string, changed []string) []ticket.Ticket {
	var open []ticket.Ticket
	completed := map[string]bool{}
	for _, now := range l.Tickets {
		t, existed := g.At(from.tip).Find(now.ID)
		if !existed {
			t, t.Completed = now, false
		}
		if !t.Completed && len(t.Scope) > 0 {
			open = append(open, t)
			completed[t.ID] = now.Completed
		}
	}
	those := func(keep func(id string) bool) []ticket.Ticket {
		return slices.DeleteFunc(slices.Clone(open), func(t ticket.Ticket) bool { return !keep(t.ID) })
	}
	if named != "" {
		return those(func(id string) bool { return id == named })
	}
	if found := those(func(id string) bool { return completed[id] || id == l.active }); len(found) > 0 {
		return found
	}
	owners, inForce := map[string]bool{}, l.WithTickets(open)
	for _, path := range changed {
		for _, id := range inForce.Owners(path) {
			owners[id] = true
		}
	}
	return those(func(id string) bool { return owners[id] })
}
