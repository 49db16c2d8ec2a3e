// Package watch notices what a tool call did to frozen files and the trust root,
// whatever program did it.
//
// Begin takes a snapshot before the call, and End compares with it afterwards. A
// change that nothing excuses is held until the file is restored or a person
// approves it. All state is under the git directory.
package watch

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// MaxWorktrees is how many worktrees one call can be watched in.
const MaxWorktrees = 2

// Begin notes how the worktrees stand before a call. The key names the call.
func Begin(key string, worktrees ...*git.Repo) error {
	for slot, repo := range worktrees {
		if err := pin(repo, callFile(repo, key, slot)); err != nil {
			return err
		}
	}
	return nil
}

// End returns the changes that the call made, which are now held. It looks for
// the call in the repositories of the given worktrees, and finds nothing if
// Begin was not called.
func End(key string, worktrees ...*git.Repo) ([]Change, error) {
	var changes []Change
	var failures []error
	for _, repo := range worktrees {
		for slot := range MaxWorktrees {
			path := callFile(repo, key, slot)
			before := loadSnapshot(path)
			if before == nil {
				continue
			}
			found, err := check(before, duringCall)
			changes, failures = append(changes, found...), append(failures, err)
			_ = os.Remove(path) // What is left behind is swept later.
		}
	}
	return changes, errors.Join(failures...)
}

// KeepWatching makes Between work for a session that has left a command running.
func KeepWatching(repo *git.Repo, session string) error {
	return pin(repo, sessionFile(repo, session))
}

// Between returns what has changed, and is now held, since it or KeepWatching was
// last called for a session. It finds nothing in a session that is not kept watched.
func Between(repo *git.Repo, session string) ([]Change, error) {
	before := loadSnapshot(sessionFile(repo, session))
	if before == nil {
		return nil, nil
	}
	changes, err := check(before, betweenCalls)
	return changes, errors.Join(err, KeepWatching(repo, session))
}

// Files lists the frozen and trust-root files that exist in the worktree.
func Files(repo *git.Repo) ([]string, error) {
	now, err := current(repo, loadSnapshot(latestFile(repo)))
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, f := range now.files {
		if f.exists() {
			paths = append(paths, f.path)
		}
	}
	return paths, nil
}

// LastSeen returns a watched file's content at the latest snapshot, or nil.
func LastSeen(repo *git.Repo, place string) []byte {
	last, paths := loadSnapshot(latestFile(repo)), relative(repo, place)
	if last == nil || len(paths) == 0 {
		return nil
	}
	f, _ := last.find(paths[0])
	data, _ := contents(repo, f)
	return data[f.path]
}

// pin leaves the present snapshot at path. Mostly that is a link to the latest.
func pin(repo *git.Repo, path string) error {
	_ = os.Remove(path)
	linked := os.Link(latestFile(repo), path) == nil
	from := latestFile(repo)
	if linked {
		from = path // Another hook may replace the latest at any moment.
	}
	last := loadSnapshot(from)
	now, err := current(repo, last)
	switch {
	case err != nil:
		return err
	case linked && now == last:
		return touch(path) // The sweep goes by age.
	}
	return now.save(path)
}

func stateDir(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "watch") }

func latestFile(repo *git.Repo) string { return filepath.Join(stateDir(repo), "latest") }

// callsDir is shared by all worktrees, since a call can end in another one.
func callsDir(repo *git.Repo) string { return filepath.Join(repo.SharedStateDir(), "calls") }

// StateFile returns the place for one call's or session's state, named by any
// texts. It is removed some days after its last change; its folder may not exist.
func StateFile(repo *git.Repo, name ...string) string {
	return filepath.Join(callsDir(repo), digest([]byte(strings.Join(name, "\x00")))[:32])
}

func callFile(repo *git.Repo, key string, slot int) string {
	return StateFile(repo, "call", key, strconv.Itoa(slot))
}

func sessionFile(repo *git.Repo, session string) string {
	return StateFile(repo, "background", repo.Root, session)
}

func digest(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}
