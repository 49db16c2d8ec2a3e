package hashchain

import (
	"bytes"
	"iter"
)

const byteOrderMark = "\xef\xbb\xbf"

// Lines yields the non-blank lines of text and their numbers. Line endings are
// left out, so a checkout with CRLF hashes like the one that was committed.
func Lines(text []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		number := 0
		for line := range bytes.Lines(text) {
			number++
			if line = trimEnding(line); !blank(line) && !yield(number, line) {
				return
			}
		}
	}
}

// LinesWith yields the lines of text that contain clue.
func LinesWith(text, clue []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		for {
			at := bytes.Index(text, clue)
			if at < 0 || len(text) == 0 {
				return
			}
			line, rest, _ := bytes.Cut(text[bytes.LastIndexByte(text[:at], '\n')+1:], []byte("\n"))
			if !yield(trimEnding(line)) {
				return
			}
			text = rest
		}
	}
}

// FirstLine returns the first non-blank line of text, or nil.
func FirstLine(text []byte) []byte {
	for _, line := range Lines(text) {
		return line
	}
	return nil
}

// CutLastLine returns the last non-blank line of text, or nil, and what
// precedes it.
func CutLastLine(text []byte) (before, line []byte) {
	for len(text) > 0 {
		start := bytes.LastIndexByte(text[:len(text)-1], '\n') + 1
		text, line = text[:start], trimEnding(text[start:])
		if !blank(line) {
			return text, line
		}
	}
	return nil, nil
}

// SharedLines returns the lengths, in a and in b, of the whole lines that start
// both. They differ when only one has CRLF.
func SharedLines(a, b []byte) (inA, inB int) {
	for line := range bytes.Lines(a) {
		twin := b[inB : inB+bytes.IndexByte(b[inB:], '\n')+1]
		if len(twin) == 0 || !bytes.Equal(trimEnding(line), trimEnding(twin)) {
			break
		}
		inA, inB = inA+len(line), inB+len(twin)
	}
	return inA, inB
}

// AppendLine adds a line and its ending to text.
func AppendLine(text, line []byte) []byte { return append(append(text, line...), '\n') }

func trimEnding(line []byte) []byte { return bytes.TrimRight(line, "\r\n") }

// TrimMark drops a byte-order mark.
func TrimMark(text []byte) []byte { return bytes.TrimPrefix(text, []byte(byteOrderMark)) }

func blank(line []byte) bool { return len(bytes.TrimSpace(line)) == 0 }
