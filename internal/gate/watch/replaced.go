package watch

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/git"
)

// replacedDir is shared, so that it outlasts a worktree.
func replacedDir(repo *git.Repo) string { return filepath.Join(repo.SharedStateDir(), "replaced") }

// Keep copies held files, before an agent puts them back by other means than Restore.
func Keep(repo *git.Repo, changes []Change) error {
	k := keeper{repo: repo}
	for _, change := range changes {
		if !change.now.exists() || change.Damaged {
			continue
		}
		target, err := k.placeFor(repo.Abs(change.Path))
		if err == nil {
			err = copyAll(repo.Abs(change.Path), target)
		}
		if err != nil {
			return err
		}
	}
	k.tell(changes)
	return nil
}

// A keeper keeps what held files have when they are put back, since that may be a person's edit.
type keeper struct {
	repo *git.Repo
	dir  string // made when it is first needed
}

// tell has the end of the turn tell the person where the content is.
func (k *keeper) tell(changes []Change) {
	const maxTold = 20
	told := 0
	for _, change := range changes {
		if change.now.exists() && k.dir != "" && told < maxTold {
			session.Open(k.repo, change.Session).Note(session.Replaced, change.Path, k.dir)
			told++
		}
	}
}

func (k *keeper) moveAside(place string) error {
	if !stamp.Exists(place) {
		return nil
	}
	target, err := k.placeFor(place)
	if err != nil || os.Rename(place, target) == nil {
		return err
	}
	if err := copyAll(place, target); err != nil { // It is on another file system.
		return err
	}
	return os.RemoveAll(place)
}

// placeFor returns a free place for a file. One from outside the worktree goes under its whole path.
func (k *keeper) placeFor(place string) (target string, err error) {
	if k.dir == "" {
		if k.dir, err = k.makeDir(); err != nil {
			return "", err
		}
	}
	rel, inside := k.repo.Rel(place)
	if !inside {
		rel = filepath.Join("outside", strings.Replace(place, ":", "", 1))
	}
	// A file that was kept earlier may have the name of a folder on the way.
	target = k.dir
	for name := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(rel)), "/") {
		for target = filepath.Join(target, name); stamp.Exists(target) && !stamp.Of(target).Mode.IsDir(); {
			target += "+"
		}
	}
	if err := os.MkdirAll(target, 0o700); err != nil {
		return "", err
	}
	for target = filepath.Join(target, filepath.Base(rel)); stamp.Exists(target); {
		target += "+"
	}
	return target, nil
}

// makeDir makes a folder in the git directory or, where the agent's sandbox
// keeps that read-only, as Codex's does, among the temporary files.
func (k *keeper) makeDir() (string, error) {
	parent, name := replacedDir(k.repo), time.Now().UTC().Format("20060102T150405-")
	_ = os.MkdirAll(parent, 0o777)
	if dir, err := os.MkdirTemp(parent, name); err == nil {
		return dir, nil
	}
	return os.MkdirTemp("", "gatehouse-replaced-"+name)
}

// copyAll copies a file, a link or a folder to the disk. A special file has no content to keep.
func copyAll(from, to string) error {
	switch mode := stamp.Of(from).Mode; {
	case mode.IsDir():
		entries, err := os.ReadDir(from)
		err = errors.Join(err, os.Mkdir(to, 0o700))
		for _, entry := range entries {
			err = errors.Join(err, copyAll(filepath.Join(from, entry.Name()), filepath.Join(to, entry.Name())))
		}
		return err
	case mode&os.ModeSymlink != 0:
		target, err := os.Readlink(from)
		return errors.Join(err, os.Symlink(target, to))
	case mode.IsRegular():
		return errors.Join(copyFile(from, to), os.Chmod(to, mode.Perm()))
	}
	return nil
}
