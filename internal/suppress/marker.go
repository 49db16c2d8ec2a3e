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

type zone byte

const (
	inCode zone = iota
	inString
	inComment
)

// find returns where the marker first stands in line, or -1.
func (m marker) find(line, comment string, inTest bool) int {
	var zones []zone
	line = strings.TrimSuffix(line, "\r")
	for from := 0; ; {
		i := strings.Index(line[from:], m.word)
		if i < 0 {
			return -1
		}
		if zones == nil {
			zones = zonesOf(line, comment)
		}
		at := from + i
		from = at + len(m.word)
		if zones[at] == m.zone && (m.fits == nil || m.fits(site{line[max(0, at-reach):at], line[from:min(len(line), from+reach)], inTest})) {
			return at
		}
	}
}

// reach bounds a site, so that a minified line costs no more than its length.
const reach = 200

// zonesOf tells for each byte of a line whether it is code, string or
// comment. It looks at this line alone: a lexer that carried state on would
// lose the rest of a file to one regular expression with a quote in it.
func zonesOf(line, comment string) []zone {
	zones := make([]zone, len(line))
	blocks := comment == "//"
	unclosed := ""
	for i := 0; i < len(line); {
		rest, length, z := line[i:], 1, inCode
		switch c := rest[0]; {
		case strings.HasPrefix(rest, comment), strings.HasPrefix(rest, "<!--"):
			length, z = len(rest), inComment
		case blocks && (strings.HasPrefix(rest, "/*") || i == 0 && strings.HasPrefix(strings.TrimSpace(line), "* ")):
			length, z = len(rest), inComment
			if end := strings.Index(rest, "*/"); end >= 0 {
				length = end + len("*/")
			}
		case (c == '"' || c == '\'' || c == '`') && strings.IndexByte(unclosed, c) < 0:
			if n := quotedLength(rest); n > 0 {
				length, z = n, inString
			} else {
				unclosed += string(c)
			}
		}
		for range length {
			zones[i] = z
			i++
		}
	}
	return zones
}

// quotedLength measures the string that opens text; 0 if it does not close.
func quotedLength(text string) int {
	for i := 1; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case text[0]:
			return i + 1
		}
	}
	return 0
}

// directive accepts a word that opens its comment.
func directive(s site) bool {
	before := strings.TrimRight(s.before, " \t")
	return wordEnd(s) && slices.ContainsFunc([]string{"//", "*", "#", "<!--"}, func(opener string) bool {
		return strings.HasSuffix(before, opener)
	})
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
