package diff

import (
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// A store is the tickets at one moment.
type store struct {
	exists  bool
	damaged bool // it has more than could be read
	tickets []ticket.Ticket
	graph   func() *ticket.Graph
	rails   *rules.Set
	scopes  func() *rules.Set // the open tickets' scopes, matched as if they were rails
}

func (g *gate) newStore(exists bool, tickets []ticket.Ticket) *store {
	s := &store{exists: exists, tickets: tickets, rails: rules.New(tickets, g.fold)}
	s.graph = sync.OnceValue(func() *ticket.Graph { return ticket.NewGraph(tickets) })
	s.scopes = sync.OnceValue(func() *rules.Set {
		scopes := make([]ticket.Ticket, len(tickets))
		for i, t := range tickets {
			scopes[i] = ticket.Ticket{ID: t.ID, Rails: t.Scope, Completed: t.Completed}
		}
		return rules.New(scopes, g.fold)
	})
	return s
}

// railsOn returns the rails that a change breaks. Moving a submodule may change
// any file in it, so that also breaks the rails that spell a path inside.
func (s *store) railsOn(c git.Change) []rules.Rail {
	rails := s.rails.Rails(c.Path)
	if c.Old.Mode == git.ModeSubmodule || c.New.Mode == git.ModeSubmodule {
		for _, r := range s.rails.All() {
			if strings.HasPrefix(r.Pattern.Prefix(), c.Path+"/") {
				rails = append(rails, r)
			}
		}
	}
	return rails
}

func (s *store) find(id string) (ticket.Ticket, bool) {
	if i, known := s.graph().Index[id]; known {
		return s.tickets[i], true
	}
	return ticket.Ticket{}, false
}

func (s *store) has(id string) bool {
	_, known := s.graph().Index[id]
	return known
}

// withPredecessors returns some tickets, and all that decides what they freeze.
func (s *store) withPredecessors(ids map[string]bool) []ticket.Ticket {
	var positions []int
	for id := range ids {
		positions = append(positions, s.graph().Index[id])
	}
	earlier := s.graph().Predecessors(positions...)
	var tickets []ticket.Ticket
	for i := range s.tickets {
		if earlier[i] || ids[s.tickets[i].ID] {
			tickets = append(tickets, s.tickets[i])
		}
	}
	return tickets
}

// railSet returns the open rails of some stores.
func railSet(stores ...*store) map[rules.Rail]bool {
	set := map[rules.Rail]bool{}
	for _, s := range stores {
		for _, rail := range s.rails.All() {
			set[rail] = true
		}
	}
	return set
}
