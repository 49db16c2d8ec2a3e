package watch

import (
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/cachefile"
	"github.com/gatehouse/gatehouse/internal/stamp"
)

const snapshotFormat = "snapshot 1"

// unsettled stands for a stamp that was too fresh to remember. It equals none.
const unsettled = ^uint64(0)

// A snapshot is how a worktree's watched files stand, and the stamps of all that
// this depends on. Its paths are relative to the root, and may lead out of it.
type snapshot struct {
	root  string
	store string // where the tickets were read from
	taken time.Time

	files   []file   // sorted by path
	folders []folder // the walk that found the frozen files
	rules   []mark   // the store and the ignore files, which steer that walk
	index   []mark
	hidden  []string // frozen files that are tracked although git's rules ignore them
	refs    []mark
	history history

	gitHooksLive bool
}

// A mark is the stamp that a path had.
type mark struct {
	path string
	sum  uint64
}

// A file is one watched path, which may be missing.
type file struct {
	mark
	mode   fs.FileMode
	sha256 string // of the content or the link's target; empty if missing
	blob   string // git's object with the same bytes; if empty, we keep a copy
}

func (f file) exists() bool { return f.sha256 != "" }

// A folder is the entries of one folder that the walk cares about.
type folder struct {
	mark
	files, folders []string
}

// find returns the file at path, which is a missing one if it is not listed.
func (s *snapshot) find(path string) (f file, listed bool) {
	at, listed := slices.BinarySearchFunc(s.files, path, func(f file, path string) int { return strings.Compare(f.path, path) })
	if !listed {
		return file{mark: mark{path: path}}, false
	}
	return s.files[at], true
}

// isCurrent reports whether nothing that the snapshot depends on has changed.
func (s *snapshot) isCurrent() bool {
	marks := make([]mark, 0, len(s.files)+len(s.folders)+len(s.rules)+len(s.index)+len(s.refs))
	marks = append(append(append(marks, s.index...), s.refs...), s.rules...)
	for i := range s.folders {
		marks = append(marks, s.folders[i].mark)
	}
	for i := range s.files {
		marks = append(marks, s.files[i].mark)
	}
	return unchanged(s.root, marks)
}

func unchanged(root string, marks []mark) bool {
	paths := make([]string, len(marks))
	for i, m := range marks {
		paths[i] = m.path
	}
	return slices.EqualFunc(marks, stamp.All(root, paths), func(m mark, s stamp.Stamp) bool { return m.sum == s.Sum })
}

func (s *snapshot) save(path string) error {
	w := cachefile.NewWriter(snapshotFormat)
	w.Strings([]string{s.root, s.store, s.history.head, s.history.trunk})
	w.Uint(uint64(s.taken.UnixNano()))
	w.Strings(s.history.tips)
	w.Strings(s.hidden)
	w.Bool(s.gitHooksLive)
	writeMark := func(m mark) { w.String(m.path); w.Uint(m.sum) }
	for _, marks := range [][]mark{s.rules, s.index, s.refs} {
		w.Len(len(marks))
		for _, m := range marks {
			writeMark(m)
		}
	}
	w.Len(len(s.folders))
	for _, f := range s.folders {
		writeMark(f.mark)
		w.Strings(f.files)
		w.Strings(f.folders)
	}
	w.Len(len(s.files))
	for _, f := range s.files {
		writeMark(f.mark)
		w.Uint(uint64(f.mode))
		w.String(f.sha256)
		w.String(f.blob)
	}
	return w.Save(path)
}

// loadSnapshot returns nil if there is no whole snapshot at path.
func loadSnapshot(path string) *snapshot {
	r := cachefile.Open(path, snapshotFormat)
	head := r.Strings()
	if len(head) != 4 {
		return nil
	}
	s := &snapshot{root: head[0], store: head[1], history: history{head: head[2], trunk: head[3]}}
	s.taken, s.history.tips, s.hidden = time.Unix(0, int64(r.Uint())), r.Strings(), r.Strings()
	s.gitHooksLive = r.Bool()
	readMark := func() mark { return mark{r.String(), r.Uint()} }
	for _, marks := range []*[]mark{&s.rules, &s.index, &s.refs} {
		*marks = make([]mark, r.Len())
		for i := range *marks {
			(*marks)[i] = readMark()
		}
	}
	s.folders = make([]folder, r.Len())
	for i := range s.folders {
		s.folders[i] = folder{readMark(), r.Strings(), r.Strings()}
	}
	s.files = make([]file, r.Len())
	for i := range s.files {
		s.files[i] = file{readMark(), fs.FileMode(r.Uint()), r.String(), r.String()}
	}
	if !r.OK() {
		return nil
	}
	return s
}
