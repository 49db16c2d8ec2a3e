package shell

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// builtin follows the commands that change the shell's own state or flow.
func (s *shell) builtin(name string, args []string) (status, bool) {
	switch name {
	case "true", ":":
	case "false":
		return failed, true
	case "test":
		return s.test(args), true
	case "[":
		return s.test(args[:max(0, len(args)-1)]), true
	case "cd", "pushd", "popd":
		return s.cd(name, args), true
	case "break":
		return s.leave(breakLoop, args), true
	case "continue":
		return s.leave(continueLoop, args), true
	case "return":
		return s.leave(leaveFunction, args), true
	case "exit":
		return s.leave(leaveShell, args), true
	case "eval":
		return s.script(strings.Join(cmdline.ParseLeading(args, "").Operands, " ")), true
	case "source", ".":
		return s.source(args), true
	case "read":
		return s.readLine(args), true
	case "mapfile", "readarray":
		s.mapfile(args)
	case "trap":
		s.trap(args)
	case "getopts":
		s.forgetVariables()
		return unsure, true
	case "set":
		s.setOptions(args)
	case "shopt":
		s.shopt(args)
	case "shift":
		n, err := strconv.Atoi(cmp.Or(lastOf(args), "1"))
		if err != nil || n < 0 || n >= len(s.args) {
			return failed, true
		}
		s.args = append([]string{s.args[0]}, s.args[1+n:]...)
	case "unset":
		s.unset(cmdline.Parse(args, "").Operands)
	default:
		return unsure, false
	}
	return succeeded, true
}

// trap looks only for switches in the code that is put aside, since when it runs is not known.
// What it writes is left to the check after the call.
func (s *shell) trap(args []string) {
	code := cmdline.ParseLeading(args, "").Operand(0)
	found := s.trial(func(child *shell) { child.script(code) })
	s.report.Switches = append(s.report.Switches, found.Switches...)
	s.report.Entered = append(s.report.Entered, found.Entered...)
	s.report.Background = s.report.Background || found.Background
}

func (s *shell) unset(names []string) {
	for _, name := range names {
		if whole, _, element := strings.Cut(name, "["); element {
			s.set(whole, unknown)
		}
		s.vars[name] = expand.Variable{}
		delete(s.funcs, name)
	}
}

func (s *shell) cd(name string, args []string) status {
	o, from := cmdline.Parse(args, ""), s.dir
	to := o.Operand(0)
	switch {
	case name == "popd" && len(s.pushed) > 0:
		to, s.pushed = lastOf(s.pushed), s.pushed[:len(s.pushed)-1]
	case name != "cd" && to == "":
		to = unknown
	case len(o.Operands) == 0:
		to = s.Get("HOME").Str
	case to == "-":
		to = s.Get("OLDPWD").Str
	}
	if !s.chdir(to, o.Has("-P")) {
		return failed
	}
	if name == "pushd" {
		s.pushed = append(s.pushed, from)
	}
	if name != "cd" || o.Operand(0) == "-" {
		s.print(s.dir + "\n")
	}
	s.set("OLDPWD", from)
	if !known(s.dir) {
		return unsure
	}
	return succeeded
}

// chdir enters a folder unless it is known not to be one.
func (s *shell) chdir(to string, physical bool) bool {
	if to = s.absolute(cmp.Or(to, ".")); known(to) && !physical {
		to = filepath.Clean(to)
	}
	at, ok := s.locate(to, true)
	switch {
	case !ok:
		s.dir = unknown
	case !at.entry.IsDir() && (at.entry != nil || !s.unseenFiles):
		return false
	case physical:
		s.dir = at.real
	default:
		s.dir = to
	}
	if ok {
		s.report.Entered = append(s.report.Entered, at.real)
	}
	return true
}

func (s *shell) source(args []string) status {
	if len(args) == 0 {
		return failed
	}
	if outer := s.args; len(args) > 1 {
		s.args = args
		defer func() { s.args = outer }()
	}
	s.script(cmp.Or(s.ownScript(args[0]), unknown))
	if s.jump == leaveFunction {
		s.jump = noJump
	}
	return unsure
}

// ownScript returns the text of a script that this command wrote or pipes in,
// or "". A script that was on the disk already is a program like any other.
func (s *shell) ownScript(path string) string {
	if file := s.lookup(path); path == "/dev/stdin" || file.isFile() && file.origin == "" {
		return s.read(path)
	}
	return ""
}

func (s *shell) readLine(args []string) status {
	o := cmdline.ParseLeading(args, "-a -d -i -n -N -p -t -u")
	names, delimiter := o.Operands, "\n"
	if len(names) == 0 {
		names = []string{"REPLY"}
	}
	if o.Has("-d") {
		delimiter = (o.Value("-d") + "\x00")[:1]
	}
	line, rest, found := strings.Cut(s.in.peek(), delimiter)
	if !known(line) || o.Has("-n -N -u") || !s.spend(len(line)/16) {
		for _, name := range append(o.Values("-a"), names...) {
			s.set(name, unknown)
		}
		return unsure
	}
	s.in.text = rest
	config := &expand.Config{Env: s}
	if o.Has("-a") {
		s.vars[o.Value("-a")] = array(expand.ReadFields(config, line, -1, o.Has("-r")))
		return statusOf(found)
	}
	for i, field := range expand.ReadFields(config, line, len(names), o.Has("-r")) {
		s.set(names[i], field)
	}
	return statusOf(found)
}

func (s *shell) mapfile(args []string) {
	o := cmdline.ParseLeading(args, "-d -n -O -s -u -C -c")
	lines := []string{unknown}
	if len(o.Flags) == 1 && o.Has("-t") {
		lines = records(s.in.take(), "\n")
	}
	s.vars[cmp.Or(o.Operand(0), "MAPFILE")] = array(lines)
}

// records splits text that ends each record with a terminator.
func records(text, terminator string) []string {
	return slices.DeleteFunc(strings.Split(text, terminator), func(record string) bool { return record == "" })
}

func (s *shell) setOptions(args []string) {
	for len(args) > 0 && args[0] != "--" && strings.IndexAny(args[0], "+-") == 0 {
		on, letters := args[0][0] == '-', args[0]
		long := ""
		if args = args[1:]; strings.HasSuffix(letters, "o") && len(args) > 0 {
			long, args = args[0], args[1:]
		}
		if strings.Contains(letters, "e") || long == "errexit" {
			s.errexit = on
		}
		if strings.Contains(letters, "C") || long == "noclobber" {
			s.noClobber = on
		}
		if strings.Contains(letters, "f") || long == "noglob" {
			s.globs.off = on
		}
	}
	if len(args) > 0 {
		s.args = append([]string{s.args[0]}, cmdline.ParseLeading(args, "").Operands...)
	}
}

func (s *shell) shopt(args []string) {
	o := cmdline.Parse(args, "")
	if !o.Has("-s -u") {
		return
	}
	for _, name := range o.Operands {
		switch on := o.Has("-s"); name {
		case "globstar":
			s.globs.star = on
		case "dotglob":
			s.globs.dot = on
		case "nocaseglob":
			s.globs.noCase = on
		case "nullglob":
			s.globs.null = on
		}
	}
}
