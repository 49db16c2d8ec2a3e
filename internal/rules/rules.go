// Package rules loads the rules in force, for a worktree or for a commit, and
// finds the facts that several gates need in the same way. Package decide gives
// the verdicts.
package rules

import (
	"cmp"
	"errors"
	"os"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/ticketcache"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/ticket"
)

// InForce is the tickets and settings at one moment, and the rules that they make.
// What could not be read is left out.
type InForce struct {
	*decide.Rules
	Tickets  []ticket.Ticket
	Settings settings.Settings

	HasStore bool          // without a store, nothing is guarded
	Store    *ticket.Store // nil in a commit, and where there is none that can be trusted
	// StoreErr and SettingsErr say why those cannot be trusted.
	StoreErr, SettingsErr error

	others []*InForce // see joined
	fold   bool
	graph  func() *ticket.Graph
	scopes func() *decide.Rules
}

// New returns the rules that some tickets and settings make.
func New(tickets []ticket.Ticket, configured settings.Settings, fold bool) *InForce {
	f := &InForce{Tickets: tickets, Settings: configured, HasStore: true, fold: fold}
	f.Rules = decide.NewRules(tickets, decide.Standing(configured.Standing), fold)
	f.graph = sync.OnceValue(func() *ticket.Graph { return ticket.NewGraph(tickets) })
	f.scopes = sync.OnceValue(func() *decide.Rules {
		asRails := make([]ticket.Ticket, len(tickets))
		for i, t := range tickets {
			asRails[i] = ticket.Ticket{ID: t.ID, Rails: t.Scope, Completed: t.Completed}
		}
		return decide.NewRules(asRails, decide.Standing{}, fold)
	})
	return f
}

// Unguarded returns the rules of a repository that has no store.
func Unguarded() *InForce {
	f := New(nil, settings.Default(), false)
	f.HasStore = false
	return f
}

// InWorktree loads the rules that hold in a worktree. Its tickets may have no titles or bodies.
func InWorktree(repo *git.Repo) *InForce { return onDisk(repo).Around(repo) }

// onDisk loads the rules in a worktree's own files.
func onDisk(repo *git.Repo) *InForce {
	store, err := ticketcache.Open(repo.Root, repo.StateDir())
	return WithStore(repo, store, err)
}

// WithStore returns the rules in a worktree's own files, with a store that the caller has opened, or failed to.
func WithStore(repo *git.Repo, store *ticket.Store, storeErr error) *InForce {
	if errors.Is(storeErr, ticket.ErrNoStore) {
		return Unguarded()
	}
	configured, settingsErr := settings.Load(repo.Root)
	return assemble(store, storeErr, configured, settingsErr, repo.IgnoreCase())
}

// InFiles loads the rules from copies of the trust root's files, by their paths.
func InFiles(files map[string][]byte, fold bool) *InForce {
	store, storeErr := ticket.FromFiles(files)
	if errors.Is(storeErr, ticket.ErrNoStore) {
		return Unguarded()
	}
	configured, settingsErr := settings.Parse(files[settings.File])
	return assemble(store, storeErr, configured, settingsErr, fold)
}

func assemble(
	store *ticket.Store,
	storeErr error,
	configured settings.Settings,
	settingsErr error,
	fold bool,
) *InForce {
	var tickets []ticket.Ticket
	if storeErr != nil {
		store = nil
	} else {
		tickets = store.Tickets
	}
	if settingsErr != nil {
		configured = settings.Default()
	}
	f := New(tickets, configured, fold)
	f.Store, f.StoreErr, f.SettingsErr = store, storeErr, settingsErr
	return f
}

// Err returns why the rules cannot be trusted, or nil.
func (f *InForce) Err() error { return cmp.Or(f.StoreErr, f.SettingsErr) }

// WithTickets returns the same settings with other tickets.
func (f *InForce) WithTickets(tickets []ticket.Ticket) *InForce {
	next := New(tickets, f.Settings, f.fold)
	for _, other := range f.others {
		next = next.joined(other)
	}
	return next
}

// Find returns the ticket with that id.
func (f *InForce) Find(id string) (ticket.Ticket, bool) {
	if i, known := f.graph().Index[id]; known {
		return f.Tickets[i], true
	}
	return ticket.Ticket{}, false
}

// Has reports whether there is a ticket with that id.
func (f *InForce) Has(id string) bool {
	_, known := f.graph().Index[id]
	return known
}

// Owners returns the ids of the open tickets that have a path in scope.
func (f *InForce) Owners(path string) (ids []string) {
	for _, scope := range f.scopes().On(path) {
		ids = append(ids, scope.Ticket)
	}
	return ids
}

// Only returns the rules with just some tickets, and the predecessors that decide what they freeze.
func (f *InForce) Only(ids map[string]bool) *InForce {
	var positions []int
	for id := range ids {
		if at, known := f.graph().Index[id]; known {
			positions = append(positions, at)
		}
	}
	earlier := f.graph().Predecessors(positions...)
	var tickets []ticket.Ticket
	for i := range f.Tickets {
		if earlier[i] || ids[f.Tickets[i].ID] {
			tickets = append(tickets, f.Tickets[i])
		}
	}
	return f.WithTickets(tickets)
}

// SetOf returns the set of the rules that are in force in any of the list.
func SetOf(list ...*InForce) map[decide.Rule]bool {
	set := map[decide.Rule]bool{}
	for _, f := range list {
		for _, rule := range f.All() {
			set[rule] = true
		}
	}
	return set
}

// TreeOf describes a worktree as it stands on disk.
func TreeOf(repo *git.Repo) decide.Tree {
	isDir := func(want bool) func(string) bool {
		return func(path string) bool {
			info, err := os.Lstat(repo.Abs(path))
			return err == nil && info.IsDir() == want
		}
	}
	return decide.Tree{Fold: repo.IgnoreCase(), IsFile: isDir(false), IsDir: isDir(true)}
}

// InNested returns those of a worktree's rules that hold in another worktree inside it.
// None does in one of the same repository, which has rules of its own; see Following.
func InNested(rules *decide.Rules, outer, inner *git.Repo) *decide.Rules {
	if inner.CommonDir == outer.CommonDir {
		return Unguarded().Rules
	}
	dir, _ := outer.Rel(inner.Root)
	return rules.InSubmodule(dir)
}
