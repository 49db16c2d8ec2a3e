package override

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// A History is a ledger's content at one moment. The zero value is empty.
type History struct {
	chains []chain  // The root, then the segments from oldest to newest.
	marker []byte   // The segment folder's .store.json, or nil.
	strays []string // Names in the segment folder that do not belong there.
}

// A chain is one file of entries.
type chain struct {
	name string // rootName, or a segment's file name.
	text []byte
}

const rootName = "root"

// IsFile reports whether a path relative to the worktree's root is part of the
// ledger. Locks, temporary files and this checkout's lineage are not.
func IsFile(file string) bool {
	name, inside := strings.CutPrefix(file, SegmentDir+"/")
	temporary := strings.HasSuffix(name, ".lock") || strings.Contains(name, ".tmp") || name == ".DS_Store"
	inSegments := inside && file != lineageFile && !temporary
	return file == RootFile || inSegments
}

// FromFiles returns the ledger held in files, which are keyed by their paths
// relative to the worktree's root. Paths that fail [IsFile] are ignored.
func FromFiles(files map[string][]byte) History {
	var h History
	for _, file := range slices.Sorted(maps.Keys(files)) {
		name := strings.TrimPrefix(file, SegmentDir+"/")
		switch {
		case !IsFile(file):
		case file == RootFile:
			h.chains = append(h.chains, chain{rootName, hashchain.TrimMark(files[file])})
		case file == markerFile:
			h.marker = append([]byte{}, hashchain.TrimMark(files[file])...)
		case segmentULID(name) != "":
			h.chains = append(h.chains, chain{name, hashchain.TrimMark(files[file])})
		default:
			h.strays = append(h.strays, name)
		}
	}
	sort.SliceStable(h.chains, func(i, j int) bool {
		return segmentULID(h.chains[i].name) < segmentULID(h.chains[j].name)
	})
	return h
}

// ReadAt returns the ledger in a commit or tree of the worktree's repository.
func (l *Ledger) ReadAt(rev string) (History, error) {
	if l.repo == nil {
		return History{}, fmt.Errorf("%s is not a git worktree", l.root)
	}
	files, err := l.repo.Contents(rev, RootFile, SegmentDir)
	return FromFiles(files), err
}

// Read returns the ledger in the work tree, which may be empty or broken.
func (l *Ledger) Read() (History, error) {
	paths := []string{RootFile}
	var irregular []string
	listing, err := os.ReadDir(l.path(SegmentDir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return History{}, err
	}
	for _, item := range listing {
		switch file := path.Join(SegmentDir, item.Name()); {
		case !IsFile(file):
		case item.Type().IsRegular():
			paths = append(paths, file)
		default:
			irregular = append(irregular, item.Name())
		}
	}
	files := map[string][]byte{}
	for _, file := range paths {
		text, err := hashchain.ReadFile(l.path(file))
		if err == nil {
			files[file] = text
		} else if !errors.Is(err, fs.ErrNotExist) {
			return History{}, err
		}
	}
	h := FromFiles(files)
	h.strays = append(h.strays, irregular...)
	return h, nil
}

// Files returns the paths of the ledger's files, relative to the worktree's root.
func (h History) Files() (paths []string) {
	for _, c := range h.chains {
		paths = append(paths, chainFile(c.name))
	}
	if h.marker != nil {
		paths = append(paths, markerFile)
	}
	return paths
}

// Entries returns the root's entries, then each segment's. Lines that are not
// entries are left out; [History.Verify] reports them.
func (h History) Entries() []Entry {
	var entries []Entry
	for _, c := range h.chains {
		for _, line := range hashchain.Lines(c.text) {
			if r, err := hashchain.Parse(line); err == nil {
				entries = append(entries, entryOf(r, c.name, line))
			}
		}
	}
	return entries
}

// historyOfLines returns a History of lines that are not tied to a file.
func historyOfLines(text []byte) History { return History{chains: []chain{{rootName, text}}} }

// text returns all the lines of h.
func (h History) text() []byte {
	var text []byte
	for _, c := range h.chains {
		for _, line := range hashchain.Lines(c.text) {
			text = hashchain.AppendLine(text, line)
		}
	}
	return text
}

// Mentioning returns the entries whose lines hold text, without parsing the others.
// The result is not a chain, and does not verify.
func (h History) Mentioning(text string) History {
	var found History
	for _, c := range h.chains {
		part := chain{name: c.name}
		for line := range hashchain.LinesWith(c.text, []byte(text)) {
			part.text = hashchain.AppendLine(part.text, line)
		}
		found.chains = append(found.chains, part)
	}
	return found
}

// HistoryOf returns a History of one entry that was read.
func HistoryOf(e Entry) History { return History{chains: []chain{{e.Segment, e.Line}}} }
