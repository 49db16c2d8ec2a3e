package watch

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/rules"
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
// If it is cut short, the files stay held, and it can be run again.
func Restore(repo *git.Repo) (Restoration, error) {
	r := restorer{keeper{repo: repo}, finishEnded(repo)}
	var added, others []Change
	damaged := false
	for _, c := range Holds(repo) {
		switch {
		case c.Damaged:
			damaged = true
		case c.was.exists():
			others = append(others, c)
		default:
			added = append(added, c)
		}
	}
	// Added files go first, since one may stand where a deleted file's folder was.
	removed, restored := r.restore(added), r.restore(others)
	record(repo, activity.Restored, Session{}, slices.Concat(restored, removed))
	client, _ := activity.Caller()
	if client != "" {
		r.tell(slices.Concat(restored, removed))
	}
	if damaged {
		r.err = errors.Join(r.err, dropDamagedHolds(repo))
	}
	// A hold keeps a session's rules here past its turn. If the session goes on, its next call brings them again.
	if len(Holds(repo)) == 0 && client == "" && len(added)+len(others) > 0 {
		r.err = errors.Join(r.err, rules.NoteOrigins(repo))
	}
	return Restoration{pathsOf(restored), pathsOf(removed), r.dir}, r.err
}

func pathsOf(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, c := range changes {
		paths[i] = c.Path
	}
	return paths
}

// dropDamagedHolds ends the holds that cannot be read, but only if no watched file differs from the last commit.
func dropDamagedHolds(repo *git.Repo) error {
	uncommitted, err := repo.Status()
	if err != nil {
		return err
	}
	now := current(repo, loadSnapshot(latestFile(repo)))
	c := newComparison(repo, now, now, sinceHold, "")
	defer c.commits.Close()
	for _, status := range uncommitted {
		path := status.Path
		_, isWatched := now.find(path)
		isDeleted := strings.Contains(status.Letters, "D")
		if isWatched || isDeleted && !c.protection(Change{Path: path}).IsEmpty() {
			return fmt.Errorf("the record of what a call changed is damaged, and %s differs from the last commit; "+
				"look at `git status`, then restore the files with git, or name the record to `agb approve`", path)
		}
	}
	for _, h := range loadHolds(repo) {
		if h.good == nil {
			h.remove(repo)
		}
	}
	return nil
}

type restorer struct {
	keeper
	err error
}

// restore returns the changes that it has undone.
func (r *restorer) restore(changes []Change) (done []Change) {
	for len(changes) > 0 {
		files := oneBatch(changes, oldSide)
		batch := changes[:len(files)]
		changes = changes[len(files):]
		data, err := contents(r.repo, files...)
		r.err = errors.Join(r.err, err)
		for _, c := range batch {
			var err error
			switch content, have := data[c.Path]; {
			case c.was.hasLargeCopy():
				err = r.putBackLarge(c.was)
			case have || !c.was.exists():
				err = r.putBack(c.was, bytes.NewReader(content))
			default:
				continue
			}
			if err != nil {
				r.err = errors.Join(r.err, fmt.Errorf("restore %s: %w", c.Path, err))
			} else {
				done = append(done, c)
			}
		}
	}
	return done
}

func (r *restorer) putBackLarge(good file) error {
	kept := openLargeCopy(r.repo, good)
	if kept == nil {
		return errNoCopy(good)
	}
	defer kept.Close()
	return r.putBack(good, kept)
}

func (r *restorer) putBack(good file, content io.Reader) error {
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
		target, _ := io.ReadAll(content) // It is in memory.
		return os.Symlink(string(target), place)
	}
	return writeNew(place, content, good)
}

// writeNew syncs a file that git does not have, since its copy may go once the hold has ended.
func writeNew(place string, content io.Reader, good file) error {
	f, err := os.OpenFile(place, os.O_WRONLY|os.O_CREATE|os.O_EXCL, good.mode.Perm())
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil && good.keptIn != inGit {
		err = f.Sync()
	}
	return errors.Join(err, f.Close(), os.Chmod(place, good.mode.Perm()))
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
