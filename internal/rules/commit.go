package rules

import (
	"errors"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/ticketcache"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/ticket"
)

var errDamaged = errors.New("some tickets cannot be read")

// At loads the rules of a commit. History cannot be repaired, so it takes whichever
// tickets can be read, and sets StoreErr if that is not all of them.
func (c *Commits) At(commit string) *InForce {
	f, known := c.inForce[commit]
	if !known {
		f = c.load(c.Listing(commit))
		c.inForce[commit] = f
	}
	return f
}

func (c *Commits) load(files Listing) *InForce {
	if !files.hasStore() {
		return Unguarded()
	}
	found := append(c.ticketsInFile(files[ticket.SingleFile]), c.ticketsInDirectory(files)...)
	tickets := make([]ticket.Ticket, 0, len(found))
	for _, t := range found {
		if t != nil {
			tickets = append(tickets, *t)
		}
	}
	f := New(tickets, c.settingsIn(files), c.repo.IgnoreCase())
	if len(tickets) < len(found) {
		f.StoreErr = errDamaged
	}
	return f
}

func (files Listing) hasStore() bool {
	for file := range files {
		if IsStoreFile(file) {
			return true
		}
	}
	return false
}

// settingsIn takes settings that cannot be read for the defaults. The change that broke them was judged.
func (c *Commits) settingsIn(files Listing) settings.Settings {
	entry := files[settings.File]
	configured, known := c.settings[entry.ID]
	if !known {
		var err error
		if configured, err = settings.Parse(c.Content(entry)); err != nil {
			configured = settings.Default()
		}
		c.settings[entry.ID] = configured
	}
	return configured
}

// ticketsInFile returns a single-file store's tickets, with nil for what cannot be read.
func (c *Commits) ticketsInFile(entry git.Entry) (tickets []*ticket.Ticket) {
	if !entry.Exists() {
		return nil
	}
	document, err := textfile.ParseJSON(c.Content(entry))
	list := textfile.FieldsOf(document).Get("tickets")
	if err != nil || !list.IsArray() {
		return []*ticket.Ticket{nil}
	}
	for _, value := range list.ForEach {
		if _, known := c.tickets[value.Raw]; !known {
			c.tickets[strings.Clone(value.Raw)] = parseTicket([]byte(value.Raw))
		}
		tickets = append(tickets, c.tickets[value.Raw])
	}
	return tickets
}

// ticketsInDirectory is ticketsInFile for a directory store.
func (c *Commits) ticketsInDirectory(files Listing) (tickets []*ticket.Ticket) {
	var paths []string
	var unread []git.Entry
	for file, entry := range files {
		dir, name := path.Split(file)
		if dir != ticket.Directory+"/" || name == ticket.MarkerName || !ticket.IsStoreFile(name) {
			continue
		}
		paths = append(paths, file)
		if _, known := c.tickets[entry.ID]; !known {
			unread = append(unread, entry)
		}
	}
	c.Each(unread, func(i int, content []byte) { c.tickets[unread[i].ID] = parseTicket(content) })
	slices.Sort(paths)
	for _, file := range paths {
		tickets = append(tickets, c.tickets[files[file].ID])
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

// HoldsTicket reports whether a file of a directory store that has been read is that ticket's.
func (c *Commits) HoldsTicket(entry git.Entry, id string) bool {
	t := c.tickets[entry.ID]
	return t != nil && t.ID == id
}

// UseCache makes At answer for a commit from a cache, without the tickets' bodies,
// until DropCache. Most commits follow one with the same store.
func (c *Commits) UseCache(commit string) {
	files := c.Listing(commit)
	var blobs []string
	for file, entry := range files {
		if IsStoreFile(file) {
			blobs = append(blobs, entry.ID+file)
		}
	}
	if blobs == nil {
		return
	}
	slices.Sort(blobs)
	key := textfile.Hash([]byte(strings.Join(blobs, "\x00")))
	load := func() ([]ticket.Ticket, error) { return c.At(commit).Tickets, c.Err }
	tickets, err := ticketcache.ByKey(filepath.Join(c.repo.StateDir(), "committed-tickets"), key, load)
	if _, loaded := c.inForce[commit]; err == nil && !loaded {
		c.inForce[commit] = New(tickets, c.settingsIn(files), c.repo.IgnoreCase())
	}
}

// DropCache makes At give whole tickets again.
func (c *Commits) DropCache() { clear(c.inForce) }

// CheckStore returns why a commit's store, taken as a whole, cannot be trusted, or nil.
func (c *Commits) CheckStore(commit string) error {
	return InFiles(c.read(commit, IsStoreFile), false).StoreErr
}

// Elsewhere loads the tickets that a commit has in a file or folder other than the usual,
// once some changes to those are made.
func (c *Commits) Elsewhere(commit, place string, changes []git.Change) *InForce {
	leadsThere := func(dir string) bool { return strings.HasPrefix(place+"/", dir+"/") }
	entries, err := c.Objects.List(commit, "", leadsThere)
	c.Fail(err)
	files := Listing{}
	for file, entry := range entries {
		files[UsualName(place, file)] = entry
	}
	for _, change := range changes {
		files[UsualName(place, change.Path)] = change.New
	}
	maps.DeleteFunc(files, func(file string, entry git.Entry) bool { return file == "" || !entry.Exists() })
	return c.load(files)
}

// UsualName returns the path that a file would have in .adlc if it belongs to the store at place, or "".
func UsualName(place, path string) string {
	if place == "" {
		return ""
	}
	if name, inside := strings.CutPrefix(path, place+"/"); inside {
		return ticket.Directory + "/" + name
	} else if path == place {
		return ticket.SingleFile
	}
	return ""
}
