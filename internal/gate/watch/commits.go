package watch

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// isGitsWork reports whether the change is git's ordinary work, which brings no new content.
func (c *comparison) isGitsWork(change Change) bool {
	cameWith := func(commit string) bool {
		if change.now.exists() {
			return c.equals(commit, change)
		}
		had := func(commit string) bool { return c.tree(commit)[change.Path].Exists() }
		return !had(commit) && slices.ContainsFunc(c.before.history.sources(), had)
	}
	return slices.ContainsFunc(c.arrivals(), cameWith) ||
		// as when a sparse checkout grows
		!change.was.exists() && !change.now.follow && c.equals(c.before.history.head, change) ||
		c.wasStashed(change.now) || c.onlyLineEndings(change)
}

// equals reports whether a commit has the file exactly as it is now.
func (c *comparison) equals(commit string, change Change) bool {
	entry := c.tree(commit)[change.Path]
	return entry.Exists() && entry.ID == c.blobs()[change.Path] &&
		(entry.Mode == change.now.gitMode() || !c.repo.TrustsFileMode())
}

func (c *comparison) wasCommitted(change Change) bool {
	entry := c.tree(c.before.history.head)[change.Path]
	was, _ := contents(c.repo, change.was)
	data, kept := was[change.Path]
	return !kept || entry.ID == blobID(data, len(entry.ID))
}

// tree returns what a commit holds in the folders of the changes.
func (c *comparison) tree(commit string) map[string]git.Entry {
	if _, read := c.trees[commit]; !read && commit != "" {
		above := map[string]bool{}
		for _, change := range c.changes {
			for dir := path.Dir(change.Path); dir != "." && !above[dir]; dir = path.Dir(dir) {
				above[dir] = true
			}
		}
		// What cannot be read excuses nothing.
		c.trees[commit], _ = c.commits.Objects.List(commit, "", func(dir string) bool { return above[dir] })
	}
	return c.trees[commit]
}

// onlyLineEndings reports whether git would store the same as before: with
// core.autocrlf, it rewrites a file's endings whenever it checks it out.
func (c *comparison) onlyLineEndings(change Change) bool {
	if !change.was.exists() || change.was.gitMode() != change.now.gitMode() || !change.now.mode.IsRegular() {
		return false
	}
	now, _ := change.now.read(c.repo)
	lf := bytes.ReplaceAll(now, []byte("\r\n"), []byte("\n"))
	for _, was := range [][]byte{lf, bytes.ReplaceAll(lf, []byte("\n"), []byte("\r\n"))} {
		if textfile.Hash(was) == change.was.sha256 {
			id, err := c.repo.Feed(string(was), "hash-object", "--stdin", "--path", change.Path)
			return err == nil && id == c.blobs()[change.Path]
		}
	}
	return false
}

// noteStashed remembers the uncommitted content that `git stash` has taken away,
// so that a later call may bring it back.
func (c *comparison) noteStashed() {
	if stash := c.after.history.stash; stash == "" || slices.Contains(c.before.history.tips, stash) {
		return
	}
	h := loadHolding(c.repo, held)
	for _, change := range c.changes {
		if change.was.exists() && !h.has(change.Path) && c.equals(c.after.history.head, change) {
			_ = cachefile.Replace(c.stashNote(change.was), nil) // Without it, a person approves the content.
		}
	}
}

func (c *comparison) wasStashed(f file) bool {
	return stamp.Exists(c.stashNote(f)) && c.before.history.stash != ""
}

func (c *comparison) stashNote(f file) string {
	return StateFile(c.repo, "stashed", f.path, f.sha256, f.gitMode())
}

// blobIDs returns the object that `git add` would make of each changed file.
func blobIDs(repo *git.Repo, changes []Change, digits int) map[string]string {
	ids := map[string]string{}
	var regular []string
	for _, c := range changes {
		if c.now.mode&fs.ModeSymlink != 0 {
			data, _ := c.now.read(repo)
			ids[c.Path] = blobID(data, digits)
		} else if c.now.exists() && c.now.sha256 != unreadable {
			regular = append(regular, c.Path)
		}
	}
	for batch := range slices.Chunk(regular, 200) {
		out, _ := repo.Output(append([]string{"hash-object", "--"}, batch...)...)
		for i, id := range strings.Fields(out) {
			ids[batch[i]] = id
		}
	}
	return ids
}
