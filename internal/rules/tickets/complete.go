package tickets

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
	"github.com/tidwall/gjson"
)

// A Completion is what a ticket says of its own end, under the key "completion".
type Completion struct {
	By       string `json:"by"`
	At       string `json:"at"`
	Verified bool   `json:"verified"`         // its tests were proved to pass
	Reason   string `json:"reason,omitempty"` // why it was completed without that proof
	Run      string `json:"run,omitempty"`
}

func (c Completion) String() string {
	switch {
	case c.Run != "":
		return "completed by run " + c.Run
	case c.Verified:
		return "completed, and verified"
	case c.Reason != "":
		return "completed without being verified: " + c.Reason
	}
	return "completed without being verified"
}

// CompletionOf returns the record of a completed ticket. One that was completed by hand has none.
func CompletionOf(t ticket.Ticket) (c Completion, recorded bool) {
	return c, t.Completed && json.Unmarshal([]byte(gjson.Get(t.JSON(), "completion").Raw), &c) == nil
}

// Done completes a ticket as a person's act, and fills in who and when. It reports
// whether the ticket was open.
func Done(repo *git.Repo, id string, how Completion) (changed bool, err error) {
	completed, err := complete(repo, receipt.Personal, how, []string{id})
	return completed > 0, err
}

// CompleteByRun completes the tickets that a run has tested and merged.
func CompleteByRun(repo *git.Repo, runID string, ids ...string) error {
	_, err := complete(repo, receipt.Ordinary, Completion{Verified: true, Run: runID}, ids)
	return err
}

// complete also clears the pointer if it names one of the tickets.
func complete(repo *git.Repo, act receipt.Act, how Completion, ids []string) (count int, err error) {
	how.By, how.At = repo.Person(), time.Now().UTC().Format(time.RFC3339)
	var events []activity.Event
	err = locked(repo, func(store *ticket.Store) error {
		done, err := markCompleted(store, how, ids)
		if err != nil {
			return err
		}
		var files []ticket.File
		if len(done) > 0 {
			if _, files, err = store.Put(done...); err != nil {
				return err
			}
		}
		if active, _ := ticket.PointedID(repo.Root); slices.Contains(ids, active) {
			files = append(files, noPointer(repo))
		}
		for _, t := range done {
			events = append(events, activity.Event{Kind: activity.Completed, Session: how.Run, Ticket: t.ID, Text: how.String()})
		}
		return write(repo, act, files...)
	})
	if err != nil {
		return 0, err
	}
	activity.Record(repo, events...)
	return len(events), nil
}

// markCompleted returns those of the named tickets that were open, now completed.
func markCompleted(store *ticket.Store, how Completion, ids []string) (done []ticket.Ticket, err error) {
	for _, id := range ids {
		t, err := Find(store, id)
		if err != nil {
			return nil, err
		}
		if t.Completed {
			continue
		}
		if t, err = t.With("completion", string(override.Data(how))); err != nil {
			return nil, err
		}
		if t, err = t.With("completed", "true"); err != nil {
			return nil, err
		}
		done = append(done, t)
	}
	return done, nil
}
