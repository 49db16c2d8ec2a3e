package watch

import (
	"io/fs"
	"sort"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

const snapshotFormat = "snapshot 2"

// unsettled stands for a stamp that was too fresh to remember. It equals none.
const unsettled = ^uint64(0)

// A snapshot is how a worktree's watched files stand, and the stamps of all that
// this depends on. Its paths are relative to the root, and may lead out of it.
type snapshot struct {
	root  string
	store string // where the tickets were read from
	taken time.Time
	// confirmed is a later time at which it still held, if one is known. It is not saved.
	confirmed time.Time

	files   []file   // sorted by path
	folders []folder // the walk that found the frozen files
	hidden  []string // frozen files that are tracked although git's rules ignore them
	history history

	places  []mark // the folders that hold the trust root
	rules   []mark // the store and git's own files, which steer the whole walk
	ignores []mark // the ignore files that the walk met
	index   []mark
	refs    []mark

	gitHooksLive bool
}

// A mark is the stamp that a path had.
type mark struct {
	path string
	sum  uint64
	// follow is set for settings, which count by what is read from them. A link
	// among the frozen files counts as git sees it.
	follow bool
}

// A file is one watched path, which may be missing.
type file struct {
	mark
	mode   fs.FileMode
	sha256 string // of the content or the link's target; empty if missing
	blob   string // git's object with the same bytes; if empty, we keep a copy
	link   string // the target of the link that was followed, if any
}

func (f file) exists() bool { return f.sha256 != "" }

// A folder is the entries of one folder that a rail reaches.
type folder struct {
	mark
	files, folders []string
	ignored        []string // files and folders that the walk leaves out
	hasIgnoreFile  bool
}

// find returns the file at path, which is a missing one if it is not listed.
func (s *snapshot) find(path string) (f file, listed bool) {
	at := sort.Search(len(s.files), func(i int) bool { return s.files[i].path >= path })
	if at == len(s.files) || s.files[at].path != path {
		return file{mark: mark{path: path}}, false
	}
	return s.files[at], true
}

// A cursor is find for paths that are asked for in order.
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

// stale returns the paths whose stamps have changed. The snapshot holds as long as
// there are none.
func (s *snapshot) stale() map[string]bool {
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
	stale := map[string]bool{}
	for i, st := range stamp.All(s.root, len(marks), func(i int) (string, bool) { return marks[i].path, marks[i].follow }) {
		if st.Sum != marks[i].sum {
			stale[marks[i].path] = true
		}
	}
	return stale
}

func (s *snapshot) save(path string) error {
	w := cachefile.NewWriter(snapshotFormat)
	w.Grow(160 * (len(s.files) + len(s.folders)))
	h := s.history
	w.Strings([]string{s.root, s.store, h.head, h.trunk, h.stash, h.rebase})
	w.Uint(uint64(s.taken.UnixNano()))
	w.Strings(h.tips)
	w.Strings(h.merging)
	w.Strings(s.hidden)
	w.Bool(s.gitHooksLive)
	writeMark := func(m mark) { w.String(m.path); w.Uint(m.sum); w.Bool(m.follow) }
	for _, marks := range s.markLists() {
		w.Len(len(*marks))
		for _, m := range *marks {
			writeMark(m)
		}
	}
	w.Len(len(s.folders))
	for _, f := range s.folders {
		writeMark(f.mark)
		w.Strings(f.files)
		w.Strings(f.folders)
		w.Strings(f.ignored)
		w.Bool(f.hasIgnoreFile)
	}
	w.Len(len(s.files))
	for _, f := range s.files {
		writeMark(f.mark)
		w.Uint(uint64(f.mode))
		w.String(f.sha256)
		w.String(f.blob)
		w.String(f.link)
	}
	return w.Save(path)
}

// loadSnapshot returns nil if there is no whole snapshot at path.
func loadSnapshot(path string) *snapshot {
	r := cachefile.Open(path, snapshotFormat)
	head := r.Strings()
	if len(head) != 6 {
		return nil
	}
	s := &snapshot{root: head[0], store: head[1], taken: time.Unix(0, int64(r.Uint()))}
	s.history = history{
		head:    head[2],
		trunk:   head[3],
		stash:   head[4],
		rebase:  head[5],
		tips:    r.Strings(),
		merging: r.Strings(),
	}
	s.hidden, s.gitHooksLive = r.Strings(), r.Bool()
	readMark := func() mark { return mark{r.String(), r.Uint(), r.Bool()} }
	for _, marks := range s.markLists() {
		*marks = make([]mark, r.Len())
		for i := range *marks {
			(*marks)[i] = readMark()
		}
	}
	s.folders = make([]folder, r.Len())
	for i := range s.folders {
		s.folders[i] = folder{readMark(), r.Strings(), r.Strings(), r.Strings(), r.Bool()}
	}
	s.files = make([]file, r.Len())
	for i := range s.files {
		s.files[i] = file{readMark(), fs.FileMode(r.Uint()), r.String(), r.String(), r.String()}
	}
	if !r.OK() {
		return nil
	}
	return s
}
