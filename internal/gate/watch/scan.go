package watch

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// current returns how the worktree stands now: last itself if that still holds,
// else a new snapshot, which becomes the latest. Last may be nil.
func current(repo *git.Repo, last *snapshot) *snapshot {
	now := scan(repo, last)
	if now != last {
		_ = now.save(latestFile(repo)) // Without it, the next call is only slower.
		clearOldState(repo)
	}
	return now
}

// scan is current, but saves only its progress. If git is at work meanwhile it looks again,
// so that the files and the history are of one moment.
func scan(repo *git.Repo, last *snapshot) *snapshot {
	for deadline, tries := time.Now().Add(gitPatience), 1; ; tries++ {
		head, checkout := headStamp(repo), stampInGitDir(repo, "index")
		now := scanOnce(repo, last)
		if now == last || tries == maxTries {
			return now
		}
		wroteFiles := now.filesChanged && (waitForGitLocks(repo, deadline) || stampInGitDir(repo, "index") != checkout)
		if !wroteFiles && headStamp(repo) == head {
			return now
		}
		last = now
	}
}

// A scanner takes a snapshot, and redoes only the parts of the last one that are stale.
type scanner struct {
	repo        *git.Repo
	last, next  *snapshot
	stale       map[string]bool
	historyRead sync.WaitGroup

	index        func() *index
	indexChanged bool
	tracked      map[string]string // the objects that the index has for the files that must be read
}

func scanOnce(repo *git.Repo, last *snapshot) *snapshot {
	store, _ := ticket.Locate(repo.Root) // One that is missing or broken is dealt with below.
	next := &snapshot{root: repo.Root, store: store, taken: time.Now(), receipts: receipt.Now(repo)}
	s := &scanner{repo: repo, last: last, next: next}
	s.index = func() *index { return &index{} }
	if last == nil || last.root != repo.Root {
		s.last = &snapshot{}
		_ = os.Remove(ownFiles(repo, settledNotes)[0]) // Serials start again.
	} else {
		s.stale = last.stale()
		if last.markLostCopies(repo, s.stale); len(s.stale) == 0 && last.store == store {
			return last
		}
	}
	next.serial = max(s.last.serial, lastHeldSerial(repo)) + 1
	next.indexSum = stamp.Of(indexFile(repo)).Sum
	s.indexChanged = next.indexSum != s.last.indexSum
	s.historyRead.Go(s.readHistory)
	next.gitHooksLive = hookfiles.Live(repo)
	trustRoot := s.trustRoot()
	s.readFiles(s.protectedFiles(trustRoot), append(trustRoot, configFiles(repo)...))
	return next
}

func (s *scanner) protectedFiles(trustRoot []string) []string {
	sources := relative(s.repo, slices.Concat(s.repo.IgnoreFiles(), s.repo.ConfigFiles(), rules.SourcesAround(s.repo))...)
	for _, path := range trustRoot {
		if part := s.next.partOf(path); part == decide.Store || part == decide.Settings {
			sources = append(sources, path)
		}
	}
	s.next.rules = s.mark(sources...)
	if inForce := rules.InWorktree(s.repo); inForce.HasStore && inForce.Err() == nil {
		s.index = sync.OnceValue(func() *index { return readIndex(s.repo, inForce.All()) })
		sameRules := s.isFresh(s.last.rules) && slices.Equal(s.last.rules, s.next.rules) && s.isFresh(s.last.ignores)
		return s.walk(inForce.Rules, sameRules)
	}
	var paths []string // Without rules to go by, what was protected stays watched.
	for _, f := range s.last.files {
		if !f.follow {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// isFresh reports whether marks of the last snapshot still hold.
func (s *scanner) isFresh(marks []mark) bool {
	for _, m := range marks {
		if s.stale[m.path] {
			return false
		}
	}
	return true
}

// mark stamps what paths lead to. Call it before reading them.
func (s *scanner) mark(paths ...string) []mark {
	marks := make([]mark, len(paths))
	for i, st := range stamp.All(s.repo.Root, len(paths), func(i int) (string, bool) { return paths[i], true }) {
		marks[i] = mark{paths[i], s.sum(st), true}
	}
	return marks
}

func (s *scanner) sum(st stamp.Stamp) uint64 {
	if !st.SettledBy(s.next.taken) {
		return unsettled
	}
	return st.Sum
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

// trustRoot lists the files of the store, the ledger, the pointer and our settings,
// ignored or not.
func (s *scanner) trustRoot() []string {
	var paths []string
	var visit func(path string, isDir bool)
	visit = func(path string, isDir bool) {
		if !isDir {
			paths = append(paths, path)
			return
		}
		s.next.places = append(s.next.places, s.mark(path)...)
		entries, _ := os.ReadDir(s.repo.Abs(path)) // The files of an unreadable folder show as changed.
		for _, entry := range entries {
			inStore := path == ticket.Directory || path == s.next.movedStore() // Editors leave files there.
			if sub := path + "/" + entry.Name(); s.next.partOf(sub) != decide.None &&
				(!inStore || ticket.IsStoreFile(entry.Name())) {
				visit(sub, entry.IsDir() || path == adlc.Dir && stamp.Follow(s.repo.Abs(sub)).Mode.IsDir())
			}
		}
	}
	visit(adlc.Dir, true)
	if moved := s.next.movedStore(); moved != "" {
		visit(moved, stamp.Follow(s.next.store).Mode.IsDir())
	}
	return paths
}

// configFiles lists the files, present or not, that can switch our hooks off.
func configFiles(repo *git.Repo) []string {
	places := append(hookfiles.GitFiles(repo), hookfiles.UserFiles()...)
	return slices.Concat(relative(repo, places...), hookfiles.InWorktree(repo), envFiles(repo))
}
