package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/cachefile"
	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/lockfile"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// A hold is a snapshot with the paths that must be put back to it. Held is the one
// in force. Released is the last that ended: a call that began under it must not
// be blamed for the files going back.
const (
	held     = "held"
	released = "released"
)

// A holding is the files that are held, and the snapshot to which they must return.
type holding struct {
	good  *snapshot
	paths []string
}

const holdFormat = "hold 1"

func holdFile(repo *git.Repo, name string) string { return filepath.Join(stateDir(repo), name) }

func loadHolding(repo *git.Repo, name string) holding {
	paths := cachefile.Open(holdFile(repo, name+"-paths"), holdFormat).Strings()
	if paths == nil {
		return holding{}
	}
	if good := loadSnapshot(holdFile(repo, name)); good != nil {
		return holding{good, paths}
	}
	return holding{}
}

func (h holding) save(repo *git.Repo, name string) error {
	w := cachefile.NewWriter(holdFormat)
	w.Strings(h.paths)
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
func AnyHeld(repo *git.Repo) bool {
	_, err := os.Lstat(holdFile(repo, held+"-paths"))
	return err == nil
}

// hold records the changes that are not yet held, and returns those that remain
// faults: what restores a held file is none.
func hold(repo *git.Repo, before *snapshot, changes []Change) ([]Change, error) {
	if len(changes) == 0 {
		return nil, nil
	}
	release, err := lockfile.File(holdFile(repo, held))
	if err != nil {
		return changes, err
	}
	defer release()
	h, past := loadHolding(repo, held), loadHolding(repo, released)
	if info, err := os.Stat(holdFile(repo, released)); err != nil || info.ModTime().Add(time.Second).Before(before.taken) {
		past = holding{}
	}
	changes = slices.DeleteFunc(changes, func(c Change) bool { return h.returnsTo(c) || past.returnsTo(c) })
	fresh := slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return h.has(c.Path) })
	if len(changes) == 0 {
		return nil, nil
	}
	return changes, errors.Join(h.with(before, changes).save(repo, held), record(repo, fresh))
}

// with adds changes to a holding. Of two states of one path, the earlier is the good one.
func (h holding) with(before *snapshot, changes []Change) holding {
	earlier, later := h, holding{good: before}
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
	slices.SortFunc(good.files, func(a, b file) int { return strings.Compare(a.path, b.path) })
	return holding{&good, slices.Compact(slices.Sorted(slices.Values(slices.Concat(earlier.paths, later.paths))))}
}

func record(repo *git.Repo, changes []Change) error {
	if len(changes) == 0 || os.Getenv(override.EnvWorker) != "" { // A run's own diff gate reports its builders.
		return nil
	}
	type details struct {
		Paths  []string `json:"paths"`
		Reason string   `json:"reason"`
	}
	var paths []string
	files := override.Files{}
	for _, c := range changes {
		paths, files[c.Path] = append(paths, c.Path), c.now.sha256
	}
	return override.Open(repo.Root).Append(override.Entry{
		Gate: override.GateRailsTamper, Ticket: changes[0].Ticket, Data: override.Data(details{paths, changes[0].Why}), Files: files,
	})
}

// Holds returns the changes that are still held, and releases those that have
// since been restored, approved or unfrozen.
func Holds(repo *git.Repo) ([]Change, error) {
	if !AnyHeld(repo) {
		return nil, nil
	}
	release, err := lockfile.File(holdFile(repo, held))
	if err != nil {
		return nil, err
	}
	defer release()
	h := loadHolding(repo, held)
	changes, err := h.outstanding(repo)
	if err != nil || len(changes) > 0 && len(changes) == len(h.paths) {
		return changes, err
	}
	if h.good != nil {
		err = h.save(repo, released)
	}
	if len(changes) > 0 {
		return changes, errors.Join(err, holding{}.with(h.good, changes).save(repo, held))
	}
	for _, name := range []string{held + "-paths", held} {
		if removeErr := os.Remove(holdFile(repo, name)); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return nil, err
}

// Held returns the content that a person would approve to release each of Holds.
func Held(repo *git.Repo) ([]override.Content, error) {
	changes, err := Holds(repo)
	contents := make([]override.Content, len(changes))
	for i, c := range changes {
		contents[i] = c.content(repo)
	}
	return contents, err
}

func (h holding) outstanding(repo *git.Repo) ([]Change, error) {
	if h.good == nil {
		return nil, nil
	}
	_, _ = override.Open(repo.Root).PutBack() // What it cannot put back shows below.
	now, err := current(repo, loadSnapshot(latestFile(repo)))
	if err != nil {
		return nil, err
	}
	c := newComparison(repo, h.good, now, sinceHold)
	defer c.reader.Close()
	storeIsHeld := slices.ContainsFunc(h.paths, func(path string) bool { return frozen.TrustRoot(path, true) == frozen.Store })
	if store, err := ticket.OpenCached(repo.Root, repo.StateDir()); err == nil && !storeIsHeld {
		rails := frozen.New(store.Tickets, repo.IgnoreCase()) // A person may have completed the ticket.
		c.rails = func() *frozen.Set { return rails }
	}
	var changes []Change
	for _, path := range h.paths {
		if was, _ := h.good.find(path); !was.sameAs(c.present(path)) {
			changes = append(changes, Change{Root: repo.Root, Path: path, was: was, now: c.present(path)})
		}
	}
	return c.unexcused(changes), nil
}
