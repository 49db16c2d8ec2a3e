package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/githook"
	"github.com/gatehouse/gatehouse/internal/stamp"
	"github.com/gatehouse/gatehouse/ticket"
)

// current returns how the worktree stands now: last itself if that still holds,
// else a new snapshot, which becomes the latest. Last may be nil.
func current(repo *git.Repo, last *snapshot) (*snapshot, error) {
	store, _ := ticket.Locate(repo.Root) // The scan deals with a store that is missing or broken.
	if last == nil || last.root != repo.Root || last.store != store {
		last = &snapshot{}
	} else if last.isCurrent() {
		return last, nil
	}
	s := &scanner{repo: repo, last: last, next: &snapshot{root: repo.Root, store: store, taken: time.Now()}}
	if err := s.scan(); err != nil {
		return nil, err
	}
	sweep(repo, s.next)
	return s.next, s.next.save(latestFile(repo))
}

// A scanner takes a snapshot, and redoes only the parts of the last one whose
// stamps have changed.
type scanner struct {
	repo       *git.Repo
	last, next *snapshot
	rails      *frozen.Set
}

func (s *scanner) scan() error {
	own := s.ownFiles()
	sameRules := s.markRules(own)
	paths := append(own, configFiles(s.repo)...) //nolint:gocritic // own is not used again.
	switch store, err := ticket.OpenCached(s.repo.Root, s.repo.StateDir()); {
	case err == nil:
		s.rails = frozen.New(store.Tickets, s.repo.IgnoreCase())
		paths = append(paths, s.walk(sameRules)...)
		s.findHidden(sameRules)
		paths = append(paths, s.next.hidden...)
	default: // Without rails to go by, keep an eye on what was frozen.
		for _, f := range s.last.files {
			paths = append(paths, f.path)
		}
	}
	slices.Sort(paths)
	err := s.readFiles(slices.Compact(paths))
	s.readHistory()
	s.next.gitHooksLive = githook.Live(s.repo)
	return err
}

// mark stamps paths. Call it before reading them.
func (s *scanner) mark(paths ...string) []mark {
	marks := make([]mark, len(paths))
	for i, st := range stamp.All(s.repo.Root, paths) {
		marks[i] = s.settled(paths[i], st)
	}
	return marks
}

func (s *scanner) settled(path string, st stamp.Stamp) mark {
	if !st.SettledBy(s.next.taken) {
		return mark{path, unsettled}
	}
	return mark{path, st.Sum}
}

// sameMarks reports whether two lists are equal and can be relied on.
func sameMarks(a, b []mark) bool {
	return slices.Equal(a, b) && !slices.ContainsFunc(a, func(m mark) bool { return m.sum == unsettled })
}

// relative returns places on disk as a snapshot names them.
func relative(repo *git.Repo, places ...string) []string {
	var paths []string
	for _, place := range places {
		if rel, err := filepath.Rel(repo.Root, place); err == nil { // Only another Windows volume fails.
			paths = append(paths, filepath.ToSlash(rel))
		}
	}
	return paths
}

// ownFiles lists the trust root's files in .adlc, ignored or not.
func (s *scanner) ownFiles() []string {
	var paths []string
	s.next.folders = append(s.next.folders, folder{mark: s.mark(frozen.Dir)[0]})
	_ = fs.WalkDir(os.DirFS(s.repo.Root), frozen.Dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || path == frozen.Dir:
		case frozen.TrustRoot(path, s.repo.IgnoreCase()) == frozen.None:
			if entry.IsDir() {
				return fs.SkipDir
			}
		case entry.IsDir():
			s.next.folders = append(s.next.folders, folder{mark: s.mark(path)[0]})
		default:
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

// configFiles lists the files, present or not, that can switch our hooks off.
func configFiles(repo *git.Repo) []string {
	places := slices.Concat(repo.ConfigFiles(), repo.HookFiles())
	home, _ := os.UserHomeDir()
	if real, err := filepath.EvalSymlinks(home); err == nil && home != "" {
		home = real
	}
	places = append(places, hooks.UserConfigs(home)...)
	return append(relative(repo, places...), hooks.RepoConfigs()...)
}

// markRules reports whether the store and the ignore files are as they were.
func (s *scanner) markRules(own []string) bool {
	paths := relative(s.repo, append(s.repo.IgnoreFiles(), s.repo.ConfigFiles()...)...)
	if store, err := filepath.EvalSymlinks(s.next.store); err == nil && s.next.store != "" {
		paths = append(paths, relative(s.repo, store)...)
	}
	s.next.rules = s.mark(paths...)
	fixed := len(s.next.rules)
	if len(s.last.rules) < fixed || !sameMarks(s.next.rules, s.last.rules[:fixed]) || !unchanged(s.repo.Root, s.last.rules[fixed:]) {
		return false
	}
	var store []mark
	for _, path := range own {
		if frozen.TrustRoot(path, true) == frozen.Store {
			f, _ := s.last.find(path)
			store = append(store, f.mark)
		}
	}
	return unchanged(s.repo.Root, store)
}

// findHidden asks git for the frozen files that the walk took for ignored.
func (s *scanner) findHidden(sameRules bool) {
	s.next.index = s.mark(relative(s.repo, filepath.Join(s.repo.GitDir, "index"))...)
	if s.rails.Empty() || sameRules && sameMarks(s.next.index, s.last.index) && slices.Equal(s.next.rules, s.last.rules) {
		s.next.hidden = slices.DeleteFunc(slices.Clone(s.last.hidden), s.isFree)
		return
	}
	// Where git cannot work, the agent must still be able to run what repairs it.
	out, _ := s.repo.Output("ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
	s.next.hidden = slices.DeleteFunc(git.SplitZ(out), s.isFree)
}

func (s *scanner) isFree(path string) bool { return len(s.rails.Rails(path)) == 0 }
