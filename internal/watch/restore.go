package watch

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// A Restoration is what Restore did.
type Restoration struct {
	Restored []string `json:"restored"`
	// KeptIn is the folder that holds what stood in the files' places.
	KeptIn string `json:"keptIn,omitempty"`
}

// Restore puts the held files back as they stood before the call that changed
// them, uncommitted edits included. Nothing is lost: what it replaces is moved aside.
func Restore(repo *git.Repo) (Restoration, error) {
	result := Restoration{Restored: []string{}}
	changes, err := Holds(repo)
	if err != nil {
		return result, err
	}
	aside := filepath.Join(repo.StateDir(), "replaced", time.Now().UTC().Format("20060102T150405.000"))
	// Added files go first, since one may stand where a deleted file's folder was.
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.What(), b.What()) })
	var good []file
	for _, c := range changes {
		good = append(good, c.was)
	}
	data, err := contents(repo, good...)
	for _, c := range changes {
		if _, have := data[c.Path]; c.was.exists() && !have {
			continue
		}
		if failed := putBack(repo, c.was, data[c.Path], aside); failed != nil {
			err = errors.Join(err, fmt.Errorf("restore %s: %w", c.Path, failed))
			continue
		}
		result.Restored = append(result.Restored, c.Path)
	}
	if _, statErr := os.Stat(aside); statErr == nil {
		result.KeptIn = aside
	}
	if slices.ContainsFunc(result.Restored, override.IsFile) { // The damaged ledger may have taken no entry.
		err = errors.Join(err, record(repo, changes))
	}
	_, releaseErr := Holds(repo)
	return result, errors.Join(err, releaseErr)
}

func putBack(repo *git.Repo, good file, data []byte, aside string) error {
	if err := clearWay(repo, good.path, aside); err != nil || !good.exists() {
		return err
	}
	place := repo.Abs(good.path)
	if err := os.MkdirAll(filepath.Dir(place), 0o777); err != nil {
		return err
	}
	if good.mode&fs.ModeSymlink != 0 {
		return os.Symlink(string(data), place)
	}
	return errors.Join(os.WriteFile(place, data, good.mode.Perm()), os.Chmod(place, good.mode.Perm()))
}

// clearWay moves aside what is at path, or the link or file that has taken the
// place of a folder above it.
func clearWay(repo *git.Repo, path, aside string) error {
	segments := strings.Split(path, "/")
	for i := range segments {
		part := strings.Join(segments[:i+1], "/")
		info, err := os.Lstat(repo.Abs(part))
		if err != nil {
			return nil //nolint:nilerr // Nothing is in the way.
		}
		linksAreUsual := segments[0] == ".." || strings.HasPrefix(part, ".") // as in ~/.claude
		if part == path || !info.IsDir() && !linksAreUsual {
			target := filepath.Join(aside, strings.ReplaceAll(part, "../", ""))
			return errors.Join(os.MkdirAll(filepath.Dir(target), 0o700), os.Rename(repo.Abs(part), target))
		}
	}
	return nil
}
