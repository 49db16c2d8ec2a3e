package shell

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// A transfer is the way in which cp, mv, ln or their like put a file in its new place.
type transfer struct {
	move, symlink, hardlink, recursive bool
	keep                               bool // what exists stays
	through                            bool // an existing link is written through
	setsMode                           bool
	excluded                           []func(name string) status
}

func (how transfer) excludes(name string) bool {
	return slices.ContainsFunc(how.excluded, func(match func(string) status) bool { return match(name) != failed })
}

func (s *shell) transfer(name string, args []string) {
	valued := "-t -S --target-directory --target --suffix"
	if name == "install" {
		valued += " -m -o -g --mode --owner --group"
	}
	o := cmdline.Parse(args, valued)
	if name == "install" && o.Has("-d --directory") {
		s.mkdir(o.Operands...)
		return
	}
	how := transferOf(name, o)
	sources, dest := o.Operands, o.Value("-t --target-directory")
	into := dest != ""
	if len(sources) == 1 && name == "ln" && !into {
		dest, into = ".", true
	}
	if !into {
		if len(sources) < 2 {
			return
		}
		sources, dest = sources[:len(sources)-1], lastOf(sources)
		at, _ := s.locate(dest, name != "ln" || !o.Has("-n -h --no-dereference"))
		// A folder that is sent to a missing "name/" takes that name.
		spelledAsFolder := strings.HasSuffix(dest, "/") && (s.unseenFiles || !s.lookup(sources[0]).IsDir())
		isFolder := at.entry.IsDir() || len(sources) > 1 || spelledAsFolder
		into = isFolder && !o.Has("-T --no-target-directory")
	}
	for _, source := range sources {
		if name == "ln" && o.Has("-r --relative") {
			source = s.absolute(source)
		}
		switch {
		case !into:
			s.carry(source, dest, how)
		case o.Has("--parents"):
			s.carry(source, dest+"/"+source, how)
		default:
			s.carry(source, dest+"/"+path.Base(source), how)
		}
		if into && !known(path.Base(source)) {
			s.writeInto(dest)
		}
	}
}

func transferOf(name string, o *cmdline.Options) transfer {
	keep := o.Has("-n --no-clobber") || o.Value("--update") == "none"
	switch name {
	case "cp":
		return transfer{
			symlink: o.Has("-s --symbolic-link"), hardlink: o.Has("-l --link"), keep: keep,
			recursive: o.Has("-r -R -a --recursive --archive"), through: !o.Has("--remove-destination"),
		}
	case "mv":
		return transfer{move: true, recursive: true, keep: keep}
	case "install":
		return transfer{setsMode: true}
	}
	symlink := o.Has("-s --symbolic")
	return transfer{symlink: symlink, hardlink: !symlink, keep: !o.Has("-f -b --force --backup")}
}

// carry follows the transfer of one source to exactly dest.
func (s *shell) carry(source, dest string, how transfer) {
	from, _ := s.locate(source, !how.recursive)
	if from.entry == nil && strings.ContainsAny(source, "*?") {
		return // a glob that matched nothing
	}
	to, ok := s.locate(dest, how.through)
	if !ok {
		to, ok = s.target(dest, how.through)
	}
	switch {
	case !ok:
	case how.keep && to.entry != nil && !to.entry.IsDir():
		return
	case to.real == from.real && !how.symlink:
		return
	case how.symlink:
		s.record(to, Write{Kind: Replace})
		s.disk.put(to, &entry{kind: fs.ModeSymlink, text: source})
	case from.entry == nil && how.recursive && (to.entry.IsDir() || to.entry == nil && s.unseenFiles):
		s.writeInto(dest) // a file or a folder: only running would tell
	case !from.entry.IsDir() || how.recursive:
		s.copyTree(from, to, how, &treeCopy{top: to.real, budget: maxFields})
	}
	if how.move {
		s.removeAt(from)
	}
}

// A treeCopy is the copy of one source.
type treeCopy struct {
	top    string // where it goes; that may lie within the source, and is not copied again
	budget int    // how many more entries are followed
}

// copyTree reports each file that arrives at to, until the budget runs out.
func (s *shell) copyTree(from, to place, how transfer, whole *treeCopy) {
	if whole.budget--; whole.budget < 0 || !s.spend(4+len(to.real)/32) {
		s.unseenFiles = true
		return
	}
	if !from.entry.IsDir() {
		s.copyFile(from, to, how)
		return
	}
	children, listed := s.copiedEntries(from)
	s.unseenFiles = s.unseenFiles || !listed
	if !to.entry.IsDir() {
		to.entry = &entry{kind: fs.ModeDir}
		s.disk.put(to, to.entry)
	}
	for _, child := range children {
		if source := from.child(child.name); source.real != whole.top && !how.excludes(child.name) {
			s.copyTree(source, to.child(child.name), how, whole)
		}
	}
}

// copiedEntries lists a folder that is copied, or returns false if its files are left unseen.
func (s *shell) copiedEntries(dir place) ([]*entry, bool) {
	if dir.bulky() || dir.entry.name == ".git" {
		return nil, false
	}
	s.folders.pathMissed = true // The names of the copies are not known without the list.
	return s.listFolder(dir)
}

func (s *shell) copyFile(from, to place, how transfer) {
	if to.entry.IsDir() || how.keep && to.entry != nil {
		return
	}
	file := *cmp.Or(from.entry, &entry{text: unknown})
	w := Write{Kind: Replace}
	if how.through {
		w.Kind = Content
	}
	if file.isFile() && file.origin == "" {
		w.Text = knownText(file.text)
	}
	file.newMode = file.newMode || how.setsMode
	if source := file; to.entry != nil && !file.newMode && !how.hardlink {
		w.Spares = source.equals
	}
	if how.hardlink {
		file.twin = from.real
	} else if !how.move {
		file.twin = ""
	}
	s.record(to, w)
	s.disk.put(to, &file)
}

// rsync follows local copies that no filter but --exclude narrows.
func (s *shell) rsync(args []string) {
	o := cmdline.Parse(args, "-e -T --rsh --exclude")
	excludes := o.Values("--exclude")
	filtered := o.Has("-f -F -R --include-from --filter --files-from --relative --existing") ||
		len(o.Values("--exclude-from")) > len(excludes) // --exclude counts as its abbreviation
	remote := strings.Contains(lastOf(o.Operands), ":")
	if filtered || remote || o.Has("-n --dry-run --list-only") || len(o.Operands) < 2 {
		return
	}
	how := transfer{recursive: o.Has("-a -r --archive --recursive"), keep: o.Has("--ignore-existing")}
	how.move = o.Has("--remove-source-files") && len(excludes) == 0
	for _, glob := range excludes {
		how.excluded = append(how.excluded, wildcard(path.Base(strings.TrimRight(glob, "/*")), 0))
	}
	sources, dest := o.Operands[:len(o.Operands)-1], lastOf(o.Operands)
	for _, source := range sources {
		from, to := s.lookup(source), dest
		if !strings.HasSuffix(source, "/") && (from.IsDir() || s.lookup(dest).IsDir() || strings.HasSuffix(dest, "/")) {
			to += "/" + path.Base(source)
		}
		if old := s.lookup(to); o.Has("--delete-after") && from.IsDir() && old.IsDir() {
			for _, child := range old.list() {
				if from.child(child.name) == nil && !how.excludes(child.name) {
					s.remove(to+"/"+child.name, true)
				}
			}
		}
		s.carry(source, to, how)
	}
}
