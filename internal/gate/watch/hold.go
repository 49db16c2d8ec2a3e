package watch

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"time"

	"github.com/gofrs/flock"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/override"
)

// A hold is a snapshot with the paths that must be put back to it. Held is the one
// in force. Released is what was last put back: a call that began before that must
// not be blamed for it.
const (
	held     = "held"
	released = "released"
)

// A holding is the files that are held, and the snapshot to which they must return.
type holding struct {
	good    *snapshot
	paths   []string
	session string
}

const holdFormat = "hold 1"

func holdFile(repo *git.Repo, name string) string { return filepath.Join(stateDir(repo), name) }

func loadHolding(repo *git.Repo, name string) holding {
	r := cachefile.Open(holdFile(repo, name+"-paths"), holdFormat)
	paths := r.Strings()
	if paths == nil {
		return holding{}
	}
	if good := loadSnapshot(holdFile(repo, name)); good != nil {
		return holding{good, paths, r.String()}
	}
	return holding{}
}

func (h holding) save(repo *git.Repo, name string) error {
	w := cachefile.NewWriter(holdFormat)
	w.Strings(h.paths)
	w.String(h.session)
	return errors.Join(h.good.save(holdFile(repo, name)), w.Save(holdFile(repo, name+"-paths")))
}

func (h holding) has(path string) bool {
	_, found := slices.BinarySearch(h.paths, path)
	return found
}

// returnsTo reports whether a change puts a held file back.
func (h holding) returnsTo(change Change) bool {
	if !h.has(change.Path) {
		return false
	}
	good, _ := h.good.find(change.Path)
	return good.sameAs(change.now)
}

// AnyHeld reports, in one system call, whether Holds may have something to say.
func AnyHeld(repo *git.Repo) bool { return stamp.Exists(holdFile(repo, held+"-paths")) }

// lockHolds waits for its turn. A sandbox may let `agb restore` only read the git
// directory, and then there is nothing that it could disturb.
func lockHolds(repo *git.Repo) (release func()) {
	_ = os.MkdirAll(stateDir(repo), 0o777)
	lock := flock.New(holdFile(repo, "lock"))
	_ = lock.Lock()
	return func() { _ = lock.Close() }
}

// hold records the changes that are not yet held, and returns those to report:
// what restores a held file is no fault.
func (c *comparison) hold(changes []Change) ([]Change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	h, past := loadHolding(c.repo, held), loadHolding(c.repo, released)
	if info, err := os.Stat(
		holdFile(c.repo, released),
	); err != nil ||
		info.ModTime().Add(time.Second).Before(c.before.taken) {
		past = holding{}
	}
	changes = slices.DeleteFunc(changes, func(change Change) bool {
		return h.returnsTo(change) || past.returnsTo(change) || c.period == betweenCalls && h.has(change.Path)
	})
	if len(changes) == 0 {
		return nil, nil
	}
	fresh := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool { return h.has(change.Path) })
	for _, change := range changes {
		// Without the note, the person has to approve once more.
		_ = cachefile.Replace(reportedNote(c.repo, change.Path), []byte(change.now.sha256))
	}
	record(c.repo, fresh)
	h.session = c.session
	return changes, h.with(c.before, changes).save(c.repo, held)
}

// with adds changes to a holding. Of two states of one path, the earlier is the good one.
func (h holding) with(before *snapshot, changes []Change) holding {
	earlier, later := h, holding{good: before, session: h.session}
	for _, c := range changes {
		later.paths = append(later.paths, c.Path)
	}
	if h.good == nil {
		return later
	}
	if before.taken.Before(h.good.taken) {
		earlier, later = later, h
	}
	good := *earlier.good
	own := func(path string) bool { return later.has(path) && !earlier.has(path) }
	good.files = slices.DeleteFunc(slices.Clone(good.files), func(f file) bool { return own(f.path) })
	for _, f := range later.good.files {
		if own(f.path) {
			good.files = append(good.files, f)
		}
	}
	sort.Slice(good.files, func(i, j int) bool { return good.files[i].path < good.files[j].path })
	paths := slices.Concat(earlier.paths, later.paths)
	slices.Sort(paths)
	return holding{&good, slices.Compact(paths), h.session}
}

// record notes caught changes in the private log.
func record(repo *git.Repo, changes []Change) {
	if len(changes) == 0 {
		return
	}
	caught := activity.Event{Kind: activity.Caught, Ticket: changes[0].Ticket, Text: changes[0].Why}
	for _, c := range changes {
		caught.Paths = append(caught.Paths, c.Path)
	}
	activity.Record(repo, caught)
}

// Holds returns the changes that are still held, and releases those that have
// since been restored, approved or unfrozen.
func Holds(repo *git.Repo) []Change {
	if !AnyHeld(repo) {
		return nil
	}
	defer lockHolds(repo)()
	h := loadHolding(repo, held)
	changes, restored := h.outstanding(repo)
	// What cannot be released now is released next time.
	for _, path := range restored {
		_ = os.Remove(reportedNote(repo, path))
	}
	if len(restored) > 0 {
		_ = holding{h.good, restored, h.session}.save(repo, released)
	}
	if len(changes) == 0 {
		_, _ = os.Remove(holdFile(repo, held+"-paths")), os.Remove(holdFile(repo, held))
	} else if len(changes) < len(h.paths) {
		_ = holding{session: h.session}.with(h.good, changes).save(repo, held)
	}
	return changes
}

// HeldContent returns the content that a person would approve to release each of Holds.
func HeldContent(repo *git.Repo) []override.Content {
	var contents []override.Content
	for _, c := range Holds(repo) {
		contents = append(contents, c.content(repo))
	}
	return contents
}

// outstanding returns the changes that nothing has settled, and the paths that are as they were.
func (h holding) outstanding(repo *git.Repo) (changes []Change, restored []string) {
	if h.good == nil {
		return nil, nil
	}
	_, _ = override.Open(repo.Root).PutBack() // What it cannot put back shows below.
	c := newComparison(repo, h.good, current(repo, loadSnapshot(latestFile(repo))), sinceHold)
	c.session = h.session
	defer c.commits.Close()
	storeIsHeld := slices.ContainsFunc(h.paths, func(path string) bool { return h.good.partOf(path) == decide.Store })
	railsHoldNow := !storeIsHeld && c.rulesAfter() != nil
	for _, path := range h.paths {
		was, _ := h.good.find(path)
		_, watched := c.after.find(path)
		switch now := c.present(path); {
		case was.sameAs(now):
			restored = append(restored, path)
		case !watched && railsHoldNow && !was.follow && (!was.exists() || len(c.rulesAfter().On(path)) == 0):
			// A person has had git ignore the added file, or has completed the ticket.
		default:
			changes = append(changes, Change{Root: repo.Root, Path: path, was: was, now: now})
		}
	}
	return c.unexcused(changes), restored
}
