package shell

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"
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
	o := parseOptions(args, valued)
	if name == "install" && o.has("-d --directory") {
		s.mkdir(o.operands...)
		return
	}
	how := transferOf(name, o)
	sources, dest := o.operands, o.value("-t --target-directory")
	into := dest != ""
	if len(sources) == 1 && name == "ln" && !into {
		dest, into = ".", true
	}
	if !into {
		if len(sources) < 2 {
			return
		}
		sources, dest = sources[:len(sources)-1], lastOf(sources)
		at, _ := s.locate(dest, name != "ln" || !o.has("-n -h --no-dereference"))
		into = !o.has("-T --no-target-directory") && (at.entry.IsDir() || len(sources) > 1 ||
			strings.HasSuffix(dest, "/") && (s.unseenFiles || !s.lookup(sources[0]).IsDir()))
	}
	for _, source := range sources {
		if name == "ln" && o.has("-r --relative") {
			source = s.absolute(source)
		}
		switch {
		case !into:
			s.carry(source, dest, how)
		case o.has("--parents"):
			s.carry(source, dest+"/"+source, how)
		default:
			s.carry(source, dest+"/"+path.Base(source), how)
		}
		if into && !known(path.Base(source)) {
			s.writeInto(dest)
		}
	}
}

func transferOf(name string, o *options) transfer {
	keep := o.has("-n --no-clobber") || o.value("--update") == "none"
	switch name {
	case "cp":
		return transfer{
			symlink: o.has("-s --symbolic-link"), hardlink: o.has("-l --link"), keep: keep,
			recursive: o.has("-r -R -a --recursive --archive"), through: !o.has("--remove-destination"),
		}
	case "mv":
		return transfer{move: true, recursive: true, keep: keep}
	case "install":
		return transfer{setsMode: true}
	}
	symlink := o.has("-s --symbolic")
	return transfer{symlink: symlink, hardlink: !symlink, keep: !o.has("-f -b --force --backup")}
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
	case ok && how.keep && to.entry != nil && !to.entry.IsDir(), ok && to.real == from.real && !how.symlink:
		return
	case !ok:
	case how.symlink:
		s.record(to, Write{Kind: Replace})
		s.disk.put(to, &entry{kind: fs.ModeSymlink, text: source})
	case from.entry == nil && how.recursive && (to.entry.IsDir() || to.entry == nil && s.unseenFiles):
		s.writeInto(dest) // a file or a folder: only running would tell
	case !from.entry.IsDir() || how.recursive:
		budget := maxFields
		s.copyTree(from, to, how, &budget)
	}
	if how.move {
		s.removeAt(from)
	}
}

// copyTree reports each file that arrives at to, until budget runs out.
func (s *shell) copyTree(from, to place, how transfer, budget *int) {
	if *budget--; *budget < 0 || !s.spend(4+len(to.real)/32) {
		s.unseenFiles = true
		return
	}
	if !from.entry.IsDir() {
		s.copyFile(from, to, how)
		return
	}
	children := from.entry.list()
	if !to.entry.IsDir() {
		to.entry = &entry{kind: fs.ModeDir}
		s.disk.put(to, to.entry)
	}
	if from.bulky() || from.entry.name == ".git" {
		s.unseenFiles = true
		return
	}
	for _, child := range children {
		if child != to.entry && !how.excludes(child.name) {
			s.copyTree(from.child(child.name), to.child(child.name), how, budget)
		}
	}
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
	o := parseOptions(args, "-e -T --rsh --exclude")
	excludes := o.values("--exclude")
	filtered := o.has("-f -F -R --include-from --filter --files-from --relative --existing") ||
		len(o.values("--exclude-from")) > len(excludes) // --exclude counts as its abbreviation
	if filtered || o.has("-n --dry-run --list-only") || len(o.operands) < 2 || strings.Contains(lastOf(o.operands), ":") {
		return
	}
	how := transfer{recursive: o.has("-a -r --archive --recursive"), keep: o.has("--ignore-existing")}
	how.move = o.has("--remove-source-files") && len(excludes) == 0
	for _, glob := range excludes {
		how.excluded = append(how.excluded, wildcard(path.Base(strings.TrimRight(glob, "/*")), 0))
	}
	sources, dest := o.operands[:len(o.operands)-1], lastOf(o.operands)
	for _, source := range sources {
		from, to := s.lookup(source), dest
		if !strings.HasSuffix(source, "/") && (from.IsDir() || s.lookup(dest).IsDir() || strings.HasSuffix(dest, "/")) {
			to += "/" + path.Base(source)
		}
		if old := s.lookup(to); o.has("--delete-after") && from.IsDir() && old.IsDir() {
			for _, child := range old.list() {
				if from.child(child.name) == nil && !how.excludes(child.name) {
					s.remove(to+"/"+child.name, true)
				}
			}
		}
		s.carry(source, to, how)
	}
}
