package suppress

import (
	"slices"
	"strings"
)

// A marker is one spelling of a suppression.
type marker struct {
	name string
	word string          // text that every use contains
	zone zone            // where the word must stand
	fits func(site) bool // whether a use of the word is the marker; nil if every use is
}

// A site is what surrounds a word on its line.
type site struct {
	before, after string
	inTest        bool
}

// find returns where the marker first stands in line, or -1.
func (m marker) find(line string, inTest bool, zoneAt func(column int) zone) int {
	line = strings.TrimSuffix(line, "\r")
	for from := 0; ; {
		i := strings.Index(line[from:], m.word)
		if i < 0 {
			return -1
		}
		at := from + i
		from = at + len(m.word)
		around := site{line[max(0, at-reach):at], line[from:min(len(line), from+reach)], inTest}
		if (m.fits == nil || m.fits(around)) && zoneAt(at) == m.zone {
			return at
		}
	}
}

// reach bounds a site, so that a minified line costs no more than its length.
const reach = 200

// directive accepts a word that opens its comment.
func directive(s site) bool {
	before := strings.TrimRight(s.before, " \t")
	return wordEnd(s) && endsWithAny(before, "//", "*", "#", "<!--")
}

// afterTool accepts the word of a comment such as "# tool: word".
func afterTool(s site, tool string) bool {
	before, ok := strings.CutSuffix(strings.TrimRight(s.before, " \t"), tool+":")
	return ok && directive(site{before: before, after: s.after})
}

func wordStart(s site) bool { return s.before == "" || !isWordByte(s.before[len(s.before)-1]) }
func wordEnd(s site) bool   { return s.after == "" || !isWordByte(s.after[0]) }

func isWordByte(c byte) bool {
	return c == '_' || c == '$' || c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= 0x80
}

// trailingChain returns the dotted name that ends text, such as "test.describe".
func trailingChain(text string) string {
	i := len(text)
	for i > 0 && (text[i-1] == '.' || isWordByte(text[i-1])) {
		i--
	}
	return text[i:]
}

func startsWithDigit(text string) bool { return text != "" && text[0] >= '0' && text[0] <= '9' }

func startsWithAny(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(text, p) })
}

func endsWithAny(text string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(text, s) })
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(p string) bool { return strings.Contains(text, p) })
}
