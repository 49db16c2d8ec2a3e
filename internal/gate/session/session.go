// Package session remembers what the hook must know of an agent's session from
// one event to the next: where it started, which tests are its own, what the
// person has allowed, and what the present turn has done.
//
// Each session has a folder under the git directory, which all worktrees share.
// A state that is lost or cannot be written only makes the hook ask more: every
// test then counts as existing, and none as allowed. So most failures are not reported.
package session

import (
	"cmp"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
)

// The limits on the state.
const (
	maxSessions = 100 // past it, those that were used longest ago go, unless they were used within a day
	keptFor     = 30 * 24 * time.Hour
	maxList     = 256 << 10 // bytes in a file that is appended to
	maxContent  = 4 << 20   // bytes of one version of a test file
)

// A Session is the state of one session, as it is seen from one worktree.
type Session struct {
	repo *git.Repo
	id   string
	dir  string // empty for a session that remembers nothing

	noted map[string]bool // the lines of the turn, once Note has read them
}

// Open returns the state of the session with that id. With no id, nothing is remembered.
func Open(repo *git.Repo, id string) *Session {
	s := &Session{repo: repo, id: id}
	if id != "" {
		s.locate()
	}
	return s
}

func (s *Session) locate() {
	s.dir = filepath.Join(statedir.Shared(s.repo, "sessions")[0], textfile.NameFor(s.id))
}

// place returns where a file of the state is, or "", which names no file, if nothing is remembered.
func (s *Session) place(name ...string) string {
	if s.dir == "" {
		return ""
	}
	return filepath.Join(s.dir, filepath.Join(name...))
}

// prepare makes the session's folder, and reports whether it can be written to.
func (s *Session) prepare() bool {
	if s.dir == "" {
		return false
	}
	if os.Chtimes(s.dir, time.Time{}, time.Now()) == nil {
		return true
	}
	if s.repo == nil { // It is the state in PromptsDir.
		return false
	}
	removeOld(filepath.Dir(s.dir))
	return statedir.Write(s.repo, func() error {
		s.locate()
		return cmp.Or(os.MkdirAll(filepath.Dir(s.dir), 0o777), os.MkdirAll(s.dir, 0o700))
	}) == nil
}

// removeOld keeps the number of sessions within its limits.
func removeOld(sessions string) {
	entries, _ := os.ReadDir(sessions)
	var folders []os.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			folders = append(folders, info)
		}
	}
	sort.Slice(folders, func(i, j int) bool { return folders[i].ModTime().After(folders[j].ModTime()) })
	for i, folder := range folders {
		if age := time.Since(folder.ModTime()); age > keptFor || i >= maxSessions && age > 24*time.Hour {
			_ = os.RemoveAll(filepath.Join(sessions, folder.Name()))
		}
	}
}

func (s *Session) save(w *cachefile.Writer, name ...string) {
	if s.prepare() {
		_ = w.Save(s.place(name...))
	}
}

// add appends a line to a file, unless that is full.
func (s *Session) add(name, line string) {
	if info, err := os.Stat(s.place(name)); (err != nil || info.Size() < maxList) && s.prepare() {
		_ = textfile.Append(s.place(name), line+"\n")
	}
}

func (s *Session) read(name string) string {
	data, _ := textfile.ReadBytes(s.place(name))
	return string(data)
}

// Origin returns the root of the worktree in which the session started, or "" if that is not known.
func (s *Session) Origin() string { return s.read("origin") }

// Start notes that the session started in this worktree, unless another is noted already.
func (s *Session) Start() {
	if s.Origin() == "" && s.prepare() {
		_ = cachefile.Replace(s.place("origin"), []byte(s.repo.Root))
	}
}

// repeatWithin is the longest time between the calls of two entries for one event.
const repeatWithin = 2 * time.Second

// Answered notes that one of our entries has answered an event, which any texts name.
func (s *Session) Answered(entry, sent string, event ...string) {
	if s.prepare() {
		_ = cachefile.Replace(s.place("answered"), []byte(textfile.NameFor(event...)+entry+" "+sent))
	}
}

// WasAnswered reports whether another entry has just answered an event. A client
// that runs two sets of our entries calls the hook twice for each. Two entries
// with one name can be told from two events only by the time sent, if the client gives it.
func (s *Session) WasAnswered(entry, sent string, event ...string) bool {
	info, err := os.Stat(s.place("answered"))
	by, same := strings.CutPrefix(s.read("answered"), textfile.NameFor(event...))
	by, answeredSent, _ := strings.Cut(by, " ")
	isAnother := by != entry || sent != "" && sent == answeredSent
	return err == nil && same && isAnother && time.Since(info.ModTime()) < repeatWithin
}
