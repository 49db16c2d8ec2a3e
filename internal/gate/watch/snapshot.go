package watch

import (
	"sort"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
)

// unsettled stands for a stamp that was too fresh to remember. It equals none.
const unsettled = ^uint64(0)

// A snapshot is how a worktree's watched files stand, and the stamps of all that
// this depends on. Its paths are relative to the root, and may lead out of it.
type snapshot struct {
	root     string
	store    string // where the tickets were read from
	taken    time.Time
	serial   uint64 // greater than that of each snapshot and hold before it
	receipts receipt.Position

	files   []file   // sorted by path
	folders []folder // the walk that found the protected files
	hidden  []string // protected files that are tracked although the walk leaves them out
	history history

	places   []mark // the folders that hold the trust root
	rules    []mark // the store and git's own files, which steer the whole walk
	ignores  []mark // the ignore files that the walk met
	index    []mark // set only if hidden depends on it
	refs     []mark
	indexSum uint64

	gitHooksLive bool

	// These tell of the scan, and are not saved.
	copyErr      error // why some content could not be copied
	filesChanged bool
}

// A mark is the stamp that a path had.
type mark struct {
	path string
	sum  uint64
	// follow is set for settings, which count by what is read from them. A link
	// among the protected files counts as git sees it.
	follow bool
}

// A folder is the entries of one folder that a rule reaches.
type folder struct {
	mark
	files, folders []string
	ignored        []string // files and folders that the walk leaves out
	hasIgnoreFile  bool
}

// isSame reports whether both are one snapshot, which may have been loaded twice.
func (s *snapshot) isSame(other *snapshot) bool {
	return s.serial == other.serial && s.taken.UnixNano() == other.taken.UnixNano()
}

// find returns the file at path, which is a missing one if it is not listed.
func (s *snapshot) find(path string) (f file, listed bool) {
	at := sort.Search(len(s.files), func(i int) bool { return s.files[i].path >= path })
	if at == len(s.files) || s.files[at].path != path {
		return file{mark: mark{path: path}}, false
	}
	return s.files[at], true
}

// A cursor is find for paths that are asked for in order. A file that it has found is its first.
type cursor []file

func (c *cursor) seek(path string) (f file, listed bool) {
	for ; len(*c) > 0; *c = (*c)[1:] {
		if next := &(*c)[0]; next.path == path {
			return *next, true
		} else if next.path > path {
			break
		}
	}
	return file{mark: mark{path: path}}, false
}

func (s *snapshot) markLists() []*[]mark {
	return []*[]mark{&s.places, &s.rules, &s.ignores, &s.index, &s.refs}
}

// marks returns all the stamps, with those first that change most often.
func (s *snapshot) marks() []*mark {
	marks := make([]*mark, 0, len(s.files)+len(s.folders)+64)
	for _, list := range s.markLists() {
		for i := range *list {
			marks = append(marks, &(*list)[i])
		}
	}
	for i := range s.folders {
		marks = append(marks, &s.folders[i].mark)
	}
	for i := range s.files {
		marks = append(marks, &s.files[i].mark)
	}
	return marks
}

// stale returns the paths whose stamps have changed. The snapshot holds as long as
// there are none.
func (s *snapshot) stale() map[string]bool {
	marks, stale := s.marks(), map[string]bool{}
	var mutex sync.Mutex
	at := func(i int) (string, bool) { return marks[i].path, marks[i].follow }
	stamp.Each(s.root, len(marks), at, func(i int, st stamp.Stamp) {
		if st.Sum != marks[i].sum {
			mutex.Lock()
			defer mutex.Unlock()
			stale[marks[i].path] = true
		}
	})
	return stale
}
