// Package activity keeps the private log: what agents tried, and all else that is
// worth knowing but is no override. It lies under the git directory, so it is never
// committed, and only its owner can read it, since a command may hold a secret.
package activity

import (
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Kind says what happened.
type Kind string

// The kinds of event.
const (
	Refused   Kind = "refused"   // a tool call, a commit or a push
	Asked     Kind = "asked"     // the person was asked about a change
	Allowed   Kind = "allowed"   // the person said yes
	Declined  Kind = "declined"  // the person said no
	Caught    Kind = "caught"    // a call changed a protected file
	Restored  Kind = "restored"  // agb restore put files back
	Verified  Kind = "verified"  // agb verify gave a verdict
	Used      Kind = "used"      // the active ticket changed
	Completed Kind = "completed" // a ticket
	RunBegan  Kind = "run-start"
	RunMerged Kind = "run-merged"
	RunFailed Kind = "run-failed"
)

// An Event is one line of the log. Only its Kind is required.
type Event struct {
	Time    time.Time // Record sets it, and the branch
	Kind    Kind
	By      string // who made an entry of the ledger; the log itself is one person's, and does not keep it
	Client  string
	Session string // or the id of a run
	Branch  string
	Ticket  string
	Paths   []string
	Text    string // what happened and why, for people
	Command string
}

// maxFile is the size at which the log's file takes the place of the older one.
// So the log holds its last 32 MiB at least, and twice that at most.
const maxFile = 32 << 20

// files returns the older file and the one that is being written. All worktrees share them.
func files(repo *git.Repo) (older, newer string) {
	newer = filepath.Join(repo.SharedStateDir(), "log-v1.tsv")
	return newer + ".old", newer
}

// Record adds events to the log. One that names no session is the [Caller]'s. No verdict
// depends on the log, so a failure to write it, as on a full disk, is not reported.
func Record(repo *git.Repo, events ...Event) {
	if len(events) == 0 {
		return
	}
	branch, _ := repo.Branch()
	var lines []byte
	for _, e := range events {
		e.Time, e.Branch = time.Now(), branch
		if client, session := Caller(); client != "" && e.Session == "" {
			e.Client, e.Session = client, session
		}
		lines = e.appendTo(lines)
	}
	older, newer := files(repo)
	_ = os.MkdirAll(filepath.Dir(newer), 0o777)
	if isFull(newer) {
		rotate(older, newer)
	}
	// With O_RDWR, a pipe in the log's place cannot block the open.
	f, err := os.OpenFile(newer, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		_, _ = f.Write(lines)
	}
}

func isFull(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Size() > maxFile
}

// rotate lets only one of several writers move the file. The others go on writing.
func rotate(older, newer string) {
	lock := flock.New(newer + ".lock")
	defer lock.Close()
	if locked, _ := lock.TryLock(); locked && isFull(newer) {
		_ = os.Rename(newer, older)
	}
}
