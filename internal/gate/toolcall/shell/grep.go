package shell

import (
	"regexp"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// grep follows the filtering of a pipe, the test of one file with -q, and the listing of files with -l.
func (s *shell) grep(o *cmdline.Options) status {
	if o.Has(grepLists) {
		s.grepFiles(o)
		return unsure
	}
	input, quiet := unknown, o.Has("-q")
	switch {
	case !o.Only("-q -s -v -i -x -E -F"), !quiet && s.out == nil:
	case len(o.Operands) == 1:
		input = s.in.take()
	case len(o.Operands) == 2 && quiet && !s.unseenFiles:
		input = s.read(o.Operands[1])
	}
	if input == unknown || !s.spend(len(input)/64) {
		s.print(unknown)
		return unsure
	}
	match, result := matcher(grepRegexp(o)), failed
	for line := range strings.Lines(input) {
		selected := match(strings.TrimSuffix(line, "\n"))
		if o.Has("-v") {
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

func grepRegexp(o *cmdline.Options) string {
	expr := goRegexp(o.Operand(0), o.Has("-E"))
	if o.Has("-F") {
		expr = regexp.QuoteMeta(o.Operand(0))
	}
	if expr = strings.ReplaceAll(expr, "\n", "|"); o.Has("-x") {
		expr = "^(?:" + expr + ")$"
	}
	if o.Has("-w") {
		expr = `(?:^|[^\pL\pN_])(?:` + expr + `)(?:$|[^\pL\pN_])`
	}
	if o.Has("-i") {
		return "(?i)" + expr
	}
	return expr
}
