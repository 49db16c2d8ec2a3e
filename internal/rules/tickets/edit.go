package tickets

import (
	"cmp"
	"crypto/rand"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/ticket"
)

// An Editor returns a changed ticket.
type Editor func(ticket.Ticket) (ticket.Ticket, error)

// Edit changes one ticket. It returns the ways in which that loosens the store, which it records first.
func Edit(repo *git.Repo, id, reason string, edit Editor) ([]decide.Loosening, error) {
	return change(repo, id, reason, func(store *ticket.Store, t ticket.Ticket) (*ticket.Store, []ticket.File, error) {
		t, err := edit(t)
		if err != nil {
			return nil, nil, err
		}
		return store.Put(t)
	})
}

// Drop is Edit for removing a ticket. It also clears the pointer if that names the ticket.
func Drop(repo *git.Repo, id, reason string) ([]decide.Loosening, error) {
	remove := func(store *ticket.Store, _ ticket.Ticket) (*ticket.Store, []ticket.File, error) {
		return store.Remove(id)
	}
	found, err := change(repo, id, reason, remove)
	if active, _ := ticket.PointedID(repo.Root); err == nil && active == id {
		err = write(repo, receipt.Personal, noPointer(repo))
	}
	return found, err
}

type changer func(*ticket.Store, ticket.Ticket) (*ticket.Store, []ticket.File, error)

func change(repo *git.Repo, id, reason string, apply changer) (found []decide.Loosening, err error) {
	err = locked(repo, func(store *ticket.Store) error {
		t, err := Find(store, id)
		if err != nil {
			return err
		}
		next, files, err := apply(store, t)
		if err != nil {
			return err
		}
		found = decide.Loosenings(store.Tickets, next.Tickets, rules.TreeOf(repo))
		if _, remains := next.Find(id); found == nil && !remains {
			found = droppedSinceFork(repo, id)
		}
		if found == nil {
			return write(repo, actOf(store, next), files...)
		}
		reason = cmp.Or(reason, found[0].String())
		if err := approval.Record(repo, changesOf(repo, id, files), reason, approval.OwnKey(repo)); err != nil {
			return err
		}
		return write(repo, receipt.Personal, files...)
	})
	return found, err
}

// droppedSinceFork covers a ticket that this branch completed: to trunk it is open, and now dropped.
func droppedSinceFork(repo *git.Repo, id string) []decide.Loosening {
	_, fork, _ := repo.TrunkFork()
	if fork == "" {
		return nil
	}
	commits := rules.NewCommits(repo)
	defer commits.Close()
	t, onTrunk := commits.At(fork).Find(id)
	if !onTrunk {
		return nil
	}
	return decide.Loosenings([]ticket.Ticket{t}, nil, decide.Tree{})
}

func changesOf(repo *git.Repo, id string, files []ticket.File) (changes []approval.Change) {
	for _, file := range files {
		rel, inside := repo.Rel(file.Path)
		if !inside { // ADLC_TICKET_STORE may lead out of the worktree.
			rel = file.Path
		}
		change := approval.OfFile(rel, file.Data)
		change.Ticket, change.InStore = id, inside
		changes = append(changes, change)
	}
	return changes
}

// NewID returns an id that no other clone will choose.
func NewID() string {
	const randomLetters = 8 // 40 bits
	return "T-" + rand.Text()[:randomLetters]
}
