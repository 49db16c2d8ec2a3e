// Package ticket reads and writes ADLC tickets: the two kinds of store, the
// graph of their edges, and the active ticket.
//
// Start with Open, which finds a project's store, and Store.Active.
package ticket

import (
	"encoding/json"

	"github.com/tidwall/sjson"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// A Ticket is one piece of work. One that was parsed keeps its JSON, unknown
// fields included: change it with With, not by assigning to its fields.
type Ticket struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Body     string   `json:"body,omitempty"`
	Scope    []string `json:"scope,omitempty"` // what the work may change
	Rails    []string `json:"rails,omitempty"` // what is frozen until it is completed
	Edges    []Edge   `json:"edges,omitempty"`
	Duration float64  `json:"duration,omitempty"`

	// Category and Risk are as typed, or the JSON of a value that is not a string.
	Category string `json:"category,omitempty"`
	Risk     string `json:"risk,omitempty"`
	// External and MutatesIdentity are true for any value that does not say no.
	External        bool `json:"external,omitempty"`
	MutatesIdentity bool `json:"mutatesIdentity,omitempty"`
	// Completed is true only for the boolean true.
	Completed bool `json:"completed,omitempty"`

	raw string
}

// An Edge says that the ticket holding it runs before the ticket To.
type Edge struct {
	To       string `json:"to"`
	Contract string `json:"contract,omitempty"`
}

// JSON returns the ticket's canonical JSON.
func (t Ticket) JSON() string {
	raw := t.raw
	if raw == "" {
		type fields Ticket
		data, _ := json.Marshal(fields(t)) // Parse refuses the one value that fails, an infinite duration.
		raw = string(data)
	}
	return canonjson.Compact(raw, canonjson.ByBytes)
}

// MarshalJSON writes the whole ticket, unknown fields included.
func (t Ticket) MarshalJSON() ([]byte, error) { return []byte(t.JSON()), nil }

// Hash returns the ticket's ticketHash.
func (t Ticket) Hash() string { return domainHash("adlc:ticket:v1", t.JSON()) }

// With returns the ticket with one field set to a JSON value.
func (t Ticket) With(field, valueJSON string) (Ticket, error) {
	key := field
	if field != "completed" { // It alone is read only in that very spelling.
		key = keyAsSpelled(t.JSON(), field)
	}
	raw, err := sjson.SetRaw(t.JSON(), key, valueJSON)
	if err != nil {
		return Ticket{}, err
	}
	return Parse([]byte(raw))
}

func domainHash(domain, canonical string) string {
	return textfile.Hash([]byte(domain + "\x00" + canonical))
}
