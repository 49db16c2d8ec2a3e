package watch

import (
	"os"
	"path"
	"slices"
	"syscall"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
)

const ignoreFile = ".gitignore"

// manyPathspecs is how many paths cost git more to match than to list every file.
const manyPathspecs = 32

// A walker finds the protected files that git does not ignore. It enters only
// folders that a rule reaches, and reads only those that have changed.
type walker struct {
	*scanner
	known    map[string]*folder
	found    []string
	askedGit bool
}

// A level is a folder on the walk's way. What applies there is worked out only if
// it, or a folder beneath it, has to be read.
type level struct {
	above   *level
	path    string
	inForce *decide.Rules
	ignores *git.Ignores

	hasIgnoreFile bool
}

func (l *level) load(repo *git.Repo) {
	switch {
	case l.ignores != nil:
	case l.above == nil:
		l.ignores = new(repo.Ignores())
	default:
		l.above.load(repo)
		enter := l.above.ignores.Pass
		if l.hasIgnoreFile {
			enter = l.above.ignores.Enter
		}
		l.inForce, l.ignores = l.above.inForce.Beneath(l.path), new(enter(path.Base(l.path)))
	}
}

func (s *scanner) walk(inForce *decide.Rules, sameRules bool) []string {
	w := &walker{
		scanner: s,
		known:   make(map[string]*folder, len(s.last.folders)),
		found:   make([]string, 0, len(s.last.files)),
	}
	s.next.folders = make([]folder, 0, len(s.last.folders))
	if sameRules {
		for i := range s.last.folders {
			w.known[s.last.folders[i].path] = &s.last.folders[i]
		}
	}
	w.visit(&level{path: ".", inForce: inForce})
	s.findHidden(inForce, sameRules)
	return append(w.found, s.next.hidden...)
}

func (w *walker) visit(at *level) {
	dir := at.path
	var f folder
	if known := w.known[dir]; known != nil && !w.stale[dir] {
		f, at.hasIgnoreFile = *known, known.hasIgnoreFile
		w.markIgnoreFile(f)
	} else if f = w.list(at); known != nil && known.hasIgnoreFile != f.hasIgnoreFile {
		clear(w.known) // What is ignored beneath has changed.
	}
	w.next.folders = append(w.next.folders, f)
	for _, name := range f.files {
		w.found = append(w.found, join(dir, name))
	}
	if len(w.last.files) == 0 && !w.askedGit && len(w.found)*openCost > askGitCost {
		w.askedGit = true
		go w.index() // It will be needed, and git can work during the rest of the walk.
	}
	for _, name := range f.folders {
		w.visit(&level{above: at, path: join(dir, name)})
	}
}

func join(dir, name string) string {
	if dir == "." {
		return name
	}
	return dir + "/" + name
}

func (w *walker) markIgnoreFile(f folder) {
	if f.hasIgnoreFile {
		w.next.ignores = append(w.next.ignores, w.mark(join(f.path, ignoreFile))...)
	}
}

func (w *walker) list(at *level) folder {
	dir := at.path
	f := folder{mark: mark{path: dir, sum: w.sum(stamp.Of(w.repo.Abs(dir)))}}
	entries := readDir(w.repo.Abs(dir))
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e os.DirEntry) bool { return e.Name() == name })
	}
	f.hasIgnoreFile = has(ignoreFile)
	at.hasIgnoreFile = f.hasIgnoreFile
	w.markIgnoreFile(f)
	at.load(w.repo)
	if dir != "." && has(".git") {
		if inner, err := git.Find(w.repo.Abs(dir)); err == nil && inner.Root != w.repo.Root {
			if at.inForce = rules.InNested(at.inForce, w.repo, inner); at.inForce.IsEmpty() {
				return f
			}
		}
	}
	for _, entry := range entries {
		switch name, isDir := entry.Name(), entry.IsDir(); {
		case name == ".git",
			isDir && at.inForce.Beneath(join(dir, name)).IsEmpty(),
			!isDir && !at.inForce.Cover(join(dir, name)):
		case at.ignores.Match(name, isDir), isLitter(name, isDir):
			f.ignored = append(f.ignored, name)
		case isDir:
			f.folders = append(f.folders, name)
		default:
			f.files = append(f.files, name)
		}
	}
	slices.Sort(f.files)
	slices.Sort(f.folders)
	slices.Sort(f.ignored)
	return f
}

// readDir spares sorting the many entries that no rule protects. The files of an unreadable folder show as changed.
func readDir(place string) []os.DirEntry {
	dir, err := os.OpenFile(place, os.O_RDONLY|syscall.O_NONBLOCK, 0) // A pipe may have taken its place.
	if err != nil {
		return nil
	}
	defer dir.Close()
	entries, _ := dir.ReadDir(-1)
	return entries
}

// isLitter takes a folder for litter only if all that it could hold is.
func isLitter(name string, isDir bool) bool {
	if isDir {
		name += "/file"
	}
	return decide.IsLitter(name)
}

// ignored returns the paths that the walk left out.
func (s *snapshot) ignored() []string {
	var paths []string
	for i := range s.folders {
		for _, name := range s.folders[i].ignored {
			paths = append(paths, join(s.folders[i].path, name))
		}
	}
	return paths
}

// findHidden asks git for the protected files that it tracks among what the walk left out.
func (s *scanner) findHidden(inForce *decide.Rules, sameRules bool) {
	ignored := s.next.ignored()
	if len(ignored) == 0 {
		return
	}
	if sameRules && s.isFresh(s.last.index) && slices.Equal(ignored, s.last.ignored()) {
		s.next.index, s.next.hidden = s.last.index, s.last.hidden
		return
	}
	s.next.index = s.mark(relative(s.repo, indexFile(s.repo))...)
	fold := s.repo.IgnoreCase()
	args, leftOut := []string{"--"}, map[string]bool{}
	for _, path := range ignored {
		leftOut[pattern.Key(path, fold)] = true
		if len(ignored) < manyPathspecs {
			args = append(args, ":(literal,icase)"+path)
		}
	}
	tracked, _ := s.repo.ListFiles(args...) // Where git cannot work, the agent must still be able to repair it.
	for _, file := range tracked {
		at := pattern.Key(file, fold)
		for at != "." && !leftOut[at] {
			at = path.Dir(at)
		}
		if at != "." && inForce.Cover(file) {
			s.next.hidden = append(s.next.hidden, file)
		}
	}
}
