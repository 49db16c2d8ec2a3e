package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// A store is the run's own ticket store, by which the builders' hooks and the
// diff gate judge: the plan's tickets, then the repository's other open ones.
type store struct {
	path      string
	projected map[string]bool // the plan's tickets that are open in the repository

	mu      sync.Mutex
	tickets []ticket.Ticket // replaced, never changed
}

func (r *run) openStore() error {
	stored, err := r.storedTickets()
	if err != nil {
		return fmt.Errorf("reading the ticket store: %w", err)
	}
	r.store = &store{path: filepath.Join(r.trees.Dir, "tickets.json"), projected: map[string]bool{}}
	open := slices.DeleteFunc(stored, func(t ticket.Ticket) bool { return t.Completed })
	if err := r.store.fill(r.plan, open); err != nil {
		return err
	}
	if err := r.store.write(); err != nil {
		return err
	}
	notMerged := func(t *task) bool { return t.row.Phase != runstate.Merged }
	return r.store.complete(slices.DeleteFunc(slices.Clone(r.tasks), notMerged))
}

// storedTickets returns the tickets in the user's checkout, and those that only
// the base has.
func (r *run) storedTickets() ([]ticket.Ticket, error) {
	stored, err := r.project.Tickets()
	if err != nil {
		return nil, err
	}
	files, err := r.repo.Contents("refs/heads/"+r.base.Branch, ticket.SingleFile, ticket.Directory)
	if err != nil {
		return nil, err
	}
	committed, err := ticket.FromFiles(files)
	if errors.Is(err, ticket.ErrNoStore) {
		return stored, nil
	}
	if err != nil {
		return nil, fmt.Errorf("on %s: %w", r.base.Branch, err)
	}
	known := ticket.NewGraph(stored).Index
	for _, t := range committed.Tickets {
		if _, ok := known[t.ID]; !ok {
			stored = append(stored, t)
		}
	}
	return stored, nil
}

// fill joins the plan with the open tickets. One that merely shares an id with a
// ticket of the plan keeps its rails under another name.
func (s *store) fill(plan *plancore.Plan, open []ticket.Ticket) error {
	places, taken := plan.Graph().Index, ticket.NewGraph(open).Index
	names := map[string]string{}
	for _, t := range open {
		name := t.ID
		place, clashes := places[name]
		s.projected[name] = clashes && plan.Tickets[place].Projected(t)
		for clashes && !s.projected[t.ID] {
			name += "-stored"
			clashes = has(places, name) || has(taken, name)
		}
		names[t.ID] = name
	}
	for _, t := range plan.Tickets {
		s.tickets = append(s.tickets, t.Stored())
	}
	for _, t := range open {
		var edges []ticket.Edge
		for _, edge := range t.Edges {
			planned := s.projected[t.ID] && s.projected[edge.To] // the plan's own edges stand
			if name := names[edge.To]; name != "" && !planned {
				edges = append(edges, ticket.Edge{To: name, Contract: edge.Contract})
			}
		}
		place := len(s.tickets)
		if s.projected[t.ID] {
			place = places[t.ID]
			edges = slices.Concat(s.tickets[place].Edges, edges)
		} else {
			s.tickets = append(s.tickets, t)
		}
		own := &s.tickets[place]
		if err := errors.Join(set(own, "id", names[t.ID]), set(own, "edges", append([]ticket.Edge{}, edges...))); err != nil {
			return err
		}
	}
	return nil
}

func has(places map[string]int, id string) bool {
	_, ok := places[id]
	return ok
}

func set[T any](t *ticket.Ticket, field string, value T) error {
	text, err := json.Marshal(value)
	if err == nil {
		*t, err = t.With(field, string(text))
	}
	return err
}

func (s *store) write() error {
	file, err := ticket.NewFile(s.path, s.tickets)
	if err != nil {
		return err
	}
	return file.Write()
}

func (s *store) current() []ticket.Ticket {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.tickets
}

// complete ends the rails of merged tickets, and their hold on their successors'.
// A ticket with neither, as in a sweep, costs nothing.
func (s *store) complete(tasks []*task) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	tasks = slices.DeleteFunc(slices.Clone(tasks), func(t *task) bool {
		return len(t.Rails)+len(s.tickets[t.place].Edges) == 0
	})
	if len(tasks) == 0 {
		return nil
	}
	s.tickets = slices.Clone(s.tickets)
	for _, t := range tasks {
		if err := set(&s.tickets[t.place], "completed", true); err != nil {
			return err
		}
	}
	return s.write()
}

// contracts returns what the edges to and from a ticket promise.
func (s *store) contracts(place int) (promises []string) {
	tickets := s.current()
	id := tickets[place].ID
	for i := range tickets {
		for _, edge := range tickets[i].Edges {
			if strings.TrimSpace(edge.Contract) != "" && (i == place || edge.To == id) {
				promises = append(promises, fmt.Sprintf("%s gives %s: %s", tickets[i].ID, edge.To, edge.Contract))
			}
		}
	}
	return promises
}
