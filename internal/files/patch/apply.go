package patch

import (
	"slices"
	"strings"
)

// A hunk replaces the lines before by the lines after, somewhere past the line
// anchor.
type hunk struct {
	anchor        string
	before, after []string
	atEnd         bool
}

// Apply returns the file's content after the patch. It reports false when a
// hunk does not match exactly: clients then guess, each in its own way.
func (f File) Apply(content []byte) ([]byte, bool) {
	if f.Op == Delete {
		return nil, true
	}
	var rest, done []string
	if f.Op == Update {
		rest = slices.Collect(strings.Lines(string(content)))
		if last := len(rest) - 1; last >= 0 && !strings.HasSuffix(rest[last], "\n") {
			rest[last] += "\n"
		}
	}
	for _, h := range hunks(f.body) {
		at := h.find(rest)
		if at < 0 {
			return nil, false
		}
		done = append(append(done, rest[:at]...), h.after...)
		rest = rest[at+len(h.before):]
	}
	return []byte(strings.Join(append(done, rest...), "")), true
}

func hunks(body string) []hunk {
	all := []hunk{{}}
	for line := range strings.Lines(body) {
		line = strings.TrimRight(line, "\r\n") + "\n"
		h := &all[len(all)-1]
		switch line[0] {
		case '@':
			all = append(all, hunk{anchor: strings.TrimSpace(strings.TrimPrefix(line, "@@"))})
		case '*':
			h.atEnd = true
		case '-':
			h.before = append(h.before, line[1:])
		case '+':
			h.after = append(h.after, line[1:])
		case ' ', '\n':
			line = strings.TrimPrefix(line, " ")
			h.before, h.after = append(h.before, line), append(h.after, line)
		}
	}
	return slices.DeleteFunc(all, func(h hunk) bool { return len(h.before)+len(h.after) == 0 })
}

// find returns where the hunk applies, or -1. One that only adds goes last.
func (h hunk) find(lines []string) int {
	start := 0
	if h.atEnd || len(h.before) == 0 {
		start = max(0, len(lines)-len(h.before))
	} else if h.anchor != "" {
		start = 1 + slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == h.anchor })
	}
	for at := start; at+len(h.before) <= len(lines); at++ {
		if slices.Equal(lines[at:at+len(h.before)], h.before) {
			return at
		}
	}
	return -1
}
