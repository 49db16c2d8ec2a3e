package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

const xargsValued = "-a -d -E -I -J -L -n -P -s -i? -l? -e? --arg-file --delimiter --max-args --max-procs"

func (s *shell) xargs(args []string) status {
	o := cmdline.ParseLeading(args, xargsValued)
	command := o.Operands
	if len(command) == 0 {
		command = []string{"echo"}
	}
	mark := ""
	if o.Has("-I -J -i --replace") {
		mark = cmp.Or(o.Value("-I -J -i --replace"), "{}")
	}
	items := xargsItems(s.read(cmp.Or(o.Value("-a --arg-file"), "-")), o, mark != "")
	s.in = &input{}
	size, err := strconv.Atoi(o.Value("-n -L --max-args"))
	switch {
	case mark != "":
		size = 1
	case len(items) == 0 && !o.Has("-r --no-run-if-empty"):
		s.run(command)
	case err != nil || size < 1:
		size = len(items)
	}
	defer s.enterLoop()()
	for batch := range slices.Chunk(items, max(1, size)) {
		if mark != "" {
			s.runAlone(replaceAll(command, mark, batch[0]))
		} else {
			s.runAlone(slices.Concat(command, batch))
		}
		if !s.mayRepeat() {
			break
		}
	}
	return unsure
}

// runAlone runs one of the commands that xargs or find starts.
func (s *shell) runAlone(argv []string) {
	s.process(func(child *shell) status { return child.run(argv) })
}

func xargsItems(all string, o *cmdline.Options, byLine bool) []string {
	switch {
	case o.Has("-0 --null"):
		return records(all, "\x00")
	case o.Has("-d --delimiter"):
		return records(all, echo([]string{"-ne", o.Value("-d --delimiter")}))
	case byLine:
		return records(all, "\n")
	}
	return splitQuoted(all)
}

func replaceAll(words []string, mark, with string) []string {
	replaced := make([]string, len(words))
	for i, word := range words {
		replaced[i] = unknown
		if strings.Count(word, mark)*len(with) <= maxValue {
			replaced[i] = strings.ReplaceAll(word, mark, with)
		}
	}
	return replaced
}

// splitQuoted splits at blanks outside quotes, as xargs, env -S and git aliases do.
func splitQuoted(line string) []string {
	var b strings.Builder
	var quote byte
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote != 0:
			b.WriteByte(c)
		case c == '"' || c == '\'':
			quote = c
		case c == '\\' && i+1 < len(line):
			i++
			b.WriteByte(line[i])
		case c == ' ' || c == '\t' || c == '\n':
			b.WriteByte(0)
		default:
			b.WriteByte(c)
		}
	}
	return records(b.String(), "\x00")
}
