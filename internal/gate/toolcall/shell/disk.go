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
	found   int // how many entries of the real one have been looked at
}

// entry is a file, folder or link. It implements [fs.DirEntry].
type entry struct {
	name   string
	kind   fs.FileMode
	disk   *disk  // counts the entries that are read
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
		if info, err := os.Lstat(join(e.origin, name)); err == nil {
			e.adoptReal(name, info.Mode().Type())
		} else {
			e.adopt(name, nil)
		}
	}
	return e.children[name]
}

func (e *entry) adoptReal(name string, kind fs.FileMode) {
	e.disk.found++
	e.adopt(name, &entry{kind: kind, disk: e.disk, origin: join(e.origin, name)})
}

// list returns a folder's entries by name. One that cannot be read is empty.
func (e *entry) list() []*entry {
	if !e.listed && e.origin != "" {
		found, _ := os.ReadDir(e.origin)
		for _, f := range found {
			if _, seen := e.children[f.Name()]; !seen {
				e.adoptReal(f.Name(), f.Type())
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
	const maxLinks, separator = 40, string(filepath.Separator)
	var volume string
	names, trail := make([]string, 0, 16), make([]*entry, 0, 16) // The trail has the root, then an entry for each name.
	enter := func(path string) string {
		if rooted(path) {
			volume = filepath.VolumeName(path)
			path, names, trail = path[len(volume):], names[:0], append(trail[:0], d.root(volume))
		}
		return filepath.ToSlash(path)
	}
	rest, climbed := enter(path), false
	for links, more := 0, true; more; {
		var name string
		name, rest, more = strings.Cut(rest, "/")
		switch name {
		case "", ".":
		case "..":
			climbed = true
			names, trail = names[:max(0, len(names)-1)], trail[:max(1, len(trail)-1)]
		default:
			next := trail[len(trail)-1].child(name)
			switch {
			case !next.isLink() || !follow && !more || links == maxLinks:
				names, trail = append(names, name), append(trail, next)
			case more:
				links, rest = links+1, enter(next.target())+"/"+rest
			default:
				links, rest, more = links+1, enter(next.target()), true
			}
		}
	}
	at := place{real: volume + separator + strings.Join(names, separator), entry: trail[len(trail)-1]}
	// Cleaning "link/.." away would name another file.
	if at.written = at.real; path != at.real && (!climbed || !strings.Contains(path, "..")) {
		at.written = filepath.Clean(path)
	}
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
		root := &entry{kind: fs.ModeDir, disk: d, origin: volume + string(filepath.Separator)}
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
