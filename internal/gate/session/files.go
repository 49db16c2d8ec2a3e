package session

import (
	"bytes"
	"os"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

const historyFormat = "file 1"

// A version is a file's content, or nil for a missing file.
type version []byte

// FileOf returns an ordinary file with that content, or a missing one for nil.
func FileOf(content []byte) decide.File {
	if content == nil {
		return decide.File{}
	}
	return decide.Holding(content)
}

func (v version) file() decide.File { return FileOf(v) }

func (v version) hash() string {
	if v == nil {
		return ""
	}
	return textfile.Hash(v)
}

func (v version) equals(other version) bool {
	return (v == nil) == (other == nil) && bytes.Equal(v, other)
}

// A history is what the session has done to one file.
type history struct {
	path     string
	existing version // before the session touched it
	left     version // after its last call, which may not have run
	before   string  // the hash of the version before that call
	told     version // what the person was last told of; nil if nothing yet
}

// filesDir holds the histories of this worktree's files.
func (s *Session) filesDir() string { return "files-" + textfile.NameFor(s.repo.Root) }

func (s *Session) historyFile(path string) string {
	return s.place(s.filesDir(), textfile.NameFor(path))
}

// earlierFile holds a history that ended with that version, when the session went on with another, as on
// a second branch.
func (s *Session) earlierFile(path string, left version) string {
	return s.place("earlier", textfile.NameFor(s.repo.Root, path, left.hash()))
}

func (s *Session) load(path string) (h history, found bool) { return readHistory(s.historyFile(path)) }

// leadingTo returns the history by which a version of a file is the session's work.
func (s *Session) leadingTo(path string, now version) (h history, found bool) {
	if h, found = s.load(path); !found || h.leadsTo(now) {
		return h, found
	}
	return readHistory(s.earlierFile(path, now))
}

func readHistory(place string) (h history, found bool) {
	r := cachefile.Open(place, historyFormat)
	read := func() version {
		if exists, content := r.Bool(), r.String(); exists {
			return append(version{}, content...)
		}
		return nil
	}
	h = history{path: r.String(), existing: read(), left: read(), told: read(), before: r.String()}
	return h, r.OK()
}

func (s *Session) store(h history) {
	if max(len(h.existing), len(h.left)) > maxContent {
		s.forget(h.path)
		return
	}
	w := cachefile.NewWriter(historyFormat)
	w.Grow(len(h.existing) + len(h.left) + len(h.told) + 512)
	w.String(h.path)
	for _, v := range []version{h.existing, h.left, h.told} {
		w.Bool(v != nil)
		w.String(string(v))
	}
	w.String(h.before)
	s.save(w, s.filesDir(), textfile.NameFor(h.path))
}

func (s *Session) forget(path string) { _ = os.Remove(s.historyFile(path)) }

// leadsTo reports whether a version is the session's work, give or take a formatter.
// If it is not, someone else has changed the file since.
func (h history) leadsTo(now version) bool {
	if h.left.equals(now) || h.before == now.hash() {
		return true
	}
	keepsTests := func(from, to version) bool {
		return len(decide.ChangedTests(decide.Change{Path: h.path, Before: from.file(), After: to.file()}, nil)) == 0
	}
	return now != nil && h.left != nil && keepsTests(h.left, now) && keepsTests(now, h.left)
}

// Existing returns what a file held before the session touched it. Once someone
// else has changed it, that is all that it holds before this change.
func (s *Session) Existing(change decide.Change) decide.File {
	if !stamp.Exists(s.historyFile(change.Path)) { // Most files need not be read.
		return change.Before
	}
	if before, known := change.Before.Content(); known {
		if h, found := s.leadingTo(change.Path, before); found {
			return h.existing.file()
		}
	}
	return change.Before
}

// Circumstances adds what the session knows to the circumstances of a change. For elsewhere, see Changes.
func (s *Session) Circumstances(
	known decide.Circumstances,
	change decide.Change,
	elsewhere func() []decide.Change,
) decide.Circumstances {
	known.Existing = sync.OnceValue(func() decide.File { return s.Existing(change) })
	known.Elsewhere = elsewhere
	known.TestsAllowed = func() bool { return s.Allows(change.Path) }
	return known
}

// Changes returns all that the session has done to the worktree's files, if it also makes the latest changes.
func (s *Session) Changes(latest []decide.Change) (all []decide.Change) {
	for _, change := range latest {
		all = append(all, decide.Change{Path: change.Path, Before: s.Existing(change), After: change.After})
	}
	entries, _ := os.ReadDir(s.place(s.filesDir()))
	for _, entry := range entries {
		h, found := readHistory(s.place(s.filesDir(), entry.Name()))
		if !found || slices.ContainsFunc(latest, func(c decide.Change) bool { return c.Path == h.path }) {
			continue
		}
		if now := onDisk(s.repo, h.path); h.leadsTo(now) {
			all = append(all, decide.Change{Path: h.path, Before: h.existing.file(), After: now.file()})
		}
	}
	return all
}

// onDisk returns a file's content. What is not an ordinary file that can be read counts as missing.
func onDisk(repo *git.Repo, path string) version { return textfile.ReadPlain(repo.Abs(path)) }

// Remembers reports whether a file under these rules has a history: they tell new content from existing.
func Remembers(rules []decide.Rule) bool {
	return slices.ContainsFunc(rules, func(r decide.Rule) bool {
		return r.Kind == decide.Tests || r.Kind == decide.AddOnly
	})
}

// IsOwnWork reports whether a change with this verdict brings content that the session made.
func IsOwnWork(v decide.Verdict) bool {
	return !slices.Contains([]decide.Excuse{decide.ByGit, decide.OnTrunk, decide.Unchanged}, v.Excuse)
}

// Record notes a change that the session has made, or is about to make. If its
// result is not known yet, Wrote or a second Record must follow.
func (s *Session) Record(change decide.Change) {
	before, known := change.Before.Content()
	if !known || s.dir == "" {
		return
	}
	h, found := s.load(change.Path)
	if found && !h.leadsTo(before) {
		_ = os.MkdirAll(s.place("earlier"), 0o700)
		_ = os.Rename(s.historyFile(h.path), s.earlierFile(h.path, h.left))
		h, found = readHistory(s.earlierFile(h.path, before))
	}
	if !found {
		h = history{path: change.Path, existing: before}
	}
	h.before = version(before).hash()
	if h.left, known = change.After.Content(); !known {
		h.left = before
	}
	s.store(h)
	s.Note(Touched, change.Path, "")
}

// HasRecord reports whether a file was recorded before a call.
func (s *Session) HasRecord(path string) bool {
	_, found := s.load(path)
	return found
}

// Wrote notes what a call really left in a file that was recorded before the call.
func (s *Session) Wrote(path string) {
	if h, found := s.load(path); found {
		if now := onDisk(s.repo, path); !h.left.equals(now) {
			h.left = now
			s.store(h)
		}
	}
}

// FollowMove keeps a test protected that a change, which passed, has moved to another
// file: all that the two files hold then counts as existing. Call it after Record.
func (s *Session) FollowMove(change decide.Change, elsewhere []decide.Change) {
	change.Before = s.Existing(change)
	missing := len(decide.ChangedTests(change, nil))
	if missing == 0 {
		return
	}
	for _, other := range elsewhere {
		only := func() []decide.Change { return []decide.Change{other} }
		if other.Path != change.Path && len(decide.ChangedTests(change, only)) < missing {
			s.forget(other.Path)
			s.forget(change.Path)
		}
	}
}

// A Review is what the session has done to a file as a whole.
type Review struct {
	decide.Change
	told version
}

// Review returns the review of a file for the end of a turn. It reports false if the file is as it was.
func (s *Session) Review(path string) (review Review, changed bool) {
	h, found := s.load(path)
	if !found {
		return review, false
	}
	now := onDisk(s.repo, path)
	if !h.leadsTo(now) {
		if !s.Allows(path) { // Someone else has dealt with it since.
			return review, false
		}
		now = h.left
	}
	whole := decide.Change{Path: path, Before: h.existing.file(), After: now.file()}
	return Review{whole, h.told}, !h.existing.equals(now)
}

// Untold leaves out those of the changed tests that are as they were when the person was last told.
func (r Review) Untold(tests []decide.ChangedTest) []decide.ChangedTest {
	if r.told == nil {
		return tests
	}
	since := decide.ChangedTests(decide.Change{Path: r.Path, Before: r.told.file(), After: r.After}, nil)
	return slices.DeleteFunc(tests, func(t decide.ChangedTest) bool {
		return !slices.ContainsFunc(since, func(again decide.ChangedTest) bool { return again.Test == t.Test })
	})
}

// Told notes that the person knows of a review.
func (s *Session) Told(review Review) {
	if h, found := s.load(review.Path); found {
		after, _ := review.After.Content()
		h.told = append(version{}, after...)
		s.store(h)
	}
}
