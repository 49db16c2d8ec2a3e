// Package plancore reads and checks plans, which are graphs of tickets to build
// in parallel, and turns sweeps into plans. It touches neither disk nor git:
// file lists, frozen paths and the table of models come in as data.
//
// Parse a plan, Validate it, and then ask for its Overlaps, FrozenScopes and
// Schedule. The formats are those of antigravity-booster.
package plancore

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/ticket"
)

// The tiers of model, and the defaults of a plan.
const (
	Cheap    = "cheap"
	Mid      = "mid"
	Frontier = "frontier"

	AnyPool     = "auto"
	DefaultBase = "main"
)

// Tiers returns the tiers, from the weakest to the strongest.
func Tiers() []string { return []string{Cheap, Mid, Frontier} }

// PoolHints returns the values of a ticket's pool_hint.
func PoolHints() []string { return []string{"gemini", "claude", "claude-gpt", "gpt-oss", AnyPool} }

// A Plan is the content of a plan.json.
type Plan struct {
	Header
	// ConcurrencyCap limits the tickets that are worked on at once; 0 does not.
	ConcurrencyCap int      `json:"concurrencyCap,omitempty"`
	Source         Source   `json:"source,omitzero"`
	Tickets        []Ticket `json:"tickets"`

	parseProblems Problems
}

// Place sets the plan's repository and source, whatever its file said of them.
func (p *Plan) Place(repo string, source Source) {
	p.Repo, p.Source = repo, source
	p.parseProblems = slices.DeleteFunc(p.parseProblems, func(problem Problem) bool {
		return problem.Field == "plan.repo"
	})
}

// A Header is what plans and sweeps both say about a run.
type Header struct {
	Repo string `json:"repo"`
	Base string `json:"base"`
	Gate Gate   `json:"gate"`
	// Caps limits the sessions of a pool of models, by the pool's name.
	Caps        map[string]int `json:"caps,omitempty"`
	Prosecution Prosecution    `json:"prosecution,omitzero"`
	// MaxSessions and MaxCost, in US dollars, limit what one start of a run spends; 0 does not.
	MaxSessions int     `json:"maxSessions,omitempty"`
	MaxCost     float64 `json:"maxCost,omitempty"`
}

// A Gate holds the commands that every ticket must pass. One may be empty.
type Gate struct {
	Build string `json:"build,omitempty"`
	Test  string `json:"test,omitempty"`
}

// Prosecution says how a ticket's diff is reviewed.
type Prosecution struct {
	// DryPasses is 0 if the file does not say; see Passes.
	DryPasses int `json:"dryPasses,omitempty"`
}

// Passes returns the number of clean verdicts in a row that a diff needs.
func (p Prosecution) Passes() int { return max(p.DryPasses, 1) }

// A Source is the document that a plan was compiled from.
type Source struct {
	Type  string `json:"type"`
	ID    string `json:"id"`
	Title string `json:"title"`
}

// An Edge says that the ticket holding it runs first.
type Edge = ticket.Edge

// A Ticket is one piece of a plan's work. Fields that a plan does not use, such
// as risk, are kept for the ticket store.
type Ticket struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Body     string   `json:"body"`
	Scope    []string `json:"scope"`
	Rails    []string `json:"rails,omitempty"`
	Edges    []Edge   `json:"edges,omitempty"`
	Tier     string   `json:"tier"`
	PoolHint string   `json:"pool_hint"`
	Duration float64  `json:"duration,omitempty"` // 0 counts as 1

	extra         []member
	parseProblems Problems
}

// MarshalJSON writes the whole ticket, unknown fields included.
func (t Ticket) MarshalJSON() ([]byte, error) {
	type fields Ticket
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(fields(t)); err != nil {
		return nil, err
	}
	out.Truncate(out.Len() - len("}\n"))
	for _, m := range t.extra {
		fmt.Fprintf(&out, ",%s:%s", canonjson.Quote(m.key), m.raw)
	}
	return append(out.Bytes(), '}'), nil
}

// Stored returns a valid ticket as a ticket store holds it. It is always open,
// whatever the plan claims.
func (t Ticket) Stored() ticket.Ticket {
	t.extra = slices.DeleteFunc(slices.Clone(t.extra), func(m member) bool { return m.key == "completed" })
	text, _ := t.MarshalJSON()
	stored, _ := ticket.Parse(text) // Validate has refused all that a store refuses.
	return stored
}

// Projected reports whether stored is this ticket's own copy in a ticket store,
// and not another ticket with the same id: it asks for the same work, in the
// same files, under the same rails and risk. Routing and order may differ.
func (t Ticket) Projected(stored ticket.Ticket) bool {
	if t.ID != stored.ID || t.Title != stored.Title || t.Body != stored.Body {
		return false
	}
	own := t.Stored()
	return slices.Equal(own.Scope, stored.Scope) && slices.Equal(own.Rails, stored.Rails) &&
		own.Risk == stored.Risk && own.Category == stored.Category &&
		own.External == stored.External && own.MutatesIdentity == stored.MutatesIdentity
}
