package watch

import (
	"slices"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/sets"
)

const (
	// What it costs, as bytes read, to open a file and to ask git which files it has.
	openCost   = 4 << 10
	askGitCost = 1 << 20
	// progressInterval is how much work a hook that is killed may lose.
	progressInterval = 300 * time.Millisecond
)

// An unread is a watched file that is new or stale.
type unread struct {
	*file
	old   *file // as the last snapshot had it
	stamp stamp.Stamp
}

// readFiles lists the watched files, and describes those that are new or stale.
func (s *scanner) readFiles(protectedFiles, settings []string) {
	todo := s.listFiles(protectedFiles, settings)
	cost := int64(0)
	for _, u := range todo {
		if !u.follow && (s.indexChanged || !u.old.exists()) {
			cost += openCost + u.stamp.Size
		}
	}
	if cost > askGitCost {
		todo = s.takeFromGit(todo)
	}
	s.historyRead.Wait()
	batch, saved := copyBatch{repo: s.repo}, time.Now()
	for _, u := range todo {
		s.readFile(u, &batch)
		if time.Since(saved) > progressInterval+time.Since(s.next.taken)/4 {
			batch.flush()
			_ = s.next.save(latestFile(s.repo)) // The files that are left count as stale in it.
			saved = time.Now()
		}
	}
	batch.flush()
	s.next.copyErr = batch.err
}

// listFiles takes over the files that are fresh, and returns the others that exist.
func (s *scanner) listFiles(protectedFiles, settings []string) []unread {
	follow := sets.Of(settings)
	paths := slices.Concat(protectedFiles, settings)
	slices.Sort(paths)
	paths = slices.Compact(paths)
	s.next.files = make([]file, len(paths))
	var todo []unread
	last, missing := cursor(s.last.files), &file{}
	for i, path := range paths {
		f, listed := &s.next.files[i], false
		if *f, listed = last.seek(path); !listed || s.stale[path] || f.follow != follow[path] {
			if todo == nil && len(s.last.files) == 0 {
				todo = make([]unread, 0, len(paths))
			}
			old := missing
			if listed {
				old = &last[0]
			}
			todo = append(todo, unread{file: f, old: old})
			*f = file{mark: mark{path, unsettled, follow[path]}}
		}
	}
	s.next.filesChanged = len(todo) > 0 || len(paths) != len(s.last.files)
	at := func(i int) (string, bool) { return todo[i].path, todo[i].follow }
	stamp.Each(s.repo.Root, len(todo), at, func(i int, st stamp.Stamp) {
		if todo[i].stamp = st; !st.Exists() {
			todo[i].sum = st.Sum
		}
	})
	return slices.DeleteFunc(todo, func(u unread) bool { return !u.stamp.Exists() })
}

func (s *scanner) readFile(u unread, batch *copyBatch) {
	data, canKeep := u.read(s.repo, u.stamp, s.next.history.idLength())
	u.sum = s.sum(u.stamp)
	if u.sha256 == unreadable && !stamp.Exists(s.repo.Abs(u.path)) { // It has gone since it was stamped.
		*u.file = file{mark: mark{u.path, unsettled, u.follow}}
	}
	switch was, is := comparableIDs(*u.old, *u.file); {
	case was == is && u.old.keptIn != "" && !s.stale[lostCopy(u.old.keptIn)]:
		u.keptIn, u.offset = u.old.keptIn, u.old.offset
	case u.id != "" && s.tracked[u.path] == u.id:
		u.keptIn = inGit
	case canKeep:
		batch.add(u.file, data)
	case u.id != "":
		copyLarge(s.repo, u.file)
	}
}
