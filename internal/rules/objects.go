package rules

import (
	"fmt"
	"maps"
	"os"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// Commits reads a repository's commits, and remembers the rules in each.
//
// Its first failure sticks: methods then give empty results, and the caller
// must return Err in place of a verdict.
type Commits struct {
	Objects *git.Reader
	Err     error

	repo     *git.Repo
	listings map[string]Listing
	inForce  map[string]*InForce
	tickets  map[string]*ticket.Ticket    // by blob, or by text in a single file; commits share most of them
	settings map[string]settings.Settings // by blob
	onDisk   map[string]string            // the paths of blobs that only the work tree may have
}

// NewCommits returns a reader, which the caller must close.
func NewCommits(repo *git.Repo) *Commits {
	return &Commits{
		Objects: repo.NewReader(), repo: repo, listings: map[string]Listing{}, inForce: map[string]*InForce{},
		tickets: map[string]*ticket.Ticket{}, settings: map[string]settings.Settings{}, onDisk: map[string]string{},
	}
}

// Close ends the git process behind the reader.
func (c *Commits) Close() { c.Objects.Close() }

// Fail keeps err, unless it is nil or an earlier failure is kept.
func (c *Commits) Fail(err error) {
	if c.Err == nil {
		c.Err = err
	}
}

// OnDisk says that a blob, which git may not have stored, is the work tree's file at path.
func (c *Commits) OnDisk(blob, path string) { c.onDisk[blob] = path }

// Each calls visit with the content of each entry that is a file or a link.
func (c *Commits) Each(entries []git.Entry, visit func(i int, content []byte)) {
	var ids []string
	var positions []int
	for i, entry := range entries {
		switch path, onDisk := c.onDisk[entry.ID]; {
		case !entry.Exists() || entry.Mode == git.ModeSubmodule:
		case onDisk:
			content, err := ReadWorkFile(c.repo.Abs(path))
			c.Fail(err)
			visit(i, content)
		default:
			ids, positions = append(ids, entry.ID), append(positions, i)
		}
	}
	c.Fail(c.Objects.Each(ids, func(i int, object git.Object) {
		if object.ID == "" {
			c.Fail(fmt.Errorf("git cannot find the object %s; try git fetch, or git fsck", ids[i]))
		}
		visit(positions[i], object.Data)
	}))
}

// Content returns an entry's bytes, or nil if there is no file.
func (c *Commits) Content(entry git.Entry) (content []byte) {
	c.Each([]git.Entry{entry}, func(_ int, data []byte) { content = data })
	return content
}

// ReadWorkFile returns what git stores for a path: a file's bytes, or a link's target.
func ReadWorkFile(path string) ([]byte, error) {
	if target, err := os.Readlink(path); err == nil {
		return []byte(target), nil
	}
	return os.ReadFile(path)
}

// Entry returns what a commit holds at a path.
func (c *Commits) Entry(commit, path string) git.Entry {
	entries, err := c.Objects.List(commit, "", func(dir string) bool { return strings.HasPrefix(path, dir+"/") })
	c.Fail(err)
	return entries[path]
}

// Tree describes a commit.
func (c *Commits) Tree(commit string) decide.Tree {
	is := func(objectType string) func(string) bool {
		return func(path string) bool {
			objects, err := c.Objects.Get(commit + ":" + path)
			return err == nil && objects[0].Type == objectType
		}
	}
	return decide.Tree{Fold: c.repo.IgnoreCase(), IsFile: is("blob"), IsDir: is("tree")}
}

// A Listing is the trust root's files in one commit.
type Listing map[string]git.Entry

// Listing returns the trust root's files in a commit.
func (c *Commits) Listing(commit string) Listing {
	files, known := c.listings[commit]
	if !known {
		var err error
		files, err = c.Objects.List(commit, adlc.Dir, isInTrustRoot)
		c.Fail(err)
		c.listings[commit] = files
	}
	return files
}

func isInTrustRoot(path string) bool { return decide.PartOf(path, false) != decide.None }

// Derive describes a commit by its changes from a parent, so that what they leave
// alone is not read again. The commit need not exist yet.
func (c *Commits) Derive(commit, parent string, changes []git.Change) {
	files, shared := c.Listing(parent), true
	for _, change := range changes {
		if !isInTrustRoot(change.Path) {
			continue
		}
		if shared {
			files, shared = maps.Clone(files), false
		}
		if change.New.Exists() {
			files[change.Path] = change.New
		} else {
			delete(files, change.Path)
		}
	}
	c.listings[commit] = files
	delete(c.inForce, commit)
	if inherited, known := c.inForce[parent]; known && RuleChanges(changes) == nil {
		c.inForce[commit] = inherited
	}
}

// Forget frees what is remembered of a commit.
func (c *Commits) Forget(commit string) {
	delete(c.inForce, commit)
	delete(c.listings, commit)
}

// Ledger returns the ledger in a commit.
func (c *Commits) Ledger(commit string) override.History {
	return override.FromFiles(c.read(commit, override.IsFile))
}

// read returns the content of those of a commit's trust-root files that keep accepts.
func (c *Commits) read(commit string, keep func(path string) bool) map[string][]byte {
	var paths []string
	var entries []git.Entry
	for path, entry := range c.Listing(commit) {
		if keep(path) {
			paths, entries = append(paths, path), append(entries, entry)
		}
	}
	contents := map[string][]byte{}
	c.Each(entries, func(i int, content []byte) { contents[paths[i]] = content })
	return contents
}

// IsStoreFile reports whether a path is part of the ticket store.
func IsStoreFile(path string) bool { return decide.PartOf(path, false) == decide.Store }

// StoreChanges returns the changes to the ticket store.
func StoreChanges(changes []git.Change) []git.Change { return changesTo(changes, IsStoreFile) }

// RuleChanges returns the changes to the ticket store and the settings.
func RuleChanges(changes []git.Change) []git.Change {
	return changesTo(changes, func(path string) bool { return IsStoreFile(path) || path == settings.File })
}

func changesTo(changes []git.Change, keep func(path string) bool) (kept []git.Change) {
	for _, c := range changes {
		if keep(c.Path) {
			kept = append(kept, c)
		}
	}
	return kept
}
