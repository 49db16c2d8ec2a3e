package runstate

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oklog/ulid/v2"

	"github.com/gatehouse/gatehouse/internal/git"
)

const (
	journalName = "events.jsonl"
	runsKept    = 20
)

// A Journal records a run for people to follow. Nothing is decided by it, so a
// line lost in a crash costs no work. It is safe for concurrent use.
type Journal struct {
	mu       sync.Mutex
	file     *os.File
	status   Status
	progress func(Event)
	err      error
}

// runs lists the folders of the recorded runs, oldest first.
func runs(stateDir string) (dirs []string) {
	entries, _ := os.ReadDir(filepath.Join(stateDir, "logs")) // missing before the first run
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "run-") {
			dirs = append(dirs, filepath.Join(stateDir, "logs", entry.Name()))
		}
	}
	return dirs
}

// Begin starts a journal, and passes each of its events to progress, one at a
// time. An interrupted run of the same tickets is continued under its own id.
func (s *State) Begin(base string, tickets []Ticket, progress func(Event)) (*Journal, error) {
	run := Run{RunID: "run-" + strings.ToLower(ulid.Make().String()), Repo: s.repo.Root, Base: base, Tickets: tickets}
	same := func(a, b Ticket) bool { return a.ID == b.ID && a.Title == b.Title }
	last, unreadable := latest(s.repo)
	resumable := unreadable == nil && !last.Done && last.Base == base
	if resumable && slices.EqualFunc(last.Tickets, tickets, same) {
		run.RunID = last.RunID
		for i, ticket := range last.Tickets {
			if ticket.Phase == Merged && ticket.Commit == tickets[i].Commit {
				tickets[i] = ticket // with its model, time and cost
			}
		}
	}
	old := runs(s.Dir)
	for _, dir := range old[:max(0, len(old)-runsKept)] {
		_ = os.RemoveAll(dir) // the next run tries again
	}
	run.Logs = filepath.Join(s.Dir, "logs", run.RunID)
	if err := os.MkdirAll(run.Logs, 0o700); err != nil {
		return nil, err
	}
	file, err := appendTo(filepath.Join(run.Logs, journalName))
	if err != nil {
		return nil, err
	}
	j := &Journal{file: file, progress: progress}
	_, j.err = file.WriteString("\n") // ends a line that a crash cut short
	j.Record(Event{Start: &run})
	return j, nil
}

func appendTo(path string) (*os.File, error) {
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// Record adds an event. A failure to write it is reported by Close.
func (j *Journal) Record(event Event) {
	j.mu.Lock()
	defer j.mu.Unlock()
	event.Version, event.Time = version, time.Now().UTC()
	j.status.Apply(event)
	if err := json.NewEncoder(j.file).Encode(event); err != nil {
		j.err = err
	}
	if j.progress != nil {
		j.progress(event)
	}
}

// Status returns the run as it stands.
func (j *Journal) Status() Status {
	j.mu.Lock()
	defer j.mu.Unlock()
	status := j.status
	status.Tickets = slices.Clone(status.Tickets)
	return status
}

// Close closes the journal's file.
func (j *Journal) Close() error { return errors.Join(j.err, j.file.Close()) }

// OpenLog opens a ticket's log to add to it.
func (r Run) OpenLog(id string) (*os.File, error) { return appendTo(filepath.Join(r.Logs, id+".log")) }

// Latest returns the status of a repository's last run, finished or not. It has
// no RunID if there has been none.
func Latest(repo *git.Repo) (*Status, error) {
	held := isHeld(repo) // asked first, so that a run which ends meanwhile is not taken for a dead one
	status, err := latest(repo)
	if err == nil {
		status.Running = held
	}
	return status, err
}

func latest(repo *git.Repo) (*Status, error) {
	for _, dir := range slices.Backward(runs(dirOf(repo))) {
		if status, err := readJournal(filepath.Join(dir, journalName)); err != nil || status.RunID != "" {
			return status, err
		}
	}
	return &Status{Run: Run{Repo: repo.Root, Tickets: []Ticket{}}}, nil
}

func readJournal(path string) (*Status, error) {
	data, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var status Status
	for line := range bytes.Lines(data) {
		var event Event
		err := json.Unmarshal(line, &event)
		if event.Version > version {
			return nil, errNewer(path)
		}
		if err == nil { // else cut short by a crash, or still being written
			status.Apply(event)
		}
	}
	return &status, nil
}
