package verify

import (
	"errors"
	"fmt"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// TicketOf returns the worktree's ticket with an id. Without an id it returns the active one, or nil.
func TicketOf(repo *git.Repo, id string) (*ticket.Ticket, error) {
	store, err := ticket.Open(repo.Root)
	switch {
	case errors.Is(err, ticket.ErrNoStore) && id == "":
		return nil, nil
	case err != nil:
		return nil, err
	case id == "":
		return rules.WithStore(repo, store, nil).Active(repo)
	}
	if t, known := store.Find(id); known {
		return &t, nil
	}
	return nil, fmt.Errorf("there is no ticket %q; `agb ticket list` shows them", id)
}
