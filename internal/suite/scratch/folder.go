package scratch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gofrs/flock"

	"github.com/gatehouse/gatehouse/internal/proc"
)

const folderPrefix = "agb-scratch-"

// StateHome is neither a cache nor a temporary folder, which commands may write,
// nor inside the repository, where the user's own tools would find it. It is
// empty for a user without a home.
func StateHome() string {
	home, _ := os.UserHomeDir()
	usual := filepath.Join(home, ".local", "state")
	for _, dir := range []string{os.Getenv("XDG_STATE_HOME"), os.Getenv("LOCALAPPDATA"), usual} {
		if filepath.IsAbs(dir) {
			return filepath.Join(dir, "gatehouse")
		}
	}
	return ""
}

// claimFolder makes a folder that ends with this process, however that ends.
// Where the preferred parent cannot be written, as in a container or an agent's
// sandbox, it is a temporary folder.
func claimFolder(preferred string) (dir string, release func() error, err error) {
	for _, parent := range []string{preferred, os.TempDir()} {
		if dir, release, err = claimIn(parent); err == nil {
			return dir, release, nil
		}
	}
	return "", nil, fmt.Errorf("making a scratch folder: %w\nSet XDG_STATE_HOME to a folder that can be written", err)
}

// claimIn locks a file beside the folder before it makes the folder. So a folder
// whose lock is free has lost its owner.
func claimIn(parent string) (dir string, release func() error, err error) {
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return "", nil, err
	}
	if parent, err = filepath.EvalSymlinks(parent); err != nil {
		return "", nil, err
	}
	clearAbandoned(parent)
	dir = filepath.Join(parent, folderPrefix+strings.ToLower(rand.Text()[:10]))
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", nil, err
	}
	dismiss := proc.RemoveAfterDeath(dir, lock.Path())
	release = func() error {
		defer dismiss()
		return errors.Join(removeAll(dir), lock.Unlock(), os.RemoveAll(lock.Path()))
	}
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", nil, errors.Join(err, release())
	}
	return dir, release, nil
}

// clearAbandoned removes what is left after a power cut or the like. What it
// cannot remove is no reason to stop.
func clearAbandoned(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), folderPrefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		lock := flock.New(dir + ".lock")
		if free, _ := lock.TryLock(); free {
			_, _, _ = removeAll(dir), lock.Unlock(), os.Remove(lock.Path())
		}
	}
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second removal reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}
