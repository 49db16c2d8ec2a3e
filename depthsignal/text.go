package depthsignal

import (
	"strconv"
	"strings"
)

// longString is the size past which a string is text, never a name or an id.
const longString = 256

// outline appends line to dst with each long string replaced by its size, as in
// "\#1234;", which is no valid JSON escape. gjson reads a value once for each
// level above it, so this halves the time that long tool results take.
func outline(dst []byte, line string) []byte {
	copied := 0
	for at := 0; ; {
		next := strings.IndexByte(line[at:], '"')
		if next < 0 {
			return append(dst, line[copied:]...)
		}
		start := at + next
		at = start + stringSize(line[start:])
		if at-start > longString {
			dst = append(append(dst, line[copied:start]...), `"\#`...)
			dst = append(strconv.AppendInt(dst, int64(textSize(line[start:at])), 10), `;"`...)
			copied = at
		}
	}
}

// stringSize returns the length of the JSON string that s starts with, quotes included.
func stringSize(s string) int {
	for at := 1; ; at++ {
		next := strings.IndexByte(s[at:], '"')
		if next < 0 {
			return len(s)
		}
		at += next
		slashes := 0
		for s[at-1-slashes] == '\\' {
			slashes++
		}
		if slashes%2 == 0 {
			return at + 1
		}
	}
}

// textSize returns the size of a JSON value, or of an outline of one, once its
// escapes are decoded, and without its quotes if it is a string.
func textSize(raw string) int {
	raw = unquote(raw)
	size := len(raw)
	for {
		at := strings.IndexByte(raw, '\\')
		if at < 0 || at+1 == len(raw) {
			return size
		}
		written, decoded := 2, 1
		switch {
		case raw[at+1] == 'u' && at+6 <= len(raw):
			written, decoded = 6, unitSize(raw[at+2:at+6])
		case raw[at+1] == '#':
			if digits, _, ok := strings.Cut(raw[at+2:min(at+12, len(raw))], ";"); ok {
				n, _ := strconv.ParseUint(digits, 10, 30)
				written, decoded = len(`\#;`)+len(digits), int(n)
			}
		}
		size += decoded - written
		raw = raw[at+written:]
	}
}

// unitSize returns how many bytes of UTF-8 a UTF-16 unit, in hexadecimal, stands for.
func unitSize(hex string) int {
	switch unit, _ := strconv.ParseUint(hex, 16, 16); {
	case unit < 0x80:
		return 1
	case unit < 0x800, 0xd800 <= unit && unit < 0xe000: // half of a pair
		return 2
	}
	return 3
}
