package watch

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
)

// recentCommits is how many of the commits that HEAD was last at are searched for a file's content.
const recentCommits = 8

// isGitsWork reports whether the change is git's ordinary work, which brings no new content and loses none.
func (c *comparison) isGitsWork(change Change) bool {
	cameWith := func(commit string) bool {
		if change.now.exists() {
			return c.equals(commit, change)
		}
		had := func(commit string) bool { return c.tree(commit)[change.Path].Exists() }
		return !had(commit) && slices.ContainsFunc(c.before.history.sources(), had)
	}
	arrived := slices.ContainsFunc(c.arrivals(), cameWith) || c.wasStashed(change.now) || c.cameWithPick(change)
	return arrived && c.losesNoWork(change) ||
		c.returnsToHead(change) || c.leftSparseCheckout(change) || c.onlyLineEndings(change)
}

// returnsToHead reports whether a file is back as HEAD has it, and what it held is safe.
func (c *comparison) returnsToHead(change Change) bool {
	h := c.before.history
	isAsInHead := !c.tree(h.head)[change.Path].Exists()
	if change.now.exists() {
		isAsInHead = c.equals(h.head, change)
	}
	if !isAsInHead {
		return false
	}
	if c.heldOnlyPicked(change) {
		return true
	}
	if !change.was.exists() && c.repo.WasEverSparse() {
		return true // The sparse checkout has grown to take the file in.
	}
	if !change.isSetting() && change.now.exists() {
		// A sparse checkout has grown, or the edit has gone into a stash.
		if !change.was.exists() || c.hadItIn(change, c.after.history.stashes()...) {
			return true
		}
	}
	// The first snapshot may have fallen into a switch to another branch, and HEAD has come back since.
	branches := slices.DeleteFunc(c.after.history.recent(), func(id string) bool {
		return id == h.head || !slices.Contains(h.tips, id)
	})
	return inWorktree(change.Path) && c.hadItIn(change, branches...)
}

// losesNoWork reports whether what the file held before the change can still be had from git.
func (c *comparison) losesNoWork(change Change) bool {
	was, now := c.before.history, c.after.history
	switch {
	case !change.was.exists(), c.before.partOf(change.Path) == decide.Ledger: // Its entries have copies.
		return true
	case c.period != sinceHold && c.holds().on(change.Path) != nil: // The hold has the content that counts.
		return true
	case c.hadItIn(change, was.sources()...), change.was.id == "":
		return true
	case len(was.merging) > 0 || was.rebase != "" || c.heldOnlyPicked(change): // Git made that content.
		return true
	}
	return c.hadItIn(change, slices.Concat(now.stashes(), now.recent(), []string{now.head}, c.arrivals())...)
}

// hadItIn reports whether one of the commits has the file as it was before the change.
func (c *comparison) hadItIn(change Change, commits ...string) bool {
	was := change.was
	var entries []string
	for _, commit := range commits {
		entry := c.tree(commit)[change.Path]
		if commit != "" && entry.ID == was.id && entry.Exists() == was.exists() {
			return true
		} else if entry.Exists() {
			entries = append(entries, entry.ID)
		}
	}
	if len(entries) == 0 || !was.exists() || !was.hasCR && !c.converted()[change.Path] {
		return false
	}
	data, kept := c.keptContent(was)
	if !kept {
		return true // It is too large to tell, as files in Git LFS are.
	}
	id := blobID(withLF(data), len(was.id))
	if c.converted()[change.Path] {
		id, _ = c.repo.Feed(string(data), "hash-object", "--stdin", "--path", change.Path)
	}
	return slices.Contains(entries, id)
}

// equals reports whether a commit has the file exactly as it is now.
func (c *comparison) equals(commit string, change Change) bool {
	entry := c.tree(commit)[change.Path]
	return entry.Exists() && (entry.Mode == change.now.gitMode() || !c.repo.TrustsFileMode()) &&
		(entry.ID == change.now.id || entry.ID == c.storedID(change))
}

// storedID returns the object that `git add` would make of a changed file.
func (c *comparison) storedID(change Change) string {
	if id, isConverted := c.convertedIDs()[change.Path]; isConverted {
		return id
	}
	return change.now.id
}

func (c *comparison) changedPaths() (paths []string) {
	for _, change := range c.changes {
		if inWorktree(change.Path) {
			paths = append(paths, change.Path)
		}
	}
	return paths
}

