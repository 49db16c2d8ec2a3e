// Package timeline reads the private log and the ledger as one series of events.
package timeline

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/override"
)

// Override is the kind of the ledger's entries that let something through.
const Override activity.Kind = "override"

// A Filter chooses events. The zero Filter takes them all.
type Filter struct {
	Since   time.Time
	Ticket  string
	Session string                    // or its beginning
	Paths   func(paths []string) bool // reports whether an event's files are wanted
}

func (f Filter) takes(e activity.Event) bool {
	if e.Time.Before(f.Since) || !strings.HasPrefix(e.Session, f.Session) {
		return false
	}
	if f.Ticket != "" && !strings.EqualFold(e.Ticket, f.Ticket) {
		return false
	}
	return f.Paths == nil || f.Paths(e.Paths)
}

// Each calls visit with the chosen events, oldest first. An event's Paths are valid only during the call.
func Each(repo *git.Repo, f Filter, visit func(activity.Event)) error {
	history, err := override.Open(repo.Root).Read()
	if err != nil {
		return err
	}
	entries := eventsOf(history)
	offer := func(e activity.Event) {
		if f.takes(e) {
			visit(e)
		}
	}
	err = activity.Each(repo, func(e activity.Event) {
		for ; len(entries) > 0 && !entries[0].Time.After(e.Time); entries = entries[1:] {
			offer(entries[0])
		}
		offer(e)
	})
	for _, e := range entries {
		offer(e)
	}
	return err
}

func eventsOf(history override.History) []activity.Event {
	var events []activity.Event
	for _, e := range history.Entries() {
		event := activity.Event{
			Time: e.Time.Local(), Kind: kindOf(e), Ticket: e.Ticket, By: e.By, Paths: pathsOf(e), Text: Describe(e),
			Client: e.Detail("client"), Session: cmp.Or(e.Detail("session"), e.Detail("run")), Branch: e.Branch,
		}
		events = append(events, event)
	}
	slices.SortStableFunc(events, func(a, b activity.Event) int { return a.Time.Compare(b.Time) })
	return events
}

// kindOf also knows the entries that earlier releases kept in the ledger.
func kindOf(e override.Entry) activity.Kind {
	switch e.Gate {
	case override.GateRailsBypass, override.GateBuildBypass, override.GateHooksRemoved:
		return Override
	case override.GateRailsTamper:
		return activity.Caught
	case override.GateTicketUse:
		return activity.Used
	case override.GateTicketDone:
		return activity.Completed
	}
	return activity.Kind(e.Gate)
}

func pathsOf(e override.Entry) []string {
	if path := e.Detail("path"); path != "" {
		return []string{path}
	}
	return slices.Sorted(maps.Keys(e.Files))
}

// Describe says what an entry of the ledger is about and why it was made.
func Describe(e override.Entry) string {
	subject := strings.Join(pathsOf(e), ", ")
	switch {
	case e.Gate == override.GateBuildBypass:
		subject = "depth " + cmp.Or(e.Detail("depth"), "unknown")
	case e.Gate == override.GateTicketUse:
		subject = "active before: " + cmp.Or(e.Detail("previous"), "none")
	case e.Gate == override.GateTicketDone && e.Detail("run") != "":
		subject = "completed by run " + e.Detail("run")
	case e.Gate == override.GateTicketDone:
		subject = "completed"
	case e.Gate == override.GateRunMerged:
		subject = fmt.Sprintf("%s into %s, as %.8s", e.Detail("run"), e.Detail("base"), e.Detail("commit"))
	case strings.HasPrefix(e.Gate, override.GateRunPrefix) && e.Detail("run") != "":
		subject = e.Detail("run") + " into " + e.Detail("base")
	case e.Check != nil:
		subject = "against " + e.Check.Base
	}
	reason := e.Detail("reason")
	if subject != "" && reason != "" {
		return subject + ": " + reason
	}
	return cmp.Or(subject, reason, string(e.Data), "-")
}
