package ticket

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/text/unicode/norm"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

const maxSlug = 48

// A File is something to write, by its path on disk.
type File struct {
	Path string
	Data []byte
}

// Write replaces the file atomically, or deletes it if Data is nil.
func (f File) Write() error {
	if f.Data == nil {
		return os.Remove(f.Path)
	}
	return textfile.Write(f.Path, f.Data, 0o666)
}

// Marker returns the one file of an empty directory store for the project at root.
func Marker(root string) File {
	return File{filepath.Join(root, Directory, MarkerName), []byte(canonjson.Pretty(markerJSON, canonjson.ByBytes))}
}

// NewFile returns a single-file store at path that holds tickets.
func NewFile(path string, tickets []Ticket) (File, error) {
	_, files, err := (&Store{Path: path, document: `{"tickets":[]}`}).Put(tickets...)
	if err != nil {
		return File{}, err
	}
	return files[0], nil
}

// Lock takes the writers' lock of the store at path. Hold it from before the
// store is opened until the files of Put are written.
func Lock(path string) (release func(), err error) {
	return lockfile.Dir(filepath.Join(filepath.Dir(path), "tickets.lock"))
}

// Put returns the store with tickets added, each replacing any of the same id,
// and the files that make it so. Written in order, they keep the store valid.
func (s *Store) Put(tickets ...Ticket) (*Store, []File, error) {
	if s.document == "" && s.names == nil {
		return nil, nil, errors.New("only a store that was read whole can be written")
	}
	next := *s
	next.Tickets = slices.Clone(s.Tickets)
	index := NewGraph(s.Tickets).Index
	changed := map[int]bool{}
	for _, t := range tickets {
		t, err := Parse([]byte(t.JSON()))
		if err != nil {
			return nil, nil, err
		}
		at, replaces := index[t.ID]
		if !replaces {
			at, next.Tickets = len(next.Tickets), append(next.Tickets, t)
		}
		next.Tickets[at], index[t.ID], changed[at] = t, at, true
	}
	if err := next.validate(); err != nil {
		return nil, nil, err
	}
	if s.IsDirectory {
		return &next, next.shards(changed), nil
	}
	file, err := next.singleFile()
	return &next, []File{file}, err
}

// Remove returns the store without a ticket and without the edges to it, and the files
// that make it so. A file with nil Data is to be deleted.
func (s *Store) Remove(id string) (*Store, []File, error) {
	var predecessors []Ticket
	for _, t := range s.Tickets {
		for i, edge := range slices.Backward(t.Edges) {
			if edge.To != id {
				continue
			}
			raw, err := sjson.Delete(t.JSON(), keyAsSpelled(t.JSON(), "edges")+"."+strconv.Itoa(i))
			if err == nil {
				t, err = Parse([]byte(raw))
			}
			if err != nil {
				return nil, nil, err
			}
			predecessors = append(predecessors, t)
		}
	}
	next, files, err := s.Put(predecessors...)
	if err != nil {
		return nil, nil, err
	}
	next.Tickets = slices.DeleteFunc(next.Tickets, func(t Ticket) bool { return t.ID == id })
	if s.IsDirectory {
		return next, append(files, File{Path: filepath.Join(s.Path, cmp.Or(s.names[id], FileName(id)))}), nil
	}
	file, err := next.singleFile()
	return next, []File{file}, err
}

// shards returns the files of the changed tickets, each after those its edges name.
func (s *Store) shards(changed map[int]bool) []File {
	var files []File
	order, _ := NewGraph(s.Tickets).Order()
	for _, at := range slices.Backward(order) {
		if !changed[at] {
			continue
		}
		t := s.Tickets[at]
		name, known := s.names[t.ID]
		if !known {
			name = FileName(t.ID)
		}
		files = append(files, File{filepath.Join(s.Path, name), []byte(canonjson.Pretty(t.raw, canonjson.ByBytes))})
	}
	return files
}

// singleFile keeps the order of the user's own keys, so that a diff stays small.
func (s *Store) singleFile() (File, error) {
	raws := make([]string, len(s.Tickets))
	for i, t := range s.Tickets {
		raws[i] = t.raw
	}
	compact := canonjson.Compact(s.document, canonjson.AsStored)
	document, err := sjson.SetRaw(compact, keyAsSpelled(s.document, "tickets"), "["+strings.Join(raws, ",")+"]")
	return File{s.Path, []byte(canonjson.Pretty(document, canonjson.AsStored))}, err
}

// keyAsSpelled returns a key as a JSON object spells it, which may differ in letter case and separators.
func keyAsSpelled(object, key string) string {
	for _, field := range slices.Backward(textfile.FieldsOf(gjson.Parse(object))) {
		if textfile.SameName(field.Name, key) {
			return gjson.Escape(field.Name)
		}
	}
	return key
}

// FileName returns the name of a ticket's file in a directory store.
func FileName(id string) string {
	plain := strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKD.String(id))
	endsWord := func(r rune) bool { return (r < 'a' || r > 'z') && (r < '0' || r > '9') }
	slug := strings.Join(strings.FieldsFunc(plain, endsWord), "-")
	if slug = strings.TrimRight(slug[:min(len(slug), maxSlug)], "-"); slug == "" {
		slug = "ticket"
	}
	return slug + "--" + textfile.Hash([]byte(id)) + ".json"
}
