package shell

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// printer follows the programs whose output commonly names files or holds commands.
func (s *shell) printer(name string, args []string) bool {
	switch o := cmdline.Parse(args, ""); {
	case name == "printf" && len(args) > 2 && args[0] == "-v":
		s.set(args[1], s.printf(args[2:]))
	case name == "find":
		s.find(args)
	case s.out == nil:
		return false
	case name == "echo":
		s.print(echo(args))
	case name == "printf":
		s.print(s.printf(cmdline.ParseLeading(args, "").Operands))
	case name == "cat":
		s.print(s.cat(o))
	case name == "sort" && len(o.Operands) == 0 && o.Only("-z -u"):
		s.print(s.sort(o))
	case name == "tr" && len(args) == 2 && args[0] == `\n` && among(args[1], `\0 \000`):
		s.print(strings.ReplaceAll(s.in.take(), "\n", "\x00"))
	case name == "seq":
		s.print(seq(args))
	case among(name, "pwd ls basename dirname realpath readlink which"):
		for _, line := range s.names(name, o) {
			s.print(line + "\n")
		}
	default:
		return false
	}
	return true
}

func echo(args []string) string {
	flags := ""
	for len(args) > 0 && len(args[0]) > 1 && args[0][0] == '-' && strings.Trim(args[0][1:], "neE") == "" {
		flags, args = flags+args[0], args[1:]
	}
	output := strings.Join(args, " ")
	if strings.Contains(flags, "e") {
		output, _, _ = expand.Format(nil, output, nil)
	}
	if !strings.Contains(flags, "n") {
		output += "\n"
	}
	return output
}

func seq(args []string) string {
	if len(args) == 1 {
		args = []string{"1", args[0]}
	}
	if len(args) != 2 {
		return unknown
	}
	first, errFirst := strconv.ParseInt(args[0], 10, 32)
	last, errLast := strconv.ParseInt(args[1], 10, 32)
	if errFirst != nil || errLast != nil || last-first > maxRounds {
		return unknown
	}
	var lines []byte
	for n := first; n <= last; n++ {
		lines = append(strconv.AppendInt(lines, n, 10), '\n')
	}
	return string(lines)
}

// sort follows the sorting of a pipe.
func (s *shell) sort(o *cmdline.Options) string {
	terminator := "\n"
	if o.Has("-z") {
		terminator = "\x00"
	}
	lines := slices.Sorted(slices.Values(records(s.in.take(), terminator)))
	if o.Has("-u") {
		lines = slices.Compact(lines)
	}
	return strings.Join(append(lines, ""), terminator)
}

func (s *shell) printf(args []string) string {
	if len(args) == 0 {
		return ""
	}
	var b strings.Builder
	for format, rest := args[0], args[1:]; s.spend(1); {
		output, used, err := expand.Format(nil, format, rest)
		if err != nil || !s.spend(len(output)/256) {
			break
		}
		b.WriteString(output)
		if rest = after(rest, used); used == 0 || len(rest) == 0 {
			return b.String()
		}
	}
	return unknown
}

func (s *shell) cat(o *cmdline.Options) string {
	if len(o.Flags) > 0 {
		return unknown
	}
	if len(o.Operands) == 0 {
		return s.in.take()
	}
	var b strings.Builder
	for _, file := range o.Operands {
		b.WriteString(s.read(file))
	}
	return b.String()
}

// names returns the lines printed by a program that prints paths.
func (s *shell) names(program string, o *cmdline.Options) []string {
	first := o.Operand(0)
	switch {
	case program == "ls" && o.Only("-1 -d") && allKnown(o.Operands):
		return s.ls(o)
	case program == "ls", !o.Only("-f -e -m -P -L"), !known(first):
	case len(o.Operands) > 1 && program != "basename":
	case program == "readlink" && len(o.Flags) == 0:
		if at, _ := s.locate(first, false); at.entry.isLink() {
			return []string{at.entry.target()}
		}
	case program == "pwd" && !o.Has("-P"):
		return []string{s.dir}
	case program == "basename":
		return []string{strings.TrimSuffix(path.Base(first), o.Operand(1))}
	case program == "dirname":
		return []string{path.Dir(strings.TrimSuffix(first, "/"))}
	case program == "which":
		return []string{s.which(first)}
	default:
		if at, ok := s.locate(cmp.Or(first, "."), true); ok {
			return []string{at.real}
		}
	}
	return []string{unknown}
}

func (s *shell) ls(o *cmdline.Options) []string {
	var lines []string
	dir, _ := s.locate(cmp.Or(o.Operand(0), "."), true)
	if len(o.Operands) < 2 && dir.entry.IsDir() && !o.Has("-d") {
		children, listed := s.listFolder(dir)
		if !listed {
			return []string{unknown}
		}
		for _, child := range children {
			if !strings.HasPrefix(child.name, ".") {
				lines = append(lines, child.name)
			}
		}
		return lines
	}
	for _, name := range o.Operands {
		if found := s.lookup(name); found == nil || found.IsDir() && !o.Has("-d") {
			name = unknown
		}
		lines = append(lines, name)
	}
	return lines
}

func (s *shell) which(name string) string {
	for _, dir := range filepath.SplitList(s.Get("PATH").Str) {
		if file := filepath.Join(dir, name); s.lookup(file).isFile() {
			return file
		}
	}
	return unknown
}