// findConvertedIDs asks git about the changed files whose bytes it may not store as they are.
func (c *comparison) findConvertedIDs() map[string]string {
	var paths []string
	for _, change := range c.changes {
		now := change.now
		if now.id != "" && now.mode.IsRegular() && inWorktree(now.path) && (now.hasCR || c.converted()[now.path]) {
			paths = append(paths, now.path)
		}
	}
	ids := map[string]string{}
	for batch := range slices.Chunk(paths, 200) {
		out, _ := c.repo.Output(append([]string{"hash-object", "--"}, batch...)...)
		for i, id := range strings.Fields(out) {
			ids[batch[i]] = id
		}
	}
	return ids
}

// tree returns what a commit holds at the changed paths. What cannot be read excuses nothing.
func (c *comparison) tree(commit string) map[string]git.Entry {
	if _, read := c.trees[commit]; !read && commit != "" {
		above := git.FoldersAbove(pathsOf(c.changes))
		if len(above) > manyFolders {
			c.trees[commit] = c.wholeTree(commit)
		} else {
			c.trees[commit], _ = c.commits.Objects.List(commit, "", func(dir string) bool { return above[dir] })
		}
	}
	return c.trees[commit]
}

// manyFolders is how many folders cost more to ask for one by one than a listing of the whole commit.
const manyFolders = 500

func (c *comparison) wholeTree(commit string) map[string]git.Entry {
	entries := make(map[string]git.Entry, len(c.changes))
	out, _ := c.repo.Output("ls-tree", "-r", "-z", "--full-tree", commit)
	changes := c.changes // Both lists are sorted by path.
	for line := range strings.SplitSeq(out, "\x00") {
		info, file, _ := strings.Cut(line, "\t")
		for len(changes) > 0 && changes[0].Path < file {
			changes = changes[1:]
		}
		if len(changes) > 0 && changes[0].Path == file {
			f := strings.Fields(info)
			entries[file] = git.Entry{Mode: f[0], ID: f[2]}
		}
	}
	return entries
}

// onlyLineEndings reports whether git would store the same as before: with
// core.autocrlf, it rewrites a file's endings whenever it checks it out.
func (c *comparison) onlyLineEndings(change Change) bool {
	was, now := change.was, change.now
	if !was.exists() || was.gitMode() != now.gitMode() || !now.mode.IsRegular() {
		return false
	}
	if !was.hasCR && !now.hasCR && now.sha256 != "" {
		return false
	}
	data, _ := now.onDisk(c.repo)
	if was.is(withLF(data)) {
		return c.storedID(change) == was.id
	}
	if !was.is(withCRLF(data)) {
		return false
	}
	id, err := c.repo.Feed(string(withCRLF(data)), "hash-object", "--stdin", "--path", change.Path)
	return err == nil && id == c.storedID(change)
}

// leftSparseCheckout reports whether a file is gone only because a sparse checkout has narrowed.
// That does not excuse the loss of our hooks, or of the rules.
func (c *comparison) leftSparseCheckout(change Change) bool {
	if change.now.exists() || !c.notCheckedOut()[change.Path] || !c.hadItIn(change, c.before.history.head) {
		return false
	}
	if c.before.partOf(change.Path) != decide.None {
		before, after := c.rulesBefore(), c.rulesAfter()
		return before != nil && after != nil && slices.Equal(before.All(), after.All())
	}
	return !change.isSetting() || c.weakensHooks(change) == ""
}

// notCheckedOut returns the files that a sparse checkout leaves out.
func notCheckedOut(repo *git.Repo) map[string]bool {
	paths := map[string]bool{}
	if !repo.IsSparse() {
		return paths
	}
	lines, _ := repo.ListFiles("-t")
	for _, line := range lines {
		if path, skipped := strings.CutPrefix(line, "S "); skipped {
			paths[path] = true
		}
	}
	return paths
}

// noteStashed remembers the uncommitted content that `git stash` has taken away,
// so that a later call may bring it back.
func (c *comparison) noteStashed() {
	if stash := c.after.history.stash; stash == "" || slices.Contains(c.before.history.tips, stash) {
		return
	}
	stashed := notes{}
	for _, change := range c.changes {
		if change.was.exists() && c.holds().on(change.Path) == nil && c.equals(c.after.history.head, change) {
			stashed[change.Path+"\x00"+change.was.version()] = note{}
		}
	}
	addNotes(c.repo, stashedNotes, stashed)
}

func (c *comparison) wasStashed(f file) bool {
	if c.before.history.stash == "" {
		return false
	}
	_, noted := c.stashed()[f.path+"\x00"+f.version()]
	return noted
}
