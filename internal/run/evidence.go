package run

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// The kinds of a run's entries, which the ledger stores under the key "gate".
const (
	entryStart  = override.GateRunPrefix + "start"
	entryMerged = override.GateRunMerged
	entryFailed = override.GateRunPrefix + "failed"
)

// evidence is the data of such an entry.
type evidence struct {
	Run         string   `json:"run"`
	Base        string   `json:"base"`
	Gates       []string `json:"gates"`
	Title       string   `json:"title,omitempty"`
	Commit      string   `json:"commit,omitempty"`
	Builder     string   `json:"builder,omitempty"`
	Prosecutors []string `json:"prosecutors,omitempty"`
	Strikes     int      `json:"strikes,omitempty"`
	Reason      string   `json:"reason,omitempty"`
	Branch      string   `json:"branch,omitempty"`
}

func (r *run) ledger() *override.Ledger { return override.Open(r.repo.Root) }

func (r *run) evidence(t *task) evidence {
	return evidence{
		Run: r.info.RunID, Base: r.base.Branch, Gates: r.gates.Commands, Title: t.Title, Commit: t.row.Commit,
		Builder: t.saved.Model, Prosecutors: t.saved.Prosecutors, Strikes: t.saved.Strikes, Reason: t.row.Reason,
		Branch: t.row.Branch,
	}
}

// recordStart shows that the ledger can be written before any work is paid for.
// It also records the merges that a killed run or another clone did not.
func (r *run) recordStart() error {
	if len(r.merged) < len(r.tasks) {
		data := override.Data(evidence{Run: r.info.RunID, Base: r.base.Branch, Gates: r.gates.Commands})
		if err := r.ledger().Append(override.Entry{Gate: entryStart, Data: data}); err != nil {
			return fmt.Errorf("the run cannot be recorded: %w", err)
		}
	}
	unsettled := slices.DeleteFunc(slices.Clone(r.tasks), func(t *task) bool {
		return t.row.Phase != runstate.Merged || t.saved.Stage == runstate.ToBuild && !r.store.projected[t.ID]
	})
	if len(unsettled) == 0 {
		return nil
	}
	ledger, err := r.ledger().Read()
	if err != nil {
		return err
	}
	recorded := map[[2]string]bool{}
	for _, entry := range ledger.Entries() {
		if entry.Gate == entryMerged {
			recorded[[2]string{entry.Ticket, entry.Detail("commit")}] = true
		}
	}
	isRecorded := func(t *task) bool { return recorded[[2]string{t.ID, t.row.Commit}] }
	if err := r.appendMerges(slices.DeleteFunc(slices.Clone(unsettled), isRecorded)); err != nil {
		return err
	}
	return r.completeTickets(unsettled)
}

func (r *run) recordMerges(tasks []*task) error {
	if err := r.appendMerges(tasks); err != nil {
		return err
	}
	return r.completeTickets(tasks)
}

func (r *run) appendMerges(tasks []*task) error {
	if len(tasks) == 0 {
		return nil
	}
	entries := make([]override.Entry, len(tasks))
	for i, t := range tasks {
		entries[i] = override.Entry{Gate: entryMerged, Ticket: t.ID, Data: override.Data(r.evidence(t))}
	}
	return r.ledger().Append(entries...)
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
