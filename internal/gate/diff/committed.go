package diff

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/ticketcache"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// store returns the tickets in a commit. History cannot be repaired, so it
// takes whichever tickets can be read; storeFault says whether all is well.
func (g *gate) store(commit string) *store {
	if s, known := g.stores[commit]; known {
		return s
	}
	files, exists := g.listing(commit), false
	for file := range files {
		if exists = isStoreFile(file); exists {
			break
		}
	}
	found := append(g.ticketsInFile(files[ticket.SingleFile]), g.ticketsInDirectory(files)...)
	tickets := make([]ticket.Ticket, 0, len(found))
	for _, t := range found {
		if t != nil {
			tickets = append(tickets, *t)
		}
	}
	s := g.newStore(exists, tickets)
	s.damaged, g.stores[commit] = len(tickets) < len(found), s
	return s
}

// ticketsInFile returns a single-file store's tickets, with nil for what cannot be read.
func (g *gate) ticketsInFile(entry git.Entry) (tickets []*ticket.Ticket) {
	if !entry.Exists() {
		return nil
	}
	document, err := textfile.ParseJSON(g.content(entry))
	list := textfile.FieldsOf(document).Get("tickets")
	if err != nil || !list.IsArray() {
		return []*ticket.Ticket{nil}
	}
	for _, value := range list.ForEach {
		if _, known := g.parsed[value.Raw]; !known {
			g.parsed[strings.Clone(value.Raw)] = parseTicket([]byte(value.Raw))
		}
		tickets = append(tickets, g.parsed[value.Raw])
	}
	return tickets
}

// ticketsInDirectory is ticketsInFile for a directory store.
func (g *gate) ticketsInDirectory(files listing) (tickets []*ticket.Ticket) {
	var paths []string
	var unread []git.Entry
	for file, entry := range files {
		if dir, name := path.Split(file); dir == ticket.Directory+"/" && name != ticket.MarkerName && ticket.IsStoreFile(name) {
			paths = append(paths, file)
			if _, known := g.parsed[entry.ID]; !known {
				unread = append(unread, entry)
			}
		}
	}
	g.each(unread, func(i int, content []byte) { g.parsed[unread[i].ID] = parseTicket(content) })
	slices.Sort(paths)
	for _, file := range paths {
		tickets = append(tickets, g.parsed[files[file].ID])
	}
	return tickets
}

func parseTicket(content []byte) *ticket.Ticket {
	t, err := ticket.Parse(content)
	if err != nil {
		return nil
	}
	return &t
}

// holds reports whether a file of a directory store that has been read is a ticket's.
func (g *gate) holds(entry git.Entry, id string) bool {
	t := g.parsed[entry.ID]
	return t != nil && t.ID == id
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
	tickets, err := ticketcache.ByKey(filepath.Join(g.repo.StateDir(), "committed-tickets"), key, func() ([]ticket.Ticket, error) {
		s := g.store(commit)
		return s.tickets, g.err
	})
	if _, read := g.stores[commit]; err == nil && !read {
		g.stores[commit] = g.newStore(true, tickets)
	}
}

func (g *gate) forgetStores() { clear(g.stores) }

// storeFault returns why a commit's store cannot be trusted, or nil.
func (g *gate) storeFault(commit string) error {
	_, err := ticket.FromFiles(g.read(g.listing(commit), isStoreFile))
	return unlessNoStore(err)
}

// placeElsewhere returns where the working store is, if that is not the usual
// place: its path in the worktree, or "" outside it.
func (g *gate) placeElsewhere(l *local) (rel string, elsewhere bool) {
	if l.disk == nil {
		return "", false
	}
	abs, err := filepath.Abs(l.disk.Path)
	g.note(err)
	rel, _ = g.repo.Rel(git.RealPath(abs))
	return rel, !isStoreFile(rel)
}

// committedElsewhere returns what a commit has of a store that is not in the
// usual place. Its history is not followed.
func (g *gate) committedElsewhere(l *local, commit string) []*store {
	rel, elsewhere := g.placeElsewhere(l)
	if !elsewhere || rel == "" {
		return nil
	}
	files := listing{}
	if l.disk.IsDirectory {
		entries, err := g.objects.List(commit, rel, func(string) bool { return false })
		g.note(err)
		for path, entry := range entries {
			files[ticket.Directory+path[len(rel):]] = entry
		}
	} else if objects, err := g.objects.Get(commit + ":" + rel); err == nil && objects[0].Type == "blob" {
		files[ticket.SingleFile] = git.Entry{Mode: "100644", ID: objects[0].ID}
	}
	name := commit + ":" + rel
	g.listings[name] = files
	return []*store{g.store(name)}
}
