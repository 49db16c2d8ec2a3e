package diff

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/ticketcache"
	"github.com/gatehouse/gatehouse/ticket"
)

// A local is what the work tree knows and history may not: tickets that are
// uncommitted or ignored, and the active ticket.
type local struct {
	*store
	disk      *ticket.Store // nil if there is none, or it cannot be trusted
	committed func() *store // HEAD's
	whole     func() *store // with the tickets' bodies
	earlier   func() *store // as if no predecessor had been completed yet

	active      string
	activeSince time.Time
}

// openLocal reads the working store. With an error, the result has no tickets.
func (g *gate) openLocal() (*local, error) {
	if _, err := ticket.Locate(g.repo.Root); err != nil {
		return g.newLocal(nil), unlessNoStore(err)
	}
	disk, err := ticketcache.Open(g.repo.Root, g.repo.StateDir())
	if err != nil {
		return g.newLocal(nil), err
	}
	l := g.newLocal(disk)
	l.whole = sync.OnceValue(func() *store {
		whole, err := ticket.OpenPath(disk.Path)
		g.note(err)
		if err != nil {
			return l.store
		}
		return g.newStore(true, whole.Tickets)
	})
	return l, nil
}

func (g *gate) newLocal(disk *ticket.Store) *local {
	l := &local{store: g.newStore(false, nil), disk: disk}
	l.whole = func() *store { return l.store }
	l.committed = sync.OnceValue(func() *store { return g.store(g.head()) })
	l.earlier = sync.OnceValue(func() *store {
		tickets := slices.Clone(l.whole().tickets)
		for i, t := range tickets {
			if t.Completed {
				tickets[i] = ticket.Ticket{ID: t.ID, Edges: t.Edges, Scope: t.Scope}
			}
		}
		return g.newStore(l.exists, tickets)
	})
	if disk == nil {
		return l
	}
	l.store = g.newStore(true, disk.Tickets)
	// A pointer left over from another branch must not hold up a person's commit.
	if active, err := disk.Active(g.repo.Root); err == nil && active != nil {
		l.active = active.ID
	}
	if os.Getenv(ticket.EnvTicket) == "" {
		l.activeSince = writtenAt(g.repo.Abs(ticket.PointerFile))
	}
	return l
}

// railsDuring returns the working store's rails on a change. A commit that is
// already made may have written a successor's tests while that was allowed.
func (l *local) railsDuring(commit *git.Commit, c git.Change) []rules.Rail {
	if rails := l.railsOn(c); len(rails) == 0 || isUncommitted(commit) {
		return rails
	}
	return l.earlier().railsOn(c)
}

// binds reports whether a working ticket was there when a change was made.
// Within one second that cannot be told, and then a new file is taken to be
// one of those that the ticket was written to freeze.
func (l *local) binds(id string, c *git.Commit, change git.Change) bool {
	if isUncommitted(c) {
		return true
	}
	written := writtenAt(l.disk.Path)
	if own := writtenAt(filepath.Join(l.disk.Path, ticket.FileName(id))); !own.IsZero() {
		written = own
	}
	return c.Authored.After(written) || c.Authored.Equal(written) && change.Old.Exists()
}

func unlessNoStore(err error) error {
	if errors.Is(err, ticket.ErrNoStore) {
		return nil
	}
	return err
}
