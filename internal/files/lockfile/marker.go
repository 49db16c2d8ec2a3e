package lockfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"
)

const ourName = "gatehouse"

// Writers hold a lock for milliseconds. These are the ages at which a marker
// counts as abandoned although its owner cannot be shown to be dead.
const (
	unnamedAge   = time.Second      // The owner was killed before it wrote its name.
	otherHostAge = time.Minute      // Its process id means nothing here.
	reusedPIDAge = 10 * time.Minute // Its process id has gone to another program.
)

// owner is what ADLC's writers put in a marker.
type owner struct {
	Version       int             `json:"version"`
	Token         string          `json:"token,omitempty"`
	PID           int             `json:"pid"`
	Hostname      string          `json:"hostname"`
	StartedAt     string          `json:"startedAt"`
	Command       string          `json:"command,omitempty"`
	TransactionID json.RawMessage `json:"transactionId,omitempty"`
}

func self() owner {
	host, _ := os.Hostname() // Without a name, only the age of a marker counts.
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	return owner{Version: 1, PID: os.Getpid(), Hostname: host, StartedAt: now}
}

// A marker is ADLC's kind of lock: it is held while it exists. It is either
// the owner's file itself or a directory around it.
type marker struct{ path, ownerFile string }

// take creates the marker. The caller holds the OS lock, so no other process
// can be clearing the marker at the same time.
func (m marker) take(who owner) error {
	for start := time.Now(); ; pause(start) {
		err := m.create(who)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		holder, abandoned := m.inspect(time.Since(start))
		if abandoned {
			if err := m.remove(); err != nil {
				return fmt.Errorf("cannot clear a dead owner's lock: %w", err)
			}
		} else if time.Since(start) > min(markerPatience, patience()) {
			return fmt.Errorf("%s is held by process %d on %q; if that process has ended, delete the lock",
				m.path, holder.PID, holder.Hostname)
		}
	}
}

func (m marker) create(who owner) error {
	text, err := json.Marshal(who)
	if err != nil {
		return err
	}
	if m.ownerFile != m.path {
		if err := os.Mkdir(m.path, 0o777); err != nil {
			return err
		}
	}
	file, err := os.OpenFile(m.ownerFile, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append(text, '\n'))
	if err = errors.Join(err, file.Close()); err != nil {
		_ = m.remove()
	}
	return err
}

func (m marker) remove() error { return os.RemoveAll(m.path) }

// inspect reads who holds the marker, and whether they have abandoned it.
func (m marker) inspect(waited time.Duration) (holder owner, abandoned bool) {
	before, err := os.Lstat(m.path)
	if err != nil {
		return holder, false
	}
	age := time.Since(before.ModTime())
	if age < 0 {
		age = waited
	}
	text, _ := os.ReadFile(m.ownerFile) // An unreadable owner is an unnamed one.
	switch {
	case json.Unmarshal(text, &holder) != nil || holder.PID <= 0:
		abandoned = age > unnamedAge
	case holder.Command == ourName || strings.HasPrefix(holder.Token, ourName+"-"):
		abandoned = true // Were it alive, it would hold the OS lock.
	case holder.Hostname != self().Hostname:
		started, err := time.Parse(time.RFC3339, holder.StartedAt)
		abandoned = age > otherHostAge || err == nil && time.Since(started) > reusedPIDAge
	default:
		abandoned = age > reusedPIDAge || !running(holder.PID)
	}
	// The owner may have finished meanwhile, and another taken its place.
	after, err := os.Lstat(m.path)
	return holder, abandoned && err == nil && os.SameFile(before, after) && before.ModTime().Equal(after.ModTime())
}

func running(pid int) bool {
	process, err := os.FindProcess(pid)
	if err != nil {
		return errors.Is(err, fs.ErrPermission)
	}
	defer func() { _ = process.Release() }()
	return !errors.Is(process.Signal(syscall.Signal(0)), os.ErrProcessDone)
}
