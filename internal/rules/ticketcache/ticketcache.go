// Package ticketcache keeps parsed tickets on disk, so that a hook need not read
// the whole store at each call. Cached tickets hold only what rails and risk
// depend on: no title, body, duration or contracts, and so no true hash.
package ticketcache

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/ticket"
)

// cacheFormat must change whenever tickets are parsed differently.
const cacheFormat = "tickets 3"

// Open is [ticket.Open] with a cache in cacheDir. It is never stale, because it
// checks the stamp of every file of the store. The store cannot be written to.
func Open(root, cacheDir string) (*ticket.Store, error) {
	path, err := ticket.Locate(root)
	if err != nil {
		return nil, err
	}
	cache := filepath.Join(cacheDir, "tickets")
	if store := loadCache(cache, path); store != nil {
		return store, nil
	}

	// Stamps are taken before the files are read, so a change in between shows next time.
	start := time.Now()
	own := stampStore(path)
	names := fileNames(path)
	all := stampFiles(own, path, names)
	store, err := ticket.OpenPath(path)
	if err == nil && all.SettledBy(start) {
		saveCache(cache, all, names, store.Tickets)
	}
	return store, err
}

// fileNames lists a directory store, which has at least its marker. A single file gives none.
func fileNames(path string) (names []string) {
	entries, _ := os.ReadDir(path) // ticket.OpenPath reports a folder that cannot be read.
	for _, entry := range entries {
		if ticket.IsStoreFile(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// stampStore stamps the store's file or folder, and the folder beside it where
// ADLC leaves an unfinished write. A folder's stamp covers its list of names.
func stampStore(path string) stamp.Stamp {
	transactions := filepath.Join(filepath.Dir(path), filepath.Base(ticket.TransactionsDir))
	return stamp.Follow(path).And(stamp.Follow(transactions))
}

// stampFiles adds the stamps of a store's files to its own.
func stampFiles(all stamp.Stamp, dir string, names []string) stamp.Stamp {
	for _, s := range stamp.All(dir, len(names), func(i int) (string, bool) { return names[i], true }) {
		all = all.And(s)
	}
	return all
}

// loadCache returns nil unless the cache holds the store as it now stands.
func loadCache(cache, path string) *ticket.Store {
	r := cachefile.Open(cache, cacheFormat)
	sum, names := r.Uint(), r.Strings()
	if !r.OK() || stampFiles(stampStore(path), path, names).Sum != sum {
		return nil
	}
	tickets := readRules(r)
	if !r.OK() {
		return nil
	}
	return &ticket.Store{Path: path, IsDirectory: len(names) > 0, Tickets: tickets}
}

func saveCache(cache string, all stamp.Stamp, names []string, tickets []ticket.Ticket) {
	w := cachefile.NewWriter(cacheFormat)
	w.Uint(all.Sum)
	w.Strings(names)
	writeRules(w, tickets)
	_ = w.Save(cache) // Without a cache, the next call is only slower.
}

// ByKey returns the tickets that load gives, or gave when it was last called
// with this key, which must name their content.
func ByKey(cacheFile, key string, load func() ([]ticket.Ticket, error)) ([]ticket.Ticket, error) {
	if r := cachefile.Open(cacheFile, cacheFormat); r.String() == key {
		if tickets := readRules(r); r.OK() {
			return tickets, nil
		}
	}
	tickets, err := load()
	if err != nil {
		return nil, err
	}
	w := cachefile.NewWriter(cacheFormat)
	w.String(key)
	writeRules(w, tickets)
	_ = w.Save(cacheFile) // Without a cache, the next call is only slower.
	return tickets, nil
}

func writeRules(w *cachefile.Writer, tickets []ticket.Ticket) {
	w.Len(len(tickets))
	for _, t := range tickets {
		w.String(t.ID)
		w.Bool(t.Completed)
		if !t.Completed {
			w.Strings(t.Scope)
			w.Strings(t.Rails)
			w.String(t.Category)
			w.String(t.Risk)
			w.Bool(t.External)
			w.Bool(t.MutatesIdentity)
		}
		w.Len(len(t.Edges))
		for _, edge := range t.Edges {
			w.String(edge.To)
		}
	}
}

func readRules(r *cachefile.Reader) []ticket.Ticket {
	tickets := make([]ticket.Ticket, r.Len())
	for i := range tickets {
		t := &tickets[i]
		if t.ID, t.Completed = r.String(), r.Bool(); !t.Completed {
			t.Scope, t.Rails = r.Strings(), r.Strings()
			t.Category, t.Risk = r.String(), r.String()
			t.External, t.MutatesIdentity = r.Bool(), r.Bool()
		}
		for range r.Len() {
			t.Edges = append(t.Edges, ticket.Edge{To: r.String()})
		}
	}
	return tickets
}
