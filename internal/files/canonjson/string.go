package canonjson

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// The characters with a short escape, and the letters of those escapes.
const (
	escapedChars  = "\"\\\b\f\n\r\t"
	escapeLetters = `"\bfnrt`
)

// Quote returns text as a JSON string.
func Quote(text string) string {
	out := []byte{'"'}
	for _, r := range text {
		out = appendRune(out, r)
	}
	return string(append(out, '"'))
}

// appendLiteral respells a JSON string. It works on the literal rather than its
// value, because a Go string cannot hold the lone surrogates that JavaScript keeps.
func appendLiteral(out []byte, literal string) []byte {
	for {
		plain, rest, found := strings.Cut(literal, `\`)
		out = append(out, plain...)
		if !found || rest == "" {
			return out
		}
		var r rune
		r, literal = unescape(rest)
		out = appendRune(out, r)
	}
}

// unescape reads the escape that follows a backslash.
func unescape(s string) (r rune, rest string) {
	if i := strings.IndexByte(escapeLetters, s[0]); i >= 0 {
		return rune(escapedChars[i]), s[1:]
	}
	if s[0] != 'u' || len(s) < 5 {
		return rune(s[0]), s[1:]
	}
	r, rest = codeUnit(s[1:5]), s[5:]
	if len(rest) >= 6 && rest[:2] == `\u` {
		if pair := utf16.DecodeRune(r, codeUnit(rest[2:6])); pair != utf8.RuneError {
			return pair, rest[6:]
		}
	}
	return r, rest
}

func codeUnit(hex string) rune {
	n, _ := strconv.ParseUint(hex, 16, 16) // The JSON is valid.
	return rune(n)
}

func appendRune(out []byte, r rune) []byte {
	if i := strings.IndexRune(escapedChars, r); i >= 0 {
		return append(out, '\\', escapeLetters[i])
	}
	if r < ' ' || utf16.IsSurrogate(r) {
		return fmt.Appendf(out, `\u%04x`, r)
	}
	return utf8.AppendRune(out, r)
}
