package watch

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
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
	old   file
	stamp stamp.Stamp
}

// readFiles lists the watched files, and describes those that are new or stale.
func (s *scanner) readFiles(frozenFiles, settings []string) {
	todo := s.listFiles(frozenFiles, settings)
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
func (s *scanner) listFiles(frozenFiles, settings []string) []unread {
	follow := make(map[string]bool, len(settings))
	for _, path := range settings {
		follow[path] = true
	}
	paths := slices.Concat(frozenFiles, settings)
	slices.Sort(paths)
	paths = slices.Compact(paths)
	s.next.files = make([]file, len(paths))
	var todo []unread
	last := cursor(s.last.files)
	for i, path := range paths {
		f, listed := &s.next.files[i], false
		if *f, listed = last.seek(path); !listed || s.stale[path] || f.follow != follow[path] {
			if todo == nil && len(s.last.files) == 0 {
				todo = make([]unread, 0, len(paths))
			}
			todo = append(todo, unread{file: f, old: *f})
			*f = file{mark: mark{path, unsettled, follow[path]}}
		}
	}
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
	switch was, is := comparableIDs(u.old, *u.file); {
	case was == is && u.old.keptIn != "" && !s.stale[lostCopy(u.old.keptIn)]:
		u.keptIn, u.offset = u.old.keptIn, u.old.offset
	case u.id != "" && s.tracked[u.path] == u.id:
		u.keptIn = inGit
	case canKeep:
		batch.add(u.file, data)
	}
}

// takeFromGit describes the files that are as the index has them, without reading them. It returns the rest.
// A file that was written after the scan began may have changed since git looked at it.
func (s *scanner) takeFromGit(todo []unread) []unread {
	s.tracked = map[string]string{}
	index := s.index()
	return slices.DeleteFunc(todo, func(u unread) bool {
		id, isClean := index.seek(u.path)
		if !isClean || u.follow || !u.stamp.Mode.IsRegular() || s.sum(u.stamp) == unsettled {
			s.tracked[u.path] = id
			return false
		}
		u.sum, u.mode, u.size, u.id, u.keptIn = u.stamp.Sum, u.stamp.Mode, u.stamp.Size, id, inGit
		return true
	})
}

// An indexListing is the output of `git ls-files -z -v --stage --modified`, which is sorted by path.
// It has a line tagged H for each ordinary entry, and a second line if that file is modified.
type indexListing []byte

// unconverted names the files that git stores as they are, apart from their line endings.
const unconverted = ":(attr:!filter !ident !working-tree-encoding)"

func listIndex(repo *git.Repo) indexListing {
	// Without git, everything is read and copied.
	out, err := git.Run(repo.Command("-c", "core.fsmonitor=false", "-c", "core.trustctime=true",
		"ls-files", "-z", "-v", "--stage", "--modified", "--", unconverted))
	if err != nil {
		return nil
	}
	return out
}

// seek returns the object of a path, and whether the file is known to match it. Paths are asked for in order.
func (l *indexListing) seek(path string) (id string, isClean bool) {
	for len(*l) > 0 {
		line, rest, _ := bytes.Cut(*l, []byte{0})
		info, name, _ := bytes.Cut(line, []byte{'\t'})
		if string(name) > path {
			break
		}
		if *l = rest; string(name) == path && len(info) > len("H 100644  0") {
			isClean = id == "" && bytes.HasPrefix(info, []byte("H 100")) && bytes.HasSuffix(info, []byte(" 0"))
			id = string(info[len("H 100644 ") : len(info)-len(" 0")])
		}
	}
	return id, isClean
}

func indexFile(repo *git.Repo) string { return filepath.Join(repo.GitDir, "index") }

// converted returns those of the paths that git stores through a filter or in another encoding.
func converted(repo *git.Repo, paths []string) map[string]bool {
	found := map[string]bool{}
	if len(paths) == 0 {
		return found
	}
	input := strings.Join(paths, "\x00") + "\x00"
	out, _ := repo.Feed(input, "check-attr", "-z", "--stdin", "--all") // Without git, no commit excuses a change.
	for triple := range slices.Chunk(git.SplitZ(out), 3) {
		if len(triple) == 3 && slices.Contains([]string{"filter", "ident", "working-tree-encoding"}, triple[1]) {
			found[triple[0]] = true
		}
	}
	return found
}
