package merge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

var (
	errMoved = errors.New("the branch moved")
	errBusy  = errors.New("git is in use")
)

// How long to wait for the user's own git command, at the start and at a merge.
const (
	startPatience = 2 * time.Second
	mergePatience = 10 * time.Minute
)

// A move records that a checked-out branch is about to advance, so that the next
// run can finish the job after a crash.
type move struct {
	Version  int    `json:"version"`
	Ref      string `json:"ref"`
	From     string `json:"from"`
	To       string `json:"to"`
	Checkout string `json:"checkout,omitempty"`
}

// advance moves the branch from one commit to another, and its checkout with
// it. It returns errMoved if the branch is no longer at from, and a *Held if
// the user's uncommitted work is in the way.
func (b *Base) advance(ctx context.Context, from, to string) error {
	return b.whenIdle(ctx, mergePatience, func() error {
		c, err := b.findCheckout()
		if err != nil {
			return err
		}
		m := move{Version: 1, Ref: b.ref(), From: from, To: to}
		if c == nil {
			return b.swap(m)
		}
		// With the index locked, no commit can fall between the branch's move
		// and the checkout's, where it would undo the merged work.
		if err := c.lock(); err != nil {
			return err
		}
		defer c.unlock()
		if tip, err := b.Tip(); err != nil || tip != from {
			return cmp.Or(err, errMoved)
		}
		carry, err := c.prepare(from, to)
		if err != nil {
			return err
		}
		m.Checkout = c.repo.Root
		if err := b.swap(m); err != nil {
			return err
		}
		if cause := carry(); cause != nil { // the user saved a file at this very moment
			if _, err := b.git.Output("update-ref", "-m", "agb: merge undone", m.Ref, from, to); err != nil {
				return fmt.Errorf("%s has moved, but its checkout has not: %w", b.Branch, errors.Join(cause, err))
			}
			return cmp.Or(os.Remove(b.note), c.held(cause))
		}
		return os.Remove(b.note)
	})
}

// swap moves the branch only if it is still where we saw it. It leaves the note of
// the move on disk if a checkout has to follow.
func (b *Base) swap(m move) error {
	note, err := json.Marshal(m)
	if err != nil {
		return err
	}
	if err := textfile.Write(b.note, note, 0o600); err != nil {
		return err
	}
	_, err = b.git.Output("update-ref", "-m", "agb: merge", m.Ref, m.To, m.From)
	if err != nil {
		switch tip, _ := b.Tip(); tip {
		case m.From:
		case m.To:
			err = nil
		default:
			err = errMoved
		}
	}
	if err != nil || m.Checkout == "" {
		return errors.Join(err, os.Remove(b.note))
	}
	return nil
}

// checkIdle fails while the user is in the middle of a git command on the branch.
func (b *Base) checkIdle() error {
	return b.whenIdle(context.Background(), startPatience, func() error {
		c, err := b.findCheckout()
		if err != nil || c == nil {
			return err
		}
		defer c.unlock()
		return c.lock()
	})
}

func (b *Base) whenIdle(ctx context.Context, patience time.Duration, try func() error) error {
	for start, told := time.Now(), false; ; {
		err := try()
		if !errors.Is(err, errBusy) || time.Since(start) > patience {
			return err
		}
		if !told && time.Since(start) > startPatience {
			b.notice("waiting to merge: " + err.Error())
			told = true
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(100 * time.Millisecond):
		}
	}
}

// finishMove brings a checkout up to a branch that moved just before a crash.
func (b *Base) finishMove() error {
	data, err := os.ReadFile(b.note)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	var m move
	if err := cmp.Or(err, json.Unmarshal(data, &m)); err != nil {
		return fmt.Errorf("%s: %w", b.note, err)
	}
	clearRefLock(b.repo, m)
	if there, err := git.Find(m.Checkout); m.Checkout != "" && err == nil {
		catchUp := func() error { return newCheckout(there).catchUp(m) }
		if err := b.whenIdle(context.Background(), startPatience, catchUp); err != nil {
			return fmt.Errorf("bringing %s up to the last merge: %w\nPut that right, and run again", m.Checkout, err)
		}
	}
	return os.Remove(b.note)
}

// clearRefLock waits for the git command of a killed run to end, and removes
// its locks if it was killed as well. The lock is ours if it names our commit.
func clearRefLock(repo *git.Repo, m move) {
	lock := filepath.Join(repo.CommonDir, m.Ref+".lock")
	for start := time.Now(); time.Since(start) < startPatience; time.Sleep(20 * time.Millisecond) {
		if held, _ := os.ReadFile(lock); strings.TrimSpace(string(held)) != m.To {
			return
		}
	}
	_ = os.Remove(lock) // git names any lock that remains
	_ = os.Remove(filepath.Join(repo.GitDir, "HEAD.lock"))
}
