// Package watch notices what a tool call did to frozen files and the trust root,
// whatever program did it.
//
// Begin takes a snapshot before the call, and End compares with it afterwards. A
// change that nothing excuses is held until the file is restored or a person
// approves it. Its state is under the git directory.
package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// A Session is an agent's session, whose calls are watched.
type Session struct {
	ID string
	// Saw, if it is set, is given all that a check found changed in a worktree, passed or not.
	// A check that was cut short is done again, so it may be given a difference twice.
	Saw func(repo *git.Repo, differences []Difference)
}

// A Difference is a change to a watched file, and the verdict on it. Its content
// can be read only until Session.Saw returns.
type Difference struct {
	decide.Change
	Verdict decide.Verdict
}

// A Call names one tool call, the same way before and after it.
type Call struct {
	Session Session
	Key     string
	// Shared says that other calls may have the same key, as where a client gives
	// no ids. They end in reverse order, so the last to end is compared with how
	// things stood before the first.
	Shared bool
}

// dir holds a snapshot for each worktree of each call that has begun.
func (c Call) dir(repo *git.Repo) string { return StateFile(repo, "call", c.Key) }

// Begin notes how the worktrees stand before the call.
func (c Call) Begin(worktrees ...*git.Repo) error {
	for _, repo := range worktrees {
		name := textfile.Hash([]byte(repo.Root))[:16] + "@"
		if c.Shared {
			name += strconv.FormatInt(time.Now().UnixNano(), 10)
		}
		if err := WriteState(repo, func() error { return pin(repo, filepath.Join(c.dir(repo), name)) }); err != nil {
			return err
		}
	}
	return nil
}

// End returns the changes that the call made, which are now held. It looks for
// the call in the repositories of the given worktrees, and finds nothing if Begin
// was not called. An error is about keeping or recording the changes.
func (c Call) End(worktrees ...*git.Repo) (changes []Change, err error) {
	ended := map[string]bool{}
	for _, repo := range worktrees {
		dir := c.dir(repo)
		info, statErr := os.Stat(dir)
		if statErr != nil {
			continue
		}
		begun, _ := os.ReadDir(dir)
		for _, entry := range slices.Backward(begun) {
			worktree, _, isWhole := strings.Cut(entry.Name(), "@")
			if !isWhole || ended[worktree] {
				continue
			}
			// A second copy of the hook may have taken it.
			if before := loadSnapshot(
				filepath.Join(dir, entry.Name()),
			); before != nil &&
				os.Remove(filepath.Join(dir, entry.Name())) == nil {
				before.confirmed = info.ModTime()
				found, _, failed := c.Session.check(before, duringCall)
				changes, err, ended[worktree] = append(changes, found...), errors.Join(err, failed), true
			}
		}
		_ = os.Remove(dir) // It stays if it is not empty.
	}
	return changes, err
}

// KeepWatching makes Between work for a session that has left a command running.
func KeepWatching(repo *git.Repo, session string) error {
	if path := sessionFile(repo, session); touch(path) != nil {
		return current(repo, loadSnapshot(latestFile(repo))).save(path)
	}
	return nil
}

// Between returns what has changed, and is newly held, since it or KeepWatching was
// last called for a session. It finds nothing in a session that is not kept watched.
func (s Session) Between(repo *git.Repo) ([]Change, error) {
	path := sessionFile(repo, s.ID)
	before := loadSnapshot(path)
	if before == nil {
		return nil, nil
	}
	changes, after, err := s.check(before, betweenCalls)
	if after != before {
		err = errors.Join(err, after.save(path))
	}
	return changes, err
}

func sessionFile(repo *git.Repo, session string) string {
	return StateFile(repo, "background", repo.Root, session)
}

// Files lists the frozen and trust-root files that exist in the worktree.
func Files(repo *git.Repo) []string {
	var paths []string
	for _, f := range current(repo, loadSnapshot(latestFile(repo))).files {
		if f.exists() {
			paths = append(paths, f.path)
		}
	}
	return paths
}

// LastSeen returns a watched file's content at the latest snapshot or, if it is
// held, from before that. It returns nil if there is none.
func LastSeen(repo *git.Repo, place string) []byte {
	last, paths := loadSnapshot(latestFile(repo)), relative(repo, place)
	if last == nil || len(paths) == 0 {
		return nil
	}
	if h := loadHolding(repo, held); h.has(paths[0]) {
		last = h.good
	}
	f, _ := last.find(paths[0])
	data, _ := contents(repo, f)
	return data[f.path]
}

// pin leaves the present snapshot at path. Mostly that is a link to the latest.
func pin(repo *git.Repo, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	from := latestFile(repo)
	if os.Link(from, path) == nil {
		from = path // Another hook may replace the latest at any moment.
	}
	last := loadSnapshot(from)
	if now := current(repo, last); now != last || from != path {
		return now.save(path)
	}
	return nil
}
