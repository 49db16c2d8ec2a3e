// Package runstate keeps what a run must not lose, under the git directory: the
// lock that admits one run, a checkpoint for each ticket in progress, and the
// journal and logs that `agb status` reads.
package runstate

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// version is that of every file here. Later releases must read version 1.
const version = 1

// A State is a repository's run state, held by this process alone.
type State struct {
	Dir string

	repo *git.Repo
	lock *flock.Flock
}

func dirOf(repo *git.Repo) string { return filepath.Join(repo.SharedStateDir(), "run") }

func lockOf(repo *git.Repo) *flock.Flock { return flock.New(filepath.Join(dirOf(repo), "lock")) }

// Acquire takes the state, or says that another run has it. The system frees
// the lock when its holder dies, so there is never one to clear by hand.
func Acquire(repo *git.Repo) (*State, error) {
	s := &State{Dir: dirOf(repo), repo: repo, lock: lockOf(repo)}
	if err := os.MkdirAll(s.Dir, 0o700); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 500*time.Millisecond) // `agb status` holds it for an instant
	defer cancel()
	_, err := s.lock.TryLockContext(ctx, 20*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another run is already in progress in %s\n"+
			"Follow it with `agb status --watch`, or stop it first", repo.Root)
	}
	return s, err
}

// Release lets another run start.
func (s *State) Release() { _ = s.lock.Unlock() }

func isHeld(repo *git.Repo) bool {
	lock := lockOf(repo)
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// A file wraps what is stored with the version of its format.
type file[T any] struct {
	Version int `json:"version"`
	Value   T   `json:"value"`
}

func save[T any](path string, value T) error {
	data, err := json.Marshal(file[T]{version, value})
	if err != nil {
		return err
	}
	return textfile.Write(path, data, 0o600)
}

// load returns the zero value if nothing is stored.
func load[T any](path string) (T, error) {
	var stored file[T]
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return stored.Value, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &stored)
	}
	if stored.Version > version {
		return stored.Value, errNewer(path)
	}
	if err != nil {
		return stored.Value, fmt.Errorf("%s: %w\nDelete the file to go on without it", path, err)
	}
	return stored.Value, nil
}

func errNewer(path string) error {
	return fmt.Errorf("%s was written by a later release of agb: upgrade", path)
}
