package ticket

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// Where a project keeps its tickets, relative to its root.
const (
	SingleFile      = adlc.TicketFile
	Directory       = adlc.TicketDir
	TransactionsDir = adlc.TransactionsDir
	PointerFile     = adlc.PointerFile
	// MarkerName is the file that makes a folder a store.
	MarkerName = adlc.MarkerName
)

const (
	markerFormat = "adlc-ticket-directory"
	markerJSON   = `{"format":"` + markerFormat + `","version":1}`
)

// ErrNoStore means that a project has no tickets, and so is not guarded.
var ErrNoStore = errors.New("no ticket store; `agb bootstrap` creates one")

// A Store is a valid set of tickets: ids are unique, edges name known tickets,
// and there is no cycle.
type Store struct {
	Path        string // the file or the folder
	IsDirectory bool
	Tickets     []Ticket

	document string            // the single file's JSON
	names    map[string]string // the directory's file names, by id
}

// Find returns the ticket with that id.
func (s *Store) Find(id string) (Ticket, bool) {
	for i := range s.Tickets {
		if s.Tickets[i].ID == id {
			return s.Tickets[i], true
		}
	}
	return Ticket{}, false
}

// Hash returns the store's storeHash.
func (s *Store) Hash() string {
	var pairs []string
	for _, t := range sortByID(slices.Clone(s.Tickets)) {
		pairs = append(pairs, "["+canonjson.Quote(t.ID)+`,"`+t.Hash()+`"]`)
	}
	return domainHash("adlc:active-store:v1", "["+strings.Join(pairs, ",")+"]")
}

func sortByID(tickets []Ticket) []Ticket {
	sort.Slice(tickets, func(i, j int) bool { return tickets[i].ID < tickets[j].ID })
	return tickets
}

// FromFiles reads the store out of a project's files, such as those of a git
// tree, keyed by their path from the root. Other files may be among them.
func FromFiles(files map[string][]byte) (*Store, error) {
	shards := map[string][]byte{}
	for path, data := range files {
		if name, ok := strings.CutPrefix(path, Directory+"/"); ok && IsStoreFile(name) {
			shards[name] = data
		}
		if strings.HasPrefix(path, TransactionsDir+"/") {
			return nil, unfinishedWrite(TransactionsDir)
		}
	}
	single, hasSingle := files[SingleFile]
	switch {
	case hasSingle && len(shards) > 0:
		return nil, bothStores(SingleFile, Directory)
	case hasSingle:
		return parseSingle(SingleFile, single)
	case len(shards) > 0:
		return parseDirectory(Directory, slices.Sorted(maps.Keys(shards)), func(name string) ([]byte, error) {
			return shards[name], nil
		})
	}
	return nil, ErrNoStore
}

func bothStores(file, dir string) error {
	return fmt.Errorf("there are two ticket stores, %s and %s; keep one", file, dir)
}

func unfinishedWrite(dir string) error {
	return fmt.Errorf("%s holds an unfinished write; recover it with ADLC, or check the tickets and remove that folder",
		dir)
}

// IsStoreFile tells a directory store's files from what editors leave beside them.
func IsStoreFile(name string) bool {
	isTicket := strings.HasSuffix(strings.ToLower(name), ".json") && name[0] != '.' && !strings.Contains(name, "/")
	return isTicket || name == MarkerName
}

func parseSingle(path string, data []byte) (*Store, error) {
	document, err := textfile.ParseJSON(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	list := textfile.FieldsOf(document).Get("tickets")
	if !list.IsArray() {
		return nil, fmt.Errorf(`%s: want an object with a "tickets" array`, path)
	}
	s := &Store{Path: path, document: document.Raw}
	for _, value := range list.ForEach {
		t, err := fromValue(value)
		if err != nil {
			return nil, fmt.Errorf("%s: tickets[%d]: %w", path, len(s.Tickets), err)
		}
		s.Tickets = append(s.Tickets, t)
	}
	return s, s.validate()
}

func parseDirectory(path string, names []string, read func(name string) ([]byte, error)) (*Store, error) {
	if !slices.Contains(names, MarkerName) {
		return nil, fmt.Errorf("%s has no %s; restore it, or create it holding %s", path, MarkerName, markerJSON)
	}
	s := &Store{Path: path, IsDirectory: true, names: map[string]string{}}
	for _, name := range names {
		data, err := read(name)
		if err == nil {
			err = s.addFile(name, data)
		}
		if err != nil {
			return nil, fmt.Errorf("%s/%s: %w", path, name, err)
		}
	}
	sortByID(s.Tickets)
	return s, s.validate()
}

func (s *Store) addFile(name string, data []byte) error {
	value, err := textfile.ParseJSON(data)
	if err != nil {
		return err
	}
	if name == MarkerName {
		if value.Get("format").Str != markerFormat || value.Get("version").Num != 1 {
			return fmt.Errorf("unknown store format; this release reads %s", markerJSON)
		}
		return nil
	}
	t, err := fromValue(value)
	s.Tickets, s.names[t.ID] = append(s.Tickets, t), name
	return err
}

func (s *Store) validate() error {
	graph := NewGraph(s.Tickets)
	for i, t := range s.Tickets {
		if graph.Index[t.ID] != i {
			return fmt.Errorf("%s: duplicate ticket id %q", s.Path, t.ID)
		}
		for _, edge := range t.Edges {
			if _, known := graph.Index[edge.To]; !known {
				return fmt.Errorf("%s: ticket %q: edge to unknown ticket %q", s.Path, t.ID, edge.To)
			}
		}
	}
	_, cycle := graph.Order()
	if cycle == nil {
		return nil
	}
	ids := make([]string, len(cycle))
	for i, at := range cycle {
		ids[i] = s.Tickets[at].ID
	}
	return fmt.Errorf("%s: cycle in ticket DAG: %.500s", s.Path, strings.Join(ids, " -> "))
}
