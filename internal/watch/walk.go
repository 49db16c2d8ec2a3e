package watch

import (
	"os"
	"path"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
)

const ignoreFile = ".gitignore"

// A walker finds the frozen files that git's rules do not ignore. It enters only
// folders that a rail reaches, and reads only those that have changed.
type walker struct {
	*scanner
	known map[string]folder
	found []string
}

func (s *scanner) walk(sameRules bool) []string {
	w := &walker{scanner: s, known: map[string]folder{}}
	if sameRules {
		for _, f := range s.last.folders {
			if f.files != nil || f.folders != nil { // The rest are .adlc's, or as quick to read.
				w.known[f.path] = f
			}
		}
	}
	w.visit(".", s.rails, sync.OnceValue(s.repo.Ignores))
	return w.found
}

func (w *walker) visit(dir string, rails *frozen.Set, ignores func() git.Ignores) {
	now := w.mark(dir)[0]
	f, known := w.known[dir]
	if !known || !sameMarks([]mark{f.mark}, []mark{now}) {
		fresh := w.list(now, rails, ignores)
		if slices.Contains(fresh.files, ignoreFile) != slices.Contains(f.files, ignoreFile) {
			clear(w.known) // What is ignored beneath has changed.
		}
		f = fresh
	} else if slices.Contains(f.files, ignoreFile) {
		w.markIgnoreFile(dir)
	}
	w.next.folders = append(w.next.folders, f)
	for _, name := range f.files {
		if file := path.Join(dir, name); name != ignoreFile || !w.isFree(file) {
			w.found = append(w.found, file)
		}
	}
	for _, name := range f.folders {
		sub := path.Join(dir, name)
		w.visit(sub, rails.Beneath(sub), sync.OnceValue(func() git.Ignores { return ignores().Enter(name) }))
	}
}

func (w *walker) markIgnoreFile(dir string) {
	w.next.rules = append(w.next.rules, w.mark(path.Join(dir, ignoreFile))...)
}

// list returns a folder's frozen files, its ignore file, and the folders to enter.
func (w *walker) list(dir mark, rails *frozen.Set, ignores func() git.Ignores) folder {
	f := folder{mark: dir}
	entries, _ := os.ReadDir(w.repo.Abs(dir.path)) // The files of an unreadable folder show as changed.
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name })
	}
	if has(ignoreFile) {
		w.markIgnoreFile(dir.path)
		f.files = append(f.files, ignoreFile)
	}
	if dir.path != "." && has(".git") {
		if inner, err := git.Find(w.repo.Abs(dir.path)); err == nil && inner.Root != w.repo.Root && !rails.Enter(w.repo, inner) {
			return f
		}
	}
	for _, entry := range entries {
		switch name, full := entry.Name(), path.Join(dir.path, entry.Name()); {
		case name == ".git" || name == ignoreFile:
		case entry.IsDir():
			if !rails.Beneath(full).Empty() && !ignores().Match(name, true) {
				f.folders = append(f.folders, name)
			}
		case len(rails.Rails(full)) > 0 && !ignores().Match(name, false):
			f.files = append(f.files, name)
		}
	}
	return f
}
