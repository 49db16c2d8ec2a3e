package watch

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sort"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Restoration is what Restore did.
type Restoration struct {
	Restored []string `json:"restored"`
	Removed  []string `json:"removed"` // the files that the call had added
	// KeptIn is the folder that holds what stood in the files' places.
	KeptIn string `json:"keptIn,omitempty"`
}

// Restore puts the held files back as they stood before the call that changed
// them, uncommitted edits included. Nothing is lost: what it replaces is moved aside.
func Restore(repo *git.Repo) (Restoration, error) {
	r := restorer{repo, Restoration{Restored: []string{}, Removed: []string{}}}
	changes := Holds(repo)
	// Added files go first, since one may stand where a deleted file's folder was.
	sort.SliceStable(changes, func(i, j int) bool { return !changes[i].was.exists() && changes[j].was.exists() })
	var good []file
	for _, c := range changes {
		good = append(good, c.was)
	}
	data, err := contents(repo, good...)
	for _, f := range good {
		if _, have := data[f.path]; f.exists() && !have {
			continue
		}
		if failed := r.putBack(f, data[f.path]); failed != nil {
			err = errors.Join(err, fmt.Errorf("restore %s: %w", f.path, failed))
		} else if f.exists() {
			r.Restored = append(r.Restored, f.path)
		} else {
			r.Removed = append(r.Removed, f.path)
		}
	}
	Holds(repo)
	return r.Restoration, err
}

type restorer struct {
	repo *git.Repo
	Restoration
}

func (r *restorer) putBack(good file, data []byte) error {
	place := r.repo.Abs(good.path)
	if link, _ := os.Readlink(place); link != "" && link == good.link { // The link is the person's, and stays.
		if place = link; !filepath.IsAbs(link) {
			dir, _ := filepath.EvalSymlinks(filepath.Dir(r.repo.Abs(good.path)))
			place = filepath.Join(dir, link)
		}
	} else if !good.follow {
		place = cmp.Or(r.obstacle(good.path), place)
	}
	if err := r.moveAside(place); err != nil || !good.exists() {
		return err
	}
	if !good.follow {
		place = r.repo.Abs(good.path)
	}
	if err := os.MkdirAll(filepath.Dir(place), 0o777); err != nil {
		return err
	}
	if good.mode&fs.ModeSymlink != 0 {
		return os.Symlink(string(data), place)
	}
	return errors.Join(os.WriteFile(place, data, good.mode.Perm()), os.Chmod(place, good.mode.Perm()))
}

// obstacle returns the link or file that has taken the place of a folder above path, or "".
func (r *restorer) obstacle(path string) string {
	for at, c := range path {
		if c != '/' {
			continue
		}
		if info, err := os.Lstat(r.repo.Abs(path[:at])); err == nil && !info.IsDir() {
			return r.repo.Abs(path[:at])
		}
	}
	return ""
}

func (r *restorer) moveAside(place string) error {
	info, err := os.Lstat(place)
	if err != nil {
		return nil // Nothing is there.
	}
	if r.KeptIn == "" {
		if r.KeptIn, err = newKeepingPlace(r.repo); err != nil {
			return err
		}
	}
	rel, _ := filepath.Rel(r.repo.Root, place)
	target := filepath.Join(r.KeptIn, filepath.Clean(string(filepath.Separator)+rel))
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil || os.Rename(place, target) == nil {
		return err
	}
	switch { // It is on another file system.
	case info.IsDir():
		err = os.CopyFS(target, os.DirFS(place))
	case info.Mode().IsRegular():
		var data []byte
		if data, err = os.ReadFile(place); err == nil {
			err = os.WriteFile(target, data, info.Mode().Perm())
		}
	}
	if err != nil {
		return err
	}
	return os.RemoveAll(place)
}

// newKeepingPlace makes a folder in the git directory or, where the agent's sandbox
// keeps that read-only, as Codex's does, among the temporary files.
func newKeepingPlace(repo *git.Repo) (string, error) {
	parent, name := filepath.Join(repo.StateDir(), "replaced"), time.Now().UTC().Format("20060102T150405-")
	_ = os.MkdirAll(parent, 0o777)
	if dir, err := os.MkdirTemp(parent, name); err == nil {
		return dir, nil
	}
	return os.MkdirTemp("", "gatehouse-replaced-"+name)
}
