package ticket

import (
	"path/filepath"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

// cacheFormat must change whenever tickets are parsed differently.
const cacheFormat = "tickets 2"

// OpenCached is Open for hooks, and never stale: it checks every file of the
// store against a cache in cacheDir. Its tickets hold only what rails and risk
// depend on: no title, body, duration or contracts, and so no true hash.
func OpenCached(root, cacheDir string) (*Store, error) {
	path, err := Locate(root)
	if err != nil {
		return nil, err
	}
	isDir, err := inspect(path)
	if err != nil {
		return nil, err
	}
	cache := filepath.Join(cacheDir, "tickets")
	if tickets, ok := loadCache(cache, path); ok {
		return &Store{Path: path, IsDirectory: isDir, Tickets: tickets}, nil
	}

	// Stamps are taken before the files are read, so a change in between shows next time.
	start := time.Now()
	own := stamp.Follow(path)
	var names []string
	if isDir {
		names, _ = storeFiles(path) // OpenPath reports the failure.
	}
	all := stampFiles(own, path, names)
	store, err := OpenPath(path)
	if err == nil && all.SettledBy(start) {
		saveCache(cache, all, names, store.Tickets)
	}
	return store, err
}

// stampFiles adds the stamps of a store's files to its own. A folder's own stamp
// covers the list of names.
func stampFiles(all stamp.Stamp, dir string, names []string) stamp.Stamp {
	for _, s := range stamp.All(dir, len(names), func(i int) (string, bool) { return names[i], true }) {
		all = all.And(s)
	}
	return all
}

func saveCache(cache string, all stamp.Stamp, names []string, tickets []Ticket) {
	w := cachefile.NewWriter(cacheFormat)
	w.Uint(all.Sum)
	w.Strings(names)
	writeRules(w, tickets)
	_ = w.Save(cache) // Without a cache, the next call is only slower.
}

// Cached returns the tickets that load gives, or gave when it was last called
// with this key, which must name their content. Like those of OpenCached, they
// may hold only what rails and risk depend on.
func Cached(cacheFile, key string, load func() ([]Ticket, error)) ([]Ticket, error) {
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

func writeRules(w *cachefile.Writer, tickets []Ticket) {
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

func loadCache(cache, path string) ([]Ticket, bool) {
	r := cachefile.Open(cache, cacheFormat)
	sum, names := r.Uint(), r.Strings()
	if !r.OK() || stampFiles(stamp.Follow(path), path, names).Sum != sum {
		return nil, false
	}
	tickets := readRules(r)
	return tickets, r.OK()
}

func readRules(r *cachefile.Reader) []Ticket {
	tickets := make([]Ticket, r.Len())
	for i := range tickets {
		t := &tickets[i]
		if t.ID, t.Completed = r.String(), r.Bool(); !t.Completed {
			t.Scope, t.Rails = r.Strings(), r.Strings()
			t.Category, t.Risk = r.String(), r.String()
			t.External, t.MutatesIdentity = r.Bool(), r.Bool()
		}
		for range r.Len() {
			t.Edges = append(t.Edges, Edge{To: r.String()})
		}
	}
	return tickets
}
