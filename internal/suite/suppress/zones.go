package suppress

import "strings"

type zone byte

const (
	inCode zone = iota
	inString
	inComment
)

// zonesOf tells for each byte of a file whether it is code, string or comment.
// Only what plainly opens a long string or comment, and is closed, runs past its
// line. So a regular expression with a quote in it cannot hide the rest of the file.
func (lang language) zonesOf(text string) []zone {
	zones := make([]zone, len(text))
	lastCloser := strings.LastIndex(text, "*/")
	for at := 0; at < len(text); {
		at = lang.markLine(text, at, lastCloser, zones)
	}
	return zones
}

// markLine marks text from start, and returns where it stopped: after the
// line, or after what runs past it.
func (lang language) markLine(text string, start, lastCloser int, zones []zone) int {
	line, _, _ := strings.Cut(text[start:], "\n")
	blocks := lang.comment == "//"
	unclosed := ""      // the quotes that were found not to close
	afterSlash := false // a regular expression may have begun
	for i := 0; i < len(line); {
		rest, length, z := line[i:], 1, inCode
		switch c := rest[0]; {
		case strings.HasPrefix(rest, lang.comment), strings.HasPrefix(rest, "<!--"):
			length, z = len(rest), inComment
		case blocks && strings.HasPrefix(rest, "/*") && start+i+len("/*") <= lastCloser &&
			(i == 0 || strings.IndexByte(" \t{", line[i-1]) >= 0):
			length, z = enclosed(text[start+i:], "/*", "*/"), inComment
		case blocks && (strings.HasPrefix(rest, "/*") || i == 0 && strings.HasPrefix(strings.TrimSpace(line), "* ")):
			length, z = len(rest), inComment
			if end := strings.Index(rest, "*/"); end >= 0 {
				length = end + len("*/")
			}
		case blocks && c == '\'' && i > 0 && isWordByte(line[i-1]): // An apostrophe in markup.
		case (c == '"' || c == '\'' || c == '`') && strings.IndexByte(unclosed, c) < 0:
			if n := lang.stringLength(rest, text[start+i:], afterSlash); n > 0 {
				length, z = n, inString
			} else {
				unclosed += string(c)
			}
		case c == '\\':
			length = min(2, len(rest))
		case c == '/':
			afterSlash = true
		}
		for range length {
			zones[start+i] = z
			i++
		}
		if i > len(line) {
			return start + i
		}
	}
	return start + len(line) + 1
}

// stringLength measures the string that opens both the rest of a line and the
// rest of its file; 0 if it does not close.
func (lang language) stringLength(line, file string, afterSlash bool) int {
	for _, quote := range lang.longQuotes {
		if !strings.HasPrefix(line, quote) {
			continue
		}
		if quote != "`" || lang.rawBackticks {
			return enclosed(file, quote, quote)
		}
		if !afterSlash && !startsWithAny(line, "`;", "`)", "`,") {
			return quotedLength(file)
		}
	}
	return quotedLength(line)
}

// enclosed measures text from its opener to the first closer; 0 if there is none.
func enclosed(text, opener, closer string) int {
	if end := strings.Index(text[len(opener):], closer); end >= 0 {
		return len(opener) + end + len(closer)
	}
	return 0
}

// quotedLength measures a string with escapes; 0 if it does not close.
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
