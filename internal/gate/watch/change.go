package watch

import (
	"io/fs"
	"path"
	"slices"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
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
	// Tests are the existing tests that it changes, if only a rule on tests protects it.
	Tests   []decide.ChangedTest
	Session string // the id of the session that made it
	// Damaged says that Path is our own record of some changes, and cannot be read.
	Damaged bool

	was, now file
	bypassed bool // ADLC_RAILS_BYPASS covers it
}

// isSetting reports whether the file is watched as part of the trust root, or for the hooks that it can hold.
func (c Change) isSetting() bool { return c.was.follow || c.now.follow }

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

// HasNoCopy reports whether Restore cannot put the file back, because it was too large or could not be read.
func (c Change) HasNoCopy() bool { return c.was.exists() && c.was.keptIn == "" }

// RestoredBy reports whether the file would be back as it was with this content,
// of which nil is a missing file. Where only tests are held, it is enough that those are back.
func (c Change) RestoredBy(repo *git.Repo, content []byte) bool {
	if content == nil {
		return !c.was.exists()
	}
	if len(c.Tests) == 0 || c.was.is(content) {
		return c.was.is(content)
	}
	kept, _ := contents(repo, c.was) // Without a copy, only the very same content will do.
	return keepsTests(c.Path, kept[c.Path], content)
}

func (c Change) content(repo *git.Repo) override.Content {
	content := override.Content{Path: c.Path, Missing: !c.now.exists(), SHA256: c.now.sha256}
	if c.now.exists() && content.SHA256 == "" {
		data, _ := c.now.onDisk(repo)
		content.SHA256 = textfile.Hash(data)
	}
	if repo.TrustsFileMode() {
		content.Mode = c.now.gitMode()
	}
	return content
}

// forVerdict returns the change as package decide takes it.
func (c *comparison) forVerdict(change Change) decide.Change {
	was, now := change.was, change.now
	before := decide.File{Mode: was.gitMode(), Read: func() ([]byte, bool) { return c.keptContent(was) }}
	after := decide.File{Mode: now.gitMode(), Read: func() ([]byte, bool) { return c.newContent(now) }}
	before.ID, after.ID = comparableIDs(was, now)
	return decide.Change{Path: change.Path, Before: before, After: after}
}

// differences lists the files that are not as they were.
func (c *comparison) differences() []Change {
	var changes []Change
	add := func(was, now file) {
		if !was.sameAs(now) && !isSandboxMask(was, now) {
			changes = append(changes, Change{Root: c.repo.Root, Path: now.path, was: was, now: now})
		}
	}
	before, after := cursor(c.before.files), cursor(c.after.files)
	for _, was := range c.before.files {
		now, listed := after.seek(was.path)
		if !listed {
			now = c.present(was.path)
		}
		add(was, now)
	}
	for _, now := range c.after.files {
		// New litter is listed once it is staged, and then the commit gate judges it.
		if was, listed := before.seek(now.path); !listed && !decide.IsLitter(now.path) && !c.onlyCameIntoView(now.path) {
			add(was, now)
		}
	}
	sort.Slice(changes, func(i, j int) bool { return changes[i].Path < changes[j].Path })
	return changes
}

func (c *comparison) present(path string) file {
	if f, listed := c.after.find(path); listed {
		return f
	}
	return look(c.repo, path, c.after.history.idLength())
}

// onlyCameIntoView reports whether a file, or a folder above it, was there all along but ignored.
// Anyone was free to change it then.
func (c *comparison) onlyCameIntoView(file string) bool {
	for at := file; at != "."; at = path.Dir(at) {
		if c.wasIgnored()[at] {
			return !slices.Contains(c.after.hidden, file)
		}
	}
	return false
}

// isSandboxMask reports whether a difference is only the work of a client's sandbox. It mounts /dev/null
// over the dotfiles that a command may not write, and for one that is missing it first makes an empty file.
func isSandboxMask(was, now file) bool {
	if !strings.Contains("/"+now.path, "/.") || decide.PartOf(now.path, true) != decide.None {
		return false
	}
	isMounted := func(f file) bool { return f.mode&fs.ModeCharDevice != 0 && f.link == "" }
	isVacant := func(f file) bool {
		isEmpty := f.mode.IsRegular() && f.size == 0 && f.link == ""
		return !f.exists() || isEmpty && (f.mode.Perm()&0o222 == 0 || isOftenMasked(path.Base(f.path)))
	}
	return isMounted(was) || isMounted(now) || isVacant(was) && isVacant(now)
}

// isOftenMasked knows the empty files that an older bubblewrap leaves writable.
func isOftenMasked(name string) bool {
	return slices.Contains([]string{
		".bashrc", ".bash_profile", ".zshrc", ".zprofile", ".profile", ".gitconfig", ".gitmodules", ".ripgreprc",
		".mcp.json", ".vscode", ".idea", ".claude", ".codex", ".agents",
	}, name)
}
