package shell

import (
	"cmp"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

func (s *shell) rm(name string, args []string) {
	o := cmdline.Parse(args, "")
	for _, file := range o.Operands {
		if base := path.Base(file); base != "." && base != ".." { // rm refuses these
			s.remove(file, o.Has("-r -R --recursive") || strings.HasPrefix(name, "trash"))
		}
	}
}

// touch counts only where it creates a file: times are not content.
func (s *shell) touch(args []string) {
	if o := cmdline.Parse(args, "-d -r -t --date --reference"); !o.Has("-c -h --no-create") {
		for _, file := range o.Operands {
			s.extend(file, "")
		}
	}
}

func (s *shell) tee(args []string) {
	o, content := cmdline.Parse(args, ""), s.in.take()
	for _, file := range o.Operands {
		if o.Has("-a --append") {
			s.extend(file, content)
		} else {
			s.write(file, content)
		}
	}
	s.print(content)
}

func (s *shell) dd(args []string) {
	for _, arg := range args {
		if file, ok := strings.CutPrefix(arg, "of="); ok {
			s.write(file, unknown)
		}
	}
}

func (s *shell) mktemp(args []string) {
	o := cmdline.Parse(args, "-p --suffix")
	name := cmp.Or(o.Operand(0), "tmp.XXX") + o.Value("--suffix")
	if len(o.Operands) == 0 || o.Has("-p -t --tmpdir") {
		name = cmp.Or(o.Value("-p --tmpdir"), s.host.Getenv("TMPDIR"), "/tmp") + "/" + name
	}
	name = strings.Replace(name, "XXX", AnyName+strconv.Itoa(s.steps), 1)
	switch {
	case o.Has("-u --dry-run"):
	case o.Has("-d --directory"):
		s.mkdir(name)
	default:
		s.write(name, "")
	}
	s.print(name + "\n")
}

func (s *shell) mkdir(paths ...string) {
	for _, path := range paths {
		if at, ok := s.locate(path, true); ok && at.entry == nil {
			s.disk.put(at, &entry{kind: fs.ModeDir})
		}
	}
}

// rename follows both util-linux's `rename FROM TO FILE...` and Perl's `rename s/FROM/TO/ FILE...`.
func (s *shell) rename(args []string) {
	o := cmdline.Parse(args, "")
	if o.Has("-n --no-act --nono --dry-run") {
		return
	}
	files := after(o.Operands, 2)
	renames := func(file string) bool { return strings.Contains(file, o.Operand(0)) }
	if script := parseSed(o.Operand(0), true); len(script.edits) > 0 {
		files = after(o.Operands, 1)
		renames = func(file string) bool { return script.changes(file) == succeeded }
	}
	for _, file := range files {
		if renames(file) {
			s.remove(file, true)
		}
	}
}
