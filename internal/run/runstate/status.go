package runstate

import "time"

// A Phase is where a ticket stands.
type Phase string

// The phases. Fixing is building for the second time, and Paused is waiting
// out a rate limit. Unchanged is the success of a sweep's target that needed no change.
const (
	Pending     Phase = "pending"
	Building    Phase = "building"
	Fixing      Phase = "fixing"
	Paused      Phase = "paused"
	Gating      Phase = "gating"
	Prosecuting Phase = "prosecuting"
	Merging     Phase = "merging"
	Merged      Phase = "merged"
	Unchanged   Phase = "unchanged"
	Failed      Phase = "failed"
	Blocked     Phase = "blocked"
)

// Over reports whether the run has no more to do for a ticket in this phase.
func (p Phase) Over() bool { return p == Merged || p == Unchanged || p == Failed || p == Blocked }

// A Ticket is what people are told about one ticket of a run.
type Ticket struct {
	ID        string    `json:"id"`
	Title     string    `json:"title"`
	Phase     Phase     `json:"phase"`
	Model     string    `json:"model,omitempty"`
	Strikes   int       `json:"strikes"`
	StartedAt time.Time `json:"startedAt,omitzero"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
	CostUSD   float64   `json:"costUsd,omitempty"`
	Reason    string    `json:"reason,omitempty"` // of the latest strike, or of the failure
	Commit    string    `json:"commit,omitempty"` // on the base, once merged
	Branch    string    `json:"branch,omitempty"` // holds the work of a failure
}

// A Run describes a run as it starts.
type Run struct {
	RunID   string   `json:"runId"`
	Repo    string   `json:"repo"`
	Base    string   `json:"base"`
	Logs    string   `json:"logs"` // the folder with a file <id>.log for each ticket
	Tickets []Ticket `json:"tickets"`
}

// An Event is a line of a run's journal. It is one of a start, a ticket's new
// standing, a notice, the reason for stopping early, and the end.
type Event struct {
	Version int       `json:"version"`
	Time    time.Time `json:"ts"`
	Start   *Run      `json:"start,omitempty"`
	Ticket  *Ticket   `json:"ticket,omitempty"`
	Notice  string    `json:"notice,omitempty"`
	Stopped string    `json:"stopped,omitempty"`
	End     bool      `json:"end,omitempty"`
}

// A Status is the sum of a run's events.
type Status struct {
	Run
	StartedAt time.Time `json:"startedAt"`
	UpdatedAt time.Time `json:"updatedAt"`
	// A run that is neither running nor done was interrupted, unless it says why it stopped.
	Running bool   `json:"running"`
	Done    bool   `json:"done"`
	Stopped string `json:"stopped,omitempty"`

	places map[string]int
}

// Apply adds an event.
func (s *Status) Apply(event Event) {
	switch {
	case event.Start != nil:
		*s = Status{Run: *event.Start, StartedAt: event.Time, Running: true, places: map[string]int{}}
		s.Tickets = append([]Ticket{}, s.Tickets...)
		for i, ticket := range s.Tickets {
			s.places[ticket.ID] = i
		}
	case event.Ticket != nil:
		if i, ok := s.places[event.Ticket.ID]; ok {
			s.Tickets[i] = *event.Ticket
		}
	case event.Stopped != "":
		s.Stopped = event.Stopped
	case event.End:
		s.Running, s.Done = false, true
	}
	s.UpdatedAt = event.Time
}

// Count returns how many tickets are in one of the phases.
func (s *Status) Count(phases ...Phase) (n int) {
	for _, ticket := range s.Tickets {
		for _, phase := range phases {
			if ticket.Phase == phase {
				n++
			}
		}
	}
	return n
}

// CostUSD is the total that the clients have reported.
func (s *Status) CostUSD() (total float64) {
	for _, ticket := range s.Tickets {
		total += ticket.CostUSD
	}
	return total
}
