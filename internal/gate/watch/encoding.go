package watch

import (
	"io/fs"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
)

const snapshotFormat = "snapshot 3"

func (s *snapshot) save(path string) error {
	w := cachefile.NewWriter(snapshotFormat)
	w.Grow(180 * (len(s.files) + len(s.folders)))
	s.writeFacts(w)
	w.Strings(s.hidden)
	w.Fixed(s.indexSum)
	for _, marks := range s.markLists() {
		w.Len(len(*marks))
		for _, m := range *marks {
			writeMark(w, m)
		}
	}
	w.Len(len(s.folders))
	for _, f := range s.folders {
		writeMark(w, f.mark)
		w.Strings(f.files)
		w.Strings(f.folders)
		w.Strings(f.ignored)
		w.Bool(f.hasIgnoreFile)
	}
	w.EndWith(s.summary())
	return w.Save(path)
}

// loadSnapshot returns nil if there is no whole snapshot at path.
func loadSnapshot(path string) *snapshot {
	r := cachefile.Open(path, snapshotFormat)
	s := readFacts(r)
	s.hidden, s.indexSum = r.Strings(), r.Fixed()
	for _, marks := range s.markLists() {
		*marks = make([]mark, r.Len())
		for i := range *marks {
			(*marks)[i] = readMark(r)
		}
	}
	s.folders = make([]folder, r.Len())
	for i := range s.folders {
		s.folders[i] = folder{readMark(r), r.Strings(), r.Strings(), r.Strings(), r.Bool()}
	}
	if !r.OK() {
		return nil
	}
	return s
}

// writeFacts adds what a verdict needs. Holds store it too, so a change here needs a new
// holdFormat, and a reader for the old one.
func (s *snapshot) writeFacts(w *cachefile.Writer) {
	h := s.history
	for _, text := range []string{s.root, s.store, h.head, h.branch, h.trunk, h.stash, h.rebase} {
		w.String(text)
	}
	w.Strings(h.tips)
	w.Strings(h.merging)
	w.Strings(h.visited)
	w.Fixed(uint64(s.taken.UnixNano()))
	w.Uint(s.serial)
	w.Uint(uint64(s.receipts))
	w.Bool(s.gitHooksLive)
	w.Len(len(s.files))
	for i := range s.files {
		f := &s.files[i]
		writeMark(w, f.mark)
		w.Uint(uint64(f.mode))
		w.Bool(f.hasCR)
		w.Uint(uint64(f.size))
		w.String(f.id)
		w.String(f.sha256)
		w.String(f.keptIn)
		w.Uint(uint64(f.offset))
		w.String(f.link)
	}
}

func readFacts(r *cachefile.Reader) *snapshot {
	s := &snapshot{root: r.String(), store: r.String()}
	s.history = history{
		head: r.String(), branch: r.String(), trunk: r.String(), stash: r.String(), rebase: r.String(),
		tips: r.Strings(), merging: r.Strings(), visited: r.Strings(),
	}
	s.taken, s.serial, s.receipts = time.Unix(0, int64(r.Fixed())), r.Uint(), receipt.Position(r.Uint())
	s.gitHooksLive = r.Bool()
	s.files = make([]file, r.Len())
	for i := range s.files {
		s.files[i] = file{
			mark: readMark(r), mode: fs.FileMode(r.Uint()), hasCR: r.Bool(), size: int64(r.Uint()),
			id: r.String(), sha256: r.String(), keptIn: r.String(), offset: int64(r.Uint()), link: r.String(),
		}
	}
	return s
}

func writeMark(w *cachefile.Writer, m mark) {
	w.String(m.path)
	w.Fixed(m.sum)
	w.Bool(m.follow)
}

func readMark(r *cachefile.Reader) mark { return mark{r.String(), r.Fixed(), r.Bool()} }
