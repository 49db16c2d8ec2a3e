package watch

import (
	"cmp"
	"errors"
	"path"
	"slices"
	"sort"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// A Change is a watched file that differs from how it stood, with no excuse.
type Change struct {
	Root   string
	Path   string // relative to Root
	Why    string // what protects it
	Ticket string // whose rail that is, if it is one

	was, now file
	bypassed bool // ADLC_RAILS_BYPASS covers it
}

// isSetting reports whether the file is watched as part of the trust root, or for the hooks that it can hold.
func (c Change) isSetting() bool { return c.was.follow || c.now.follow }

// forVerdict returns the change as package decide takes it.
func (c Change) forVerdict(repo *git.Repo) decide.Change {
	kept := func() ([]byte, bool) {
		data, _ := contents(repo, c.was)
		content, isKept := data[c.Path]
		return content, isKept
	}
	onDisk := func() ([]byte, bool) { return c.now.read(repo) }
	return decide.Change{
		Path:   c.Path,
		Before: decide.File{Mode: c.was.gitMode(), ID: c.was.sha256, Read: kept},
		After:  decide.File{Mode: c.now.gitMode(), ID: c.now.sha256, Read: onDisk},
	}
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

// RestoredBy reports whether the file would be back as it was with this content,
// of which nil is a missing file.
func (c Change) RestoredBy(content []byte) bool {
	return content == nil && !c.was.exists() || content != nil && textfile.Hash(content) == c.was.sha256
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
func (s Session) check(before *snapshot, p period) (changes []Change, after *snapshot, err error) {
	repo, err := git.Find(before.root)
	if err != nil || repo.Root != before.root {
		return nil, before, nil // The worktree has been removed, which changes no other.
	}
	_, _ = override.Open(repo.Root).PutBack() // What it cannot put back shows below.
	if after = current(repo, before); after == before {
		return nil, after, nil
	}
	c := newComparison(repo, before, after, p)
	c.session = s.ID
	defer c.commits.Close()
	differences := c.differences()
	if len(differences) == 0 {
		return nil, after, nil
	}
	defer lockHolds(repo)() // Parallel calls see the same change, and one of them records it.
	changes, err = c.recordBypasses(c.unexcused(differences))
	if s.Saw != nil {
		s.Saw(repo, c.judged)
	}
	c.noteStashed()
	changes, holdErr := c.hold(changes)
	return changes, after, errors.Join(err, holdErr)
}

// differences lists the files that are not as they were.
func (c *comparison) differences() []Change {
	var changes []Change
	before, after := cursor(c.before.files), cursor(c.after.files)
	for _, was := range c.before.files {
		now, listed := after.seek(was.path)
		if !listed {
			now = c.present(was.path)
		}
		if !was.sameAs(now) {
			changes = append(changes, Change{Root: c.repo.Root, Path: was.path, was: was, now: now})
		}
	}
	for _, now := range c.after.files {
		if was, listed := before.seek(now.path); !listed && now.exists() && !c.onlyCameIntoView(now.path) {
			changes = append(changes, Change{Root: c.repo.Root, Path: now.path, was: was, now: now})
		}
	}
	sort.Slice(changes, func(i, j int) bool { return changes[i].Path < changes[j].Path })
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
func (c *comparison) onlyCameIntoView(file string) bool {
	for at := file; at != "."; at = path.Dir(at) {
		if c.wasIgnored()[at] {
			return c.olderThanBefore(at, file) && !slices.Contains(c.after.hidden, file)
		}
	}
	return false
}

// olderThanBefore reports whether nothing on the way from top down to file is newer than the first snapshot.
func (c *comparison) olderThanBefore(top, file string) bool {
	settled := stamp.Of(c.repo.Abs(file)).SettledBy(cmp.Or(c.before.confirmed, c.before.taken))
	return settled && (file == top || c.olderThanBefore(top, path.Dir(file)))
}

// recordBypasses records the changes that ADLC_RAILS_BYPASS covers, and returns the rest.
func (c *comparison) recordBypasses(changes []Change) ([]Change, error) {
	_, err := override.RailsBypass()
	var entries []override.Entry
	rest := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
		if change.bypassed {
			entries = append(entries, override.RailEntry(change.Ticket, c.content(change), change.Why))
		}
		return change.bypassed
	})
	if len(entries) > 0 {
		err = override.Open(c.repo.Root).Append(entries...)
	}
	if err != nil {
		return changes, err
	}
	return rest, nil
}
