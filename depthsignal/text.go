package depthsignal

import (
	"strconv"
	"strings"
	"unsafe"
)

const (
	longString = 256      // past this, a string is text, never a name or an id
	sizeMark   = `\ufdd0` // a noncharacter, which no text has
)

// An outline is a record in which each long string is replaced by its size, as
// in "\ufdd01234;". It keeps memory small whatever the length of a line, and
// spares gjson, which reads a value once for each level above it.
type outline struct {
	text []byte
	open []byte // the start of a string that the next piece continues
}

func (o *outline) reset() { o.text, o.open = o.text[:0], o.open[:0] }

// write adds the next piece of the record.
func (o *outline) write(piece []byte) {
	if len(o.open) > 0 {
		o.open = append(o.open, piece...)
		piece = o.open
	}
	s, copied := view(piece), 0
	for at := 0; ; {
		next := strings.IndexByte(s[at:], '"')
		if next < 0 {
			o.text, o.open = append(o.text, s[copied:]...), o.open[:0]
			return
		}
		start := at + next
		size, closed := stringSize(s[start:])
		if !closed {
			o.text = append(o.text, s[copied:start]...)
			o.keepOpen(s[start:])
			return
		}
		if at = start + size; size > longString {
			o.text = append(o.text, s[copied:start]...)
			o.text = append(appendSize(o.text, textSize(s[start:at])), '"')
			copied = at
		}
	}
}

// keepOpen remembers an unfinished string, which may lie in o.open itself.
func (o *outline) keepOpen(s string) {
	if len(s) <= longString {
		o.open = append(o.open[:0], s...)
		return
	}
	// The piece may end within an escape, which has to stay whole.
	const longestEscape = len(`\u0000`)
	cut := len(s)
	if last := strings.LastIndexByte(s, '\\'); last > len(s)-longestEscape && !isEscaped(s, last) {
		cut = last
	}
	o.open = append(appendSize(o.open[:0], decodedSize(s[1:cut])), s[cut:]...)
}

func appendSize(dst []byte, size int) []byte {
	return append(strconv.AppendInt(append(dst, `"`+sizeMark...), int64(size), 10), ';')
}

// stringSize returns the length of the JSON string that s starts with, quotes included.
func stringSize(s string) (size int, closed bool) {
	for at := 1; ; at++ {
		next := strings.IndexByte(s[at:], '"')
		if next < 0 {
			return len(s), false
		}
		if at += next; !isEscaped(s, at) {
			return at + 1, true
		}
	}
}

// isEscaped reports whether a backslash applies to s[at], where s starts with a quote.
func isEscaped(s string, at int) bool {
	slashes := 0
	for s[at-1-slashes] == '\\' {
		slashes++
	}
	return slashes%2 == 1
}

// view returns b as a string that shares its memory, so nothing may keep it.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// textSize returns the size of a JSON value, or of an outline of one, once its
// escapes are decoded, and without its quotes if it is a string.
func textSize(raw string) int { return decodedSize(unquote(raw)) }

func decodedSize(raw string) int {
	size := len(raw)
	for {
		at := strings.IndexByte(raw, '\\')
		if at < 0 || at+1 == len(raw) {
			return size
		}
		written, decoded := 2, 1
		if raw[at+1] == 'u' && at+6 <= len(raw) {
			written, decoded = unitEscape(raw[at:])
		}
		size += decoded - written
		raw = raw[at+written:]
	}
}

// unitEscape returns the length of the \u escape that s starts with, and how many
// bytes of UTF-8 it stands for.
func unitEscape(s string) (written, decoded int) {
	const maxDigits = 12
	if rest, marked := strings.CutPrefix(s, sizeMark); marked {
		digits, _, ended := strings.Cut(rest[:min(len(rest), maxDigits+1)], ";")
		if size, err := strconv.Atoi(digits); ended && err == nil && size >= 0 {
			return len(sizeMark) + len(digits) + 1, size
		}
	}
	switch unit, _ := strconv.ParseUint(s[2:6], 16, 16); {
	case unit < 0x80:
		return 6, 1
	case unit < 0x800, 0xd800 <= unit && unit < 0xe000: // half of a pair
		return 6, 2
	}
	return 6, 3
}
