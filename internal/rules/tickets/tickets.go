// Package tickets is what commands do to a project's tickets: each change is made
// under the store's lock, leaves a receipt, and is recorded first if it loosens.
package tickets

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// AddNew is Add for one ticket whose id must be free, in any letter case.
func AddNew(repo *git.Repo, t ticket.Ticket) error {
	return Add(repo, func(store *ticket.Store) ([]ticket.Ticket, error) {
		for _, other := range store.Tickets {
			if strings.EqualFold(other.ID, t.ID) {
				return nil, fmt.Errorf("ticket %q already exists", other.ID)
			}
		}
		return []ticket.Ticket{t}, nil
	})
}

// Add writes the tickets that choose returns for the locked store, each replacing
// any of the same id, unless that loosens the store. A project without a store gets one.
func Add(repo *git.Repo, choose func(*ticket.Store) ([]ticket.Ticket, error)) error {
	if err := CreateStore(repo); err != nil {
		return err
	}
	return locked(repo, func(store *ticket.Store) error {
		tickets, err := choose(store)
		if err != nil {
			return err
		}
		next, files, err := store.Put(tickets...)
		if err != nil {
			return err
		}
		if loosenings := decide.Loosenings(store.Tickets, next.Tickets, rules.TreeOf(repo)); len(loosenings) > 0 {
			return fmt.Errorf("this would loosen %s; "+
				"a person can edit the store and run `agb approve --reason TEXT`", loosenings[0])
		}
		var ids []string
		for _, t := range tickets {
			ids = append(ids, t.ID)
		}
		if err := rules.NoteSince(repo, ids...); err != nil {
			return err
		}
		return write(repo, actOf(store, next), files...)
	})
}

// CreateStore gives a project an empty store, unless it has one.
func CreateStore(repo *git.Repo) error {
	if _, err := ticket.Locate(repo.Root); errors.Is(err, ticket.ErrNoStore) {
		return write(repo, receipt.Ordinary, ticket.Marker(repo.Root))
	}
	return nil
}

// Use makes a ticket the active one, or none if id is empty. It reports whether
// that was a change.
func Use(repo *git.Repo, id string) (changed bool, err error) {
	err = locked(repo, func(store *ticket.Store) error {
		pointer := noPointer(repo)
		if id != "" {
			t, err := Find(store, id)
			if err != nil {
				return err
			}
			if t.Completed {
				return fmt.Errorf("ticket %q is completed", id)
			}
			pointer = ticket.Pointer(repo.Root, t)
		}
		previous, unreadable := ticket.PointedID(repo.Root)
		if changed = previous != id || unreadable != nil; changed {
			text := fmt.Sprintf("the active ticket is %s; it was %s", cmp.Or(id, "none"), cmp.Or(previous, "none"))
			activity.Record(repo, activity.Event{Kind: activity.Used, Ticket: cmp.Or(id, previous), Text: text})
			if err := rules.NoteSince(repo, rules.ActiveTicket); err != nil {
				return err
			}
		}
		act := receipt.Ordinary
		if rules.WithStore(repo, store, nil).LeavingLoosens(repo, previous, id) {
			act = receipt.Personal
		}
		return write(repo, act, pointer)
	})
	return changed, err
}

// actOf returns whose act it is to replace a store with the next. Only a person may allow tests to change.
func actOf(store, next *ticket.Store) receipt.Act {
	for _, t := range next.Tickets {
		if !decide.MentionsAllowTests(t.Body) {
			continue
		}
		was, _ := store.Find(t.ID)
		for line := range strings.Lines(t.Body) {
			if decide.MentionsAllowTests(line) && !slices.Contains(slices.Collect(strings.Lines(was.Body)), line) {
				return receipt.Personal
			}
		}
	}
	return receipt.Ordinary
}

// Find returns a ticket, or an error that helps with a mistyped id.
func Find(store *ticket.Store, id string) (ticket.Ticket, error) {
	if t, known := store.Find(id); known {
		return t, nil
	}
	for _, t := range store.Tickets {
		if strings.EqualFold(t.ID, id) {
			return ticket.Ticket{}, fmt.Errorf("no ticket %q; did you mean %q?", id, t.ID)
		}
	}
	return ticket.Ticket{}, fmt.Errorf("no ticket %q; `agb ticket list` shows them", id)
}

func noPointer(repo *git.Repo) ticket.File { return ticket.File{Path: repo.Abs(ticket.PointerFile)} }

func locked(repo *git.Repo, change func(*ticket.Store) error) error {
	path, err := ticket.Locate(repo.Root)
	if err != nil {
		return err
	}
	release, err := ticket.Lock(path)
	if err != nil {
		return err
	}
	defer release()
	store, err := ticket.OpenPath(path)
	if err != nil {
		return err
	}
	return change(store)
}

func write(repo *git.Repo, act receipt.Act, files ...ticket.File) error {
	for _, file := range files {
		if err := act.Write(repo, file.Path, file.Data); err != nil {
			return err
		}
	}
	return nil
}
