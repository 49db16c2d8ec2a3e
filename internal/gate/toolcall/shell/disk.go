package shell

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// disk is the file system as the command would have left it so far. It is read
// from the real one on demand, and changes stay in memory.
type disk struct {
	volumes map[string]*entry
}

// entry is a file, folder or link. It implements [fs.DirEntry].
type entry struct {
	name   string
	kind   fs.FileMode
	origin string // where the real disk has it; "" if the command made it
	text   string // what the command wrote to a file, or a link's target
	twin   string // the file that a hard link made by the command shares
	// newMode is set once the command may have changed its permissions.
	newMode bool
	// children holds what has been looked at; nil stands for a name that is absent.
	children map[string]*entry
	listed   bool
}

func (e *entry) Name() string               { return e.name }
func (e *entry) IsDir() bool                { return e != nil && e.kind.IsDir() }
func (e *entry) Type() fs.FileMode          { return e.kind }
func (e *entry) Info() (fs.FileInfo, error) { return os.Lstat(e.origin) }
func (e *entry) isLink() bool               { return e != nil && e.kind&fs.ModeSymlink != 0 }
func (e *entry) isFile() bool               { return e != nil && e.kind.IsRegular() }

func (e *entry) adopt(name string, child *entry) {
	if e.children == nil {
		e.children = map[string]*entry{}
	}
	if e.children[name] = child; child != nil {
		child.name = name
	}
}

func (e *entry) child(name string) *entry {
	if !e.IsDir() {
		return nil
	}
	if _, seen := e.children[name]; !seen && e.origin != "" {
		origin := join(e.origin, name)
		if info, err := os.Lstat(origin); err == nil {
			e.adopt(name, &entry{kind: info.Mode().Type(), origin: origin})
		}
	}
	return e.children[name]
}

// list returns a folder's entries by name. One that cannot be read is empty.
func (e *entry) list() []*entry {
	if !e.listed && e.origin != "" {
		found, _ := os.ReadDir(e.origin)
		for _, f := range found {
			if _, seen := e.children[f.Name()]; !seen {
				e.adopt(f.Name(), &entry{kind: f.Type(), origin: join(e.origin, f.Name())})
			}
		}
	}
	e.listed = true
	names := make([]string, 0, len(e.children))
	for name, child := range e.children {
		if child != nil {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	entries := make([]*entry, len(names))
	for i, name := range names {
		entries[i] = e.children[name]
	}
	return entries
}

// content returns a file's text, which may be unknown.
func (e *entry) content() string {
	switch {
	case !e.isFile():
		return unknown
	case e.origin == "":
		return e.text
	}
	return readSmall(e.origin)
}

// equals reports whether the real file at path has e's content and permissions.
func (e *entry) equals(path string) bool {
	content := e.content()
	own, err := e.Info()
	other, otherErr := os.Stat(path)
	if otherErr != nil || !known(content) || content != readSmall(path) {
		return false
	}
	return err != nil || own.Mode() == other.Mode() // A file that the command made has no mode to compare.
}

// readSmall returns the text of a regular file of modest size, or unknown.
func readSmall(path string) string {
	info, err := os.Stat(path)
	// Files under /proc claim to be empty, and may never end.
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxText {
		return unknown
	}
	if info.Size() == 0 {
		return ""
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return unknown
	}
	return string(data)
}

func (e *entry) target() string {
	if e.origin == "" {
		return e.text
	}
	target, _ := os.Readlink(e.origin)
	return target
}

// place is where a path leads.
type place struct {
	written string // absolute, with links as they were written
	real    string
	entry   *entry // nil if nothing is there
}

// locate resolves an absolute path as the kernel would. The last link is
// followed only if follow is set or the path ends in a slash.
func (d *disk) locate(path string, follow bool) place {
	at := place{written: filepath.Clean(path)}
	var trail []*entry // the entry of each folder in at.real, from the root down
	var rest []string
	enter := func(path string) {
		if volume := filepath.VolumeName(path); rooted(path) {
			path, at.real, trail = path[len(volume):], volume+string(filepath.Separator), []*entry{d.root(volume)}
		}
		rest = append(strings.Split(filepath.ToSlash(path), "/"), rest...)
	}
	enter(path)
	const maxLinks = 40
	climbed := false
	for links := 0; len(rest) > 0; {
		name := rest[0]
		rest = rest[1:]
		switch name {
		case "", ".":
		case "..":
			climbed = true
			at.real, trail = filepath.Dir(at.real), trail[:max(1, len(trail)-1)]
		default:
			next := trail[len(trail)-1].child(name)
			if next.isLink() && (follow || len(rest) > 0) && links < maxLinks {
				links++
				enter(next.target())
				continue
			}
			at.real, trail = join(at.real, name), append(trail, next)
		}
	}
	if climbed && strings.Contains(path, "..") {
		at.written = at.real // cleaning "link/.." away would name another file
	}
	at.entry = trail[len(trail)-1]
	return at
}

// join is filepath.Join for a clean folder and one name, which need no cleaning.
func join(dir, name string) string {
	const separator = string(filepath.Separator)
	return strings.TrimSuffix(dir, separator) + separator + name
}

func rooted(path string) bool { return filepath.IsAbs(path) || strings.HasPrefix(path, "/") }

func (d *disk) root(volume string) *entry {
	if d.volumes[volume] == nil {
		if d.volumes == nil {
			d.volumes = map[string]*entry{}
		}
		root := &entry{kind: fs.ModeDir, origin: volume + string(filepath.Separator)}
		root.adopt("dev", &entry{kind: fs.ModeDir}) // its links lead to our own descriptors
		d.volumes[volume] = root
	}
	return d.volumes[volume]
}

// put makes at hold e, or nothing if e is nil. Missing folders are assumed.
func (d *disk) put(at place, e *entry) {
	dir := filepath.Dir(at.real)
	if dir == at.real {
		return
	}
	parent := d.locate(dir, true)
	if !parent.entry.IsDir() {
		if parent.entry != nil {
			return
		}
		parent.entry = &entry{kind: fs.ModeDir}
		d.put(parent, parent.entry)
	}
	parent.entry.adopt(filepath.Base(at.real), e)
}

// child returns the place of a name in the folder at, without following it.
func (at place) child(name string) place {
	return place{join(at.written, name), join(at.real, name), at.entry.child(name)}
}

// bulky reports whether a folder is of a kind that is large and holds no rails.
// Walks leave it to the check after the call.
func (at place) bulky() bool {
	gitObjects := strings.HasSuffix(filepath.ToSlash(at.real), "/.git/objects")
	return gitObjects || among(at.entry.name, "node_modules .venv venv")
}
