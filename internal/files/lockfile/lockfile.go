// Package lockfile keeps writers of the files under .adlc apart, whether they
// are Gatehouse's or ADLC's.
//
// A lock has two parts. An OS lock, which dies with its process, orders our
// own writers. Its holder then creates the marker that ADLC's writers respect,
// waiting for a live owner and clearing what a dead one left. Both parts have
// names that end in ".lock", and both are removed on release.
//
// Locks are not reentrant.
package lockfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gofrs/flock"
)

// How long to wait for a live holder. Both stay under the time that agent
// clients give a hook, because a hook that times out lets the call through.
var (
	queuePatience  = 30 * time.Second
	markerPatience = 5 * time.Second
)

// hurried is set in a hook, and stalled once it has waited in vain.
var hurried, stalled atomic.Bool

// Hurry shortens the waits of this process, and lets it wait in vain only once. A hook calls it:
// it may take several locks, and a holder that has stalled must not keep it from answering.
func Hurry() { hurried.Store(true) }

func patience() time.Duration {
	switch {
	case !hurried.Load():
		return queuePatience
	case stalled.Load():
		return 100 * time.Millisecond
	}
	return 8 * time.Second
}

// Private takes a lock that only Gatehouse knows, by creating the file at path. The folder must exist.
func Private(path string) (release func(), err error) { return queue(path, patience()) }

// Briefly is Private for a caller that can do without the lock.
func Briefly(path string) (release func()) {
	release, err := queue(path, min(time.Second, patience()))
	if err != nil {
		return func() {}
	}
	return release
}

// File locks the file at path by creating path+".lock". The folder must exist.
func File(path string) (release func(), err error) {
	who := self()
	who.Token = fmt.Sprintf("%s-%d-%d", ourName, who.PID, time.Now().UnixNano())
	return acquire(marker{path: path + ".lock", ownerFile: path + ".lock"}, who)
}

// Dir takes a lock that is itself a directory holding owner.json, such as
// .adlc/tickets.lock. The folder above it must exist.
func Dir(lockPath string) (release func(), err error) {
	who := self()
	who.Command = ourName
	who.TransactionID = []byte("null")
	return acquire(marker{path: lockPath, ownerFile: filepath.Join(lockPath, "owner.json")}, who)
}

func acquire(m marker, who owner) (release func(), err error) {
	leave, err := queue(strings.TrimSuffix(m.path, ".lock")+".os.lock", patience())
	if err != nil {
		return nil, err
	}
	if err := m.take(who); err != nil {
		stalled.Store(true)
		leave()
		return nil, err
	}
	return func() {
		_ = m.remove() // If it stays, the next writer clears it as a dead owner's.
		leave()
	}, nil
}

// queue waits for the OS lock on path.
func queue(path string, limit time.Duration) (leave func(), err error) {
	lock := flock.New(path, flock.SetPermissions(0o666))
	for start := time.Now(); time.Since(start) < limit; pause(start) {
		held, err := lock.TryLock()
		// Windows denies access to a file while it is being removed.
		beingRemoved := runtime.GOOS == "windows" && errors.Is(err, fs.ErrPermission) && time.Since(start) <= time.Second
		if err != nil && !beingRemoved {
			return nil, fmt.Errorf("cannot lock: %w", err)
		}
		if !held {
			continue
		}
		if stillNamed(lock) {
			return func() { unlockAndRemove(lock) }, nil
		}
		_ = lock.Unlock()
	}
	if limit == patience() {
		stalled.Store(true)
	}
	return nil, fmt.Errorf("%s is still held by another Gatehouse process after %s", path, limit)
}

// stillNamed reports whether the locked file is the one at its path. The
// holder before us may have removed it between our opening and locking it.
func stillNamed(lock *flock.Flock) bool {
	locked, err := lock.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(lock.Path())
	return err == nil && os.SameFile(locked, named)
}

// unlockAndRemove never removes a file that the next holder has locked: Unix
// removes it while we still hold it, and Windows cannot remove an open file.
func unlockAndRemove(lock *flock.Flock) {
	if runtime.GOOS == "windows" {
		_ = lock.Unlock()
		_ = os.Remove(lock.Path())
		return
	}
	_ = os.Remove(lock.Path())
	_ = lock.Unlock()
}

// pause sleeps longer the longer the wait has been, so that a crowd of waiters
// leaves the processor to the holder.
func pause(waitingSince time.Time) {
	time.Sleep(min(500*time.Microsecond+time.Since(waitingSince)/8, 25*time.Millisecond))
}
