package diffgate

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// A store is the tickets at one moment.
type store struct {
	exists  bool
	tickets []ticket.Ticket
	files   map[string]string // where each ticket is, by id; only for a commit's
	ids     func() map[string]int
	rails   *frozen.Set
	scopes  func() *frozen.Set // the open tickets' scopes, matched as if they were rails
}

func (g *gate) newStore(exists bool, tickets []ticket.Ticket) *store {
	s := &store{exists: exists, tickets: tickets, rails: frozen.New(tickets, g.fold)}
	s.ids = sync.OnceValue(func() map[string]int { return ticket.NewGraph(tickets).Index })
	s.scopes = sync.OnceValue(func() *frozen.Set {
		scopes := make([]ticket.Ticket, len(tickets))
		for i, t := range tickets {
			scopes[i] = ticket.Ticket{ID: t.ID, Rails: t.Scope, Completed: t.Completed}
		}
		return frozen.New(scopes, g.fold)
	})
	return s
}

// railsOn returns the rails that a change breaks. Moving a submodule may change
// any file in it, so that also breaks the rails that spell a path inside.
func (s *store) railsOn(c git.Change) []frozen.Rail {
	rails := s.rails.Rails(c.Path)
	if c.Old.Mode == git.ModeSubmodule || c.New.Mode == git.ModeSubmodule {
		for _, r := range s.rails.All() {
			if strings.HasPrefix(r.Pattern.Prefix(), c.Path+"/") {
				rails = append(rails, r)
			}
		}
	}
	return rails
}

func (s *store) find(id string) (ticket.Ticket, bool) {
	if i, known := s.ids()[id]; known {
		return s.tickets[i], true
	}
	return ticket.Ticket{}, false
}

func (s *store) has(id string) bool {
	_, known := s.ids()[id]
	return known
}

// store returns the tickets in a commit. History cannot be repaired, so it
// takes whichever tickets can be read; storeFault says whether all can.
func (g *gate) store(commit string) *store {
	if s, known := g.stores[commit]; known {
		return s
	}
	files := g.listing(commit)
	tickets, where := make([]ticket.Ticket, 0, len(files)), make(map[string]string, len(files))
	if _, single := files[ticket.SingleFile]; single {
		if parsed, err := ticket.FromFiles(map[string][]byte{ticket.SingleFile: g.content(files[ticket.SingleFile])}); err == nil {
			tickets = parsed.Tickets
		}
		for _, t := range tickets {
			where[t.ID] = ticket.SingleFile
		}
	}
	for _, file := range g.parseTicketFiles(files) {
		t := g.parsed[files[file].ID]
		tickets, where[t.ID] = append(tickets, *t), file
	}
	s := g.newStore(slices.ContainsFunc(slices.Collect(maps.Keys(files)), isStoreFile), tickets)
	s.files, g.stores[commit] = where, s
	return s
}

// loadRules makes store answer for a commit from a cache, without the tickets'
// bodies, until forgetStores. Most commits follow one with the same store.
func (g *gate) loadRules(commit string) {
	var blobs []string
	for file, entry := range g.listing(commit) {
		if isStoreFile(file) {
			blobs = append(blobs, entry.ID+file)
		}
	}
	if blobs == nil {
		return
	}
	slices.Sort(blobs)
	key := override.Hash([]byte(strings.Join(blobs, "\x00")))
	tickets, err := ticket.Cached(filepath.Join(g.repo.StateDir(), "committed-tickets"), key, func() ([]ticket.Ticket, error) {
		s := g.store(commit)
		return s.tickets, g.err
	})
	if _, read := g.stores[commit]; err == nil && !read {
		g.stores[commit] = g.newStore(true, tickets)
	}
}

func (g *gate) forgetStores() { clear(g.stores) }

// parseTicketFiles returns the files of a directory store that hold a ticket.
// Commits share most of them, so each blob is parsed once.
func (g *gate) parseTicketFiles(files listing) []string {
	var paths []string
	var unread []git.Entry
	for file, entry := range files {
		if dir, name := path.Split(file); dir == ticket.Directory+"/" && name[0] != '.' && strings.EqualFold(path.Ext(name), ".json") {
			paths = append(paths, file)
			if _, known := g.parsed[entry.ID]; !known {
				unread = append(unread, entry)
			}
		}
	}
	g.each(unread, func(i int, content []byte) {
		g.parsed[unread[i].ID] = nil
		if t, err := ticket.Parse(content); err == nil {
			g.parsed[unread[i].ID] = &t
		}
	})
	slices.Sort(paths)
	return slices.DeleteFunc(paths, func(file string) bool { return g.parsed[files[file].ID] == nil })
}

// storeFault returns why a commit's store cannot be trusted, or nil.
func (g *gate) storeFault(commit string) error {
	_, err := ticket.FromFiles(g.read(g.listing(commit), isStoreFile))
	return unlessNoStore(err)
}
