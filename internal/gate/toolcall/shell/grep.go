package shell

import (
	"regexp"
	"strings"
)

// grep follows the filtering of a pipe, and the test of one file with -q. It searches no folders.
func (s *shell) grep(o *options) status {
	input, quiet := unknown, o.has("-q")
	switch {
	case !o.only("-q -s -v -i -x -E -F"), !quiet && s.out == nil:
	case len(o.operands) == 1:
		input = s.in.take()
	case len(o.operands) == 2 && quiet && !s.unseenFiles:
		input = s.read(o.operands[1])
	}
	if input == unknown || !s.spend(len(input)/64) {
		s.print(unknown)
		return unsure
	}
	match, result := matcher(grepRegexp(o)), failed
	for line := range strings.Lines(input) {
		selected := match(strings.TrimSuffix(line, "\n"))
		if o.has("-v") {
			selected = selected.not()
		}
		if result = or(result, selected); selected == unsure {
			line = unknown + "\n"
		}
		if selected != failed && !quiet {
			s.print(line)
		}
	}
	return result
}

func grepRegexp(o *options) string {
	expr := goRegexp(o.operand(0), o.has("-E"))
	if o.has("-F") {
		expr = regexp.QuoteMeta(o.operand(0))
	}
	if expr = strings.ReplaceAll(expr, "\n", "|"); o.has("-x") {
		expr = "^(?:" + expr + ")$"
	}
	if o.has("-i") {
		return "(?i)" + expr
	}
	return expr
}
