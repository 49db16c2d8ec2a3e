package watch

import (
	"errors"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Change is a watched file that differs from how it stood, with no excuse.
type Change struct {
	Root   string
	Path   string // relative to Root
	Why    string // what protects it
	Ticket string // whose rail that is, if it is one

	was, now file
}

// What returns "added", "deleted" or "changed".
func (c Change) What() string {
	switch {
	case !c.was.exists():
		return "added"
	case !c.now.exists():
		return "deleted"
	}
	return "changed"
}

func (c Change) content(repo *git.Repo) override.Content {
	content := override.Content{Path: c.Path, Missing: !c.now.exists(), SHA256: c.now.sha256}
	if repo.TrustsFileMode() {
		content.Mode = c.now.gitMode()
	}
	return content
}

// A period is what lies between two snapshots.
type period int

const (
	duringCall   period = iota // whatever happens is the agent's doing
	betweenCalls               // a person may have used our commands
	sinceHold                  // a call is to blame, and a person may have approved since
)

// check compares the worktree with a snapshot, and holds what has changed.
func check(before *snapshot, p period) ([]Change, error) {
	repo, err := git.Find(before.root)
	if err != nil || repo.Root != before.root {
		return nil, nil //nolint:nilerr // The worktree has been removed, which changes no other.
	}
	_, _ = override.Open(repo.Root).PutBack() // What it cannot put back shows below.
	if before.isCurrent() {
		return nil, nil
	}
	after, err := current(repo, before)
	if err != nil {
		return nil, err
	}
	c := newComparison(repo, before, after, p)
	defer c.reader.Close()
	changes := c.unexcused(c.differences())
	if len(changes) == 0 {
		return nil, nil
	}
	changes, err = c.recordBypasses(changes)
	changes, holdErr := hold(repo, before, changes)
	return changes, errors.Join(err, holdErr)
}

// differences lists the files that were watched before and are not the same now.
func (c *comparison) differences() []Change {
	var changes []Change
	for _, was := range c.before.files {
		if now := c.present(was.path); !was.sameAs(now) {
			changes = append(changes, Change{Root: c.repo.Root, Path: was.path, was: was, now: now})
		}
	}
	for _, now := range c.after.files {
		if was, listed := c.before.find(now.path); !listed && now.exists() && !c.onlyCameIntoView(now.path) {
			changes = append(changes, Change{Root: c.repo.Root, Path: now.path, was: was, now: now})
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes
}

func (c *comparison) present(path string) file {
	if f, listed := c.after.find(path); listed {
		return f
	}
	return look(c.repo, path)
}

// onlyCameIntoView reports whether a file was there all along, but ignored. The
// folders above it are checked too, since moving one stamps nothing beneath it.
func (c *comparison) onlyCameIntoView(path string) bool {
	if slices.Equal(c.before.rules, c.after.rules) {
		return false
	}
	for ; ; path = path[:strings.LastIndexByte(path, '/')] {
		if slices.ContainsFunc(c.before.folders, func(f folder) bool { return f.path == path }) {
			return true
		}
		if !c.olderThanBefore(path) || !strings.Contains(path, "/") {
			return c.olderThanBefore(path)
		}
	}
}

// railsBefore returns what was frozen when the first snapshot was taken.
func (c *comparison) railsBefore() *frozen.Set {
	store, err := c.storeAt(c.before)
	if rel, inside := c.repo.Rel(c.before.store); !inside || frozen.TrustRoot(rel, false) != frozen.Store {
		store, err = ticket.OpenPath(c.before.store) // It is not among the watched files.
	}
	if err != nil {
		return nil
	}
	return frozen.New(store.Tickets, c.repo.IgnoreCase())
}

// recordBypasses records the changes that ADLC_RAILS_BYPASS covers, and returns the rest.
func (c *comparison) recordBypasses(changes []Change) ([]Change, error) {
	bypass, err := override.RailsBypass()
	var entries []override.Entry
	rest := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
		covered := bypass.Covers(change.Path, c.repo.IgnoreCase()) && !override.IsFile(change.Path)
		if covered {
			entries = append(entries, override.RailEntry(change.Ticket, c.content(change), change.Why))
		}
		return covered
	})
	if len(entries) > 0 {
		err = override.Open(c.repo.Root).Append(entries...)
	}
	if err != nil {
		return changes, err
	}
	return rest, nil
}
