package watch

import (
	"path"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/ticket"
)

// Most calls change no watched file. So a saved snapshot ends with a summary of its stamps,
// from which that can be told without loading the rest.

// summary names a folder once for all its files.
func (s *snapshot) summary() *cachefile.Writer {
	w := cachefile.NewWriter(snapshotFormat)
	w.String(s.root)
	w.String(s.store)
	copies := s.copySizes()
	w.Len(len(copies))
	for name, size := range copies {
		w.String(name)
		w.Uint(uint64(size))
	}
	marks := s.marks()
	w.Grow(24 * len(marks))
	for part := range slices.Chunk(marks, stamp.PartSize) {
		var p cachefile.Writer
		previous := ""
		for _, m := range part {
			dir, name := path.Split(m.path)
			if p.Bool(dir != previous); dir != previous {
				p.String(dir)
			}
			previous = dir
			writeMark(&p, mark{name, m.sum, m.follow})
		}
		w.Part(&p)
	}
	return w
}

// stillHolds returns the worktree of the snapshot at place, if nothing has changed since it was taken.
// Otherwise it returns nil. The worktree is likely to be known.
func stillHolds(place string, known *git.Repo) *git.Repo {
	r := cachefile.OpenSummary(place, snapshotFormat)
	root, store := r.String(), r.String()
	repo := known
	if r.OK() && root != known.Root {
		repo, _ = git.Find(root)
	}
	if !r.OK() || repo == nil || repo.Root != root {
		return nil
	}
	if now, _ := ticket.Locate(root); now != store {
		return nil
	}
	for count, dir := r.Len(), copiesDirs(repo)[0]; count > 0; count-- {
		if stamp.Of(filepath.Join(dir, r.String())).Size < int64(r.Uint()) {
			return nil
		}
	}
	var parts []*cachefile.Reader
	for r.More() {
		parts = append(parts, r.Part())
	}
	partIsFresh := func(tree *stamp.Tree, part int) bool { return isFresh(tree, parts[part]) }
	if !r.OK() || !stamp.InParts(root, len(parts), partIsFresh) {
		return nil
	}
	return repo
}

func isFresh(tree *stamp.Tree, part *cachefile.Reader) bool {
	for dir := ""; part.More(); {
		if part.Bool() {
			dir = part.String()
		}
		if m := readMark(part); tree.StampIn(dir, m.path, m.follow).Sum != m.sum {
			return false
		}
	}
	return part.OK()
}
