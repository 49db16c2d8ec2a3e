package watch

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
)

// A stage is how far the check of a call has come.
type stage string

const (
	begun   stage = "begun"   // the call may be running
	ended   stage = "ended"   // its end was reported, and the verdict is not stored yet
	running stage = "running" // it was left running, so every event of the session checks it
	dormant stage = "dormant" // it may never have run, so only the report of its end checks it
)

// A pending is a snapshot that waits for a check. It is a file in the session's
// folder, whose name holds the other fields.
type pending struct {
	repo                 *git.Repo // where it was found: any worktree of the repository
	dir                  string
	order, worktree, key string
	stage                stage
}

func (p pending) path() string {
	return filepath.Join(p.dir, strings.Join([]string{p.order, p.worktree, p.key, string(p.stage)}, "."))
}

func shortHash(text string) string { return textfile.Hash([]byte(text))[:16] }

func (s Session) dir(repo *git.Repo) string { return StateFile(repo, "session", s.ID) }

// pending lists what waits in the repositories of some worktrees, oldest first.
func (s Session) pending(worktrees []*git.Repo) []pending {
	var list []pending
	var seen []string
	for _, repo := range worktrees {
		if slices.Contains(seen, repo.CommonDir) {
			continue
		}
		seen = append(seen, repo.CommonDir)
		for _, dir := range stateFiles(repo, "session", s.ID) {
			entries, _ := os.ReadDir(dir) // Most sessions have no folder yet.
			for _, entry := range entries {
				if f := strings.Split(entry.Name(), "."); len(f) == 4 {
					list = append(list, pending{repo, dir, f[0], f[1], f[2], stage(f[3])})
				}
			}
		}
	}
	sort.Slice(list, func(i, j int) bool { return list[i].order < list[j].order })
	return list
}

// add leaves the present snapshot of a worktree waiting.
func (s Session) add(repo *git.Repo, key string, at stage) error {
	order := newOrder()
	return statedir.Write(repo, func() error {
		p := pending{repo, s.dir(repo), order, shortHash(repo.Root), key, at}
		if id := filepath.Join(p.dir, idName); !stamp.Exists(id) {
			if err := cachefile.Replace(id, []byte(s.Client+"\n"+s.ID)); err != nil {
				return err
			}
		}
		return pin(repo, p.path())
	})
}

func newOrder() string { return fmt.Sprintf("%019d-%d", time.Now().UnixNano(), os.Getpid()) }

// timeIn returns the time, in nanoseconds, at which an order starts. What cannot be read is long ago.
func timeIn(order string) int64 {
	digits, _, _ := strings.Cut(order, "-")
	nanoseconds, _ := strconv.ParseInt(digits, 10, 64)
	return nanoseconds
}

// idName is the file in a session's folder that holds its client and its id.
const idName = "session"

// sessionOf returns the session whose snapshot waits at place. If that is not known, nothing waits for the result.
func sessionOf(place string) Session {
	text, _ := os.ReadFile(filepath.Join(filepath.Dir(place), idName))
	client, id, _ := strings.Cut(string(text), "\n")
	return Session{ID: id, Client: client}
}

// finishEnded finishes the checks that were cut short, of every session, for a command that deals with holds.
func finishEnded(repo *git.Repo) (err error) {
	for _, place := range inState(repo, "calls/*/*."+string(ended)) {
		s := sessionOf(place)
		for _, p := range s.pending([]*git.Repo{repo}) {
			if p.path() == place {
				_, failed := s.settle(p)
				err = errors.Join(err, failed)
			}
		}
	}
	return err
}

// moveTo changes the stage. If another hook was quicker, the snapshot is that hook's to deal with.
func (p *pending) moveTo(next stage) {
	moved := *p
	if moved.stage = next; os.Rename(p.path(), moved.path()) == nil {
		*p = moved
	}
}

// remove ends the wait. A snapshot that cannot be removed is only checked again.
func (p pending) remove() { _ = os.Remove(p.path()) }

// pin leaves the present snapshot at path. Mostly that is a link to the latest.
func pin(repo *git.Repo, path string) error {
	// Another hook may replace the latest at any moment, and must not see this one before it is true.
	draft, latest := path+".new", latestFile(repo)
	from := latest
	if os.Link(latest, draft) == nil {
		if from = draft; stillHolds(draft, repo) == repo {
			return os.Rename(draft, path)
		}
	}
	last := loadSnapshot(from)
	now := scan(repo, last)
	err := now.copyErr
	if err == nil && (now != last || from != draft) {
		if err = now.save(draft); err == nil {
			makeLatest(repo, now, draft)
		}
	}
	if err == nil {
		err = os.Rename(draft, path)
	}
	if err != nil {
		_ = os.Remove(draft)
	}
	return err
}

// makeLatest makes a snapshot that is saved at path the latest. Without that, the next call is only slower.
func makeLatest(repo *git.Repo, s *snapshot, path string) {
	link, latest := path+".latest", latestFile(repo)
	_ = os.MkdirAll(filepath.Dir(latest), 0o777)
	if os.Link(path, link) != nil || os.Rename(link, latest) != nil {
		_, _ = os.Remove(link), s.save(latest)
	}
	clearOldState(repo)
}
