package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
)

// The first release kept one hold for a worktree, in two files.
const (
	releasedPaths    = "held-paths"
	releasedSnapshot = "held"
	// upgradedName is the name under which that hold is saved again. It sorts before all others.
	upgradedName = "0"
)

// readReleasedHold returns the hold that the first release left, or nil if there is none.
func readReleasedHold(repo *git.Repo) *hold {
	places := ownFiles(repo, releasedPaths)
	at := slices.IndexFunc(places, stamp.Exists)
	if at < 0 {
		return nil
	}
	h := &hold{place: places[at], paths: cachefile.Open(places[at], "hold 1").Strings()}
	if h.paths != nil {
		h.good = readReleasedSnapshot(repo, filepath.Join(filepath.Dir(h.place), releasedSnapshot))
	}
	if h.good == nil {
		h.paths = nil
	}
	return h
}

func readReleasedSnapshot(repo *git.Repo, place string) *snapshot {
	r := cachefile.Open(place, "snapshot 2")
	head := r.Strings()
	if len(head) != 6 {
		return nil
	}
	r.Uint() // when it was taken
	s := &snapshot{root: head[0], store: head[1]}
	s.history = history{
		head: head[2], trunk: head[3], stash: head[4], rebase: head[5], tips: r.Strings(), merging: r.Strings(),
	}
	s.hidden, s.gitHooksLive = r.Strings(), r.Bool()
	readMark := func() mark { return mark{r.String(), r.Uint(), r.Bool()} }
	for range 5 { // lists of stamps
		for range r.Len() {
			readMark()
		}
	}
	for range r.Len() {
		_ = folder{readMark(), r.Strings(), r.Strings(), r.Strings(), r.Bool()}
	}
	for range r.Len() {
		f := file{mark: readMark(), mode: fs.FileMode(r.Uint()), sha256: r.String(), id: r.String(), link: r.String()}
		if f.id != "" {
			f.keptIn = inGit
		}
		for _, dir := range copiesDirs(repo) { // Each copy was a file of its own, named by its hash.
			if st := stamp.Of(filepath.Join(dir, f.sha256)); f.id == "" && st.Exists() && st.Mode.IsRegular() {
				f.keptIn, f.size = f.sha256, st.Size
				data, _ := os.ReadFile(filepath.Join(dir, f.sha256)) // The hash tells whether it is whole.
				f.id = blobID(data, s.history.idLength())
			}
		}
		s.files = append(s.files, f)
	}
	if !r.OK() {
		return nil
	}
	return s
}
