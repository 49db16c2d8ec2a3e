package compile

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/plan/source"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// originField marks a stored ticket with the document that it was compiled from.
const originField = "compiledFrom"

// A projection gives each ticket of a plan its place in the store: a free id,
// the id of an identical ticket, or that of its own earlier version.
type projection struct {
	plan   []plancore.Ticket
	stored []ticket.Ticket
	origin string

	taken   map[string]int    // stored tickets, by id in lower case
	ids     map[string]string // from an id in the plan to the one in the store
	claimed map[string]bool   // the values of ids
}

// origin names the document without a path of this machine, since the store is shared.
func (c *compiler) origin() string {
	if c.document.Type == source.FromBrain {
		return c.document.ID
	}
	path, _ := filepath.EvalSymlinks(c.document.ID)
	if rel, inside := c.project.Repo.Rel(path); inside {
		return rel
	}
	return filepath.Base(c.document.ID)
}

func (c *compiler) projectOnto(stored []ticket.Ticket, plan []plancore.Ticket) *projection {
	origin, tree := c.origin(), rules.TreeOf(c.project.Repo)
	p := &projection{plan: plan, stored: stored, origin: origin, taken: map[string]int{}}
	for i, t := range stored {
		p.taken[strings.ToLower(t.ID)] = i
	}
	// An earlier version stays if replacing it would loosen it.
	kept := map[string]bool{}
	for known := -1; len(kept) > known; {
		known = len(kept)
		p.assign(kept)
		if len(stored) == 0 {
			break
		}
		writes := p.writes()
		written := ticket.NewGraph(writes).Index
		after := slices.DeleteFunc(slices.Clone(stored), func(t ticket.Ticket) bool { _, ok := written[t.ID]; return ok })
		for _, loosening := range decide.Loosenings(stored, append(after, writes...), tree) {
			kept[loosening.Ticket] = true
		}
	}
	return p
}

// assign tries ID, ID-2, ID-3 and so on for each ticket.
func (p *projection) assign(kept map[string]bool) {
	p.ids, p.claimed = map[string]string{}, map[string]bool{}
	reserved := map[string]bool{}
	for _, t := range p.plan {
		reserved[strings.ToLower(t.ID)] = true
	}
	for _, t := range p.plan {
		own := t.ID
		for n := 2; ; n++ {
			at, taken := p.taken[strings.ToLower(t.ID)]
			available := t.ID == own || !reserved[strings.ToLower(t.ID)]
			if available && (!taken || !kept[t.ID] && p.mayReuse(t, p.stored[at])) {
				break
			}
			t.ID = fmt.Sprintf("%s-%d", own, n)
		}
		p.ids[own], p.claimed[t.ID] = t.ID, true
	}
}

func (p *projection) mayReuse(t plancore.Ticket, stored ticket.Ticket) bool {
	sameTask := t.Title == stored.Title || slices.Equal(t.Scope, stored.Scope)
	return t.Projected(stored) || t.ID == stored.ID && sameTask && p.isOurs(stored)
}

// isOurs reports whether a stored ticket is open and came from this document.
func (p *projection) isOurs(t ticket.Ticket) bool {
	return !t.Completed && gjson.Get(t.JSON(), originField).Str == p.origin
}

// renamed returns the plan's tickets under their ids in the store.
func (p *projection) renamed() []plancore.Ticket {
	tickets := slices.Clone(p.plan)
	for i := range tickets {
		t := &tickets[i]
		t.ID, t.Edges = p.ids[t.ID], slices.Clone(t.Edges)
		for j := range t.Edges {
			t.Edges[j].To = p.ids[t.Edges[j].To]
		}
	}
	return tickets
}

// writes returns what is new to the store. An identical ticket that is completed,
// or is someone else's, stays as it is.
func (p *projection) writes() []ticket.Ticket {
	var writes []ticket.Ticket
	for _, t := range p.renamed() {
		at, taken := p.taken[strings.ToLower(t.ID)]
		if taken {
			if !p.isOurs(p.stored[at]) {
				continue
			}
			for _, edge := range p.stored[at].Edges {
				if !p.claimed[edge.To] { // Another ticket waits for this one.
					t.Edges = append(t.Edges, edge)
				}
			}
		}
		marked, _ := t.Stored().With(originField, canonjson.Quote(p.origin)) // One more string keeps it valid.
		if !taken || marked.JSON() != p.stored[at].JSON() {
			writes = append(writes, marked)
		}
	}
	return writes
}

// others returns the store without the rails of the plan's own tickets.
func (p *projection) others() []ticket.Ticket {
	others := slices.Clone(p.stored)
	for i := range others {
		if p.claimed[others[i].ID] {
			others[i].Rails = nil
		}
	}
	return others
}

func (p *projection) notices() []string {
	var notices []string
	for _, t := range p.plan {
		if id := p.ids[t.ID]; id != t.ID {
			notices = append(notices, fmt.Sprintf("the store has another ticket %s, so this plan's is called %s", t.ID, id))
		}
	}
	for _, t := range p.stored {
		if p.claimed[t.ID] && t.Completed {
			notices = append(notices, fmt.Sprintf("%s is already completed in the store", t.ID))
		} else if !p.claimed[t.ID] && p.isOurs(t) {
			notices = append(notices,
				fmt.Sprintf("%s, from an earlier version of this document, is still open; `agb ticket done` ends it", t.ID))
		}
	}
	return notices
}
