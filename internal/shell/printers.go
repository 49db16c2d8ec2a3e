package shell

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// printer follows the programs whose output commonly names files or holds commands.
func (s *shell) printer(name string, args []string) bool {
	switch {
	case name == "printf" && len(args) > 2 && args[0] == "-v":
		s.set(args[1], s.printf(args[2:]))
	case name == "find":
		s.find(args)
	case s.out == nil:
		return false
	case name == "echo":
		s.print(echo(args))
	case name == "printf":
		s.print(s.printf(leadingOptions(args, "").operands))
	case name == "seq":
		s.print(seq(args))
	case among(name, "cat sort head tail grep tr"):
		if !readsOnly(append([]string{name}, args...)) {
			return false
		}
		s.print(s.filter(name, args))
	case among(name, "pwd ls basename dirname realpath readlink which"):
		for _, line := range s.names(name, parseOptions(args, "")) {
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

// filter returns the output of the plainest uses of the text filters.
func (s *shell) filter(name string, args []string) string {
	o := parseOptions(args, "-n")
	switch {
	case name == "cat" && len(o.flags) == 0:
		if len(args) == 0 {
			return s.in.take()
		}
		var b strings.Builder
		for _, file := range o.operands {
			b.WriteString(s.read(file))
		}
		return b.String()
	case name == "tr" && len(args) == 2 && args[0] == `\n` && among(args[1], `\0 \000`):
		return strings.ReplaceAll(s.in.take(), "\n", "\x00")
	case name == "grep" && len(o.operands) != 1, name != "grep" && len(o.operands) != 0:
		return unknown
	}
	all := s.in.take()
	if !known(all) || !s.spend(len(all)/64) {
		return unknown
	}
	return strings.Join(filterLines(name, args, o, slices.Collect(strings.Lines(all))), "")
}

func filterLines(name string, args []string, o options, lines []string) []string {
	count, err := strconv.Atoi(cmp.Or(o.value("-n"), strings.TrimPrefix(lastOf(args), "-"), "10"))
	counted := err == nil && count >= 0 && !strings.Contains(o.value("-n"), "+")
	switch {
	case name == "sort" && len(args) == 0:
		slices.Sort(lines)
		return lines
	case name == "head" && counted:
		return lines[:min(count, len(lines))]
	case name == "tail" && counted:
		return lines[max(0, len(lines)-count):]
	case name == "grep" && len(o.flags) == len(o.values("-v -E")):
		match := matcher("(?m)" + goRegexp(o.operands[0], o.has("-E")))
		keep := statusOf(!o.has("-v"))
		return slices.DeleteFunc(lines, func(line string) bool { return match(strings.TrimSuffix(line, "\n")) != keep })
	}
	return []string{unknown}
}

// names returns the lines printed by a program that prints paths.
func (s *shell) names(program string, o options) []string {
	first := o.operand(0)
	switch {
	case program == "ls" && len(o.flags) == len(o.values("-1 -d")):
		return s.ls(o)
	case len(o.operands) > 1 && program != "basename", len(o.flags) > len(o.values("-f -e -m -P -L")), !known(first):
	case program == "pwd" && !o.has("-P"):
		return []string{s.dir}
	case program == "basename":
		return []string{strings.TrimSuffix(path.Base(first), o.operand(1))}
	case program == "dirname":
		return []string{path.Dir(strings.TrimSuffix(first, "/"))}
	case program == "which":
		return []string{s.which(first)}
	case program == "readlink" && len(o.flags) == 0:
		if at, _ := s.locate(first, false); at.entry.isLink() {
			return []string{at.entry.target()}
		}
	default:
		if at, ok := s.locate(cmp.Or(first, "."), true); ok {
			return []string{at.real}
		}
	}
	return []string{unknown}
}

func (s *shell) ls(o options) []string {
	var lines []string
	if dir := s.lookup(cmp.Or(o.operand(0), ".")); len(o.operands) < 2 && dir.IsDir() && !o.has("-d") {
		for _, child := range dir.list() {
			if s.spend(1) && !strings.HasPrefix(child.name, ".") {
				lines = append(lines, child.name)
			}
		}
		return lines
	}
	for _, name := range o.operands {
		if found := s.lookup(name); found == nil || found.IsDir() && !o.has("-d") {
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
