package depthsignal

import (
	"bufio"
	"bytes"
	"io"
	"strings"
	"unicode/utf8"
)

// asLines returns a reader that gives r's records one to a line, or nil if they
// are that way already. It adds the spaces that it drops to dropped.
func asLines(r *bufio.Reader, dropped *int64) io.Reader {
	start, _ := r.Peek(r.Size()) // A shorter file gives what it has.
	head := strings.TrimLeft(strings.TrimPrefix(view(start), utf8BOM), " \t\r\n")
	first, _, ended := strings.Cut(head, "\n")
	indented := strings.TrimSpace(first) == "{"
	switch {
	case strings.HasPrefix(head, "[") && isRecord(strings.TrimLeft(head[1:], " \t\r\n")):
		return &reflow{Reader: r, dropped: dropped, outer: 1}
	case indented && isGeminiDocument(head):
		return &reflow{Reader: r, dropped: dropped, outer: 2}
	case indented:
		return &reflow{Reader: r, dropped: dropped}
	case !ended:
		return carriageReturns{r}
	}
	return nil
}

// isGeminiDocument recognises a session that Gemini CLI saved as one object.
func isGeminiDocument(head string) bool {
	header, _, _ := strings.Cut(head, "[")
	opensMessages := strings.HasSuffix(header, `"messages": `) && strings.Count(header, "{") == 1
	return opensMessages && strings.Contains(header, `"projectHash"`)
}

// A reflow turns JSON into JSON Lines. The records are the values inside its
// outer levels of brackets, which become blank lines. Text around it is left alone.
type reflow struct {
	io.Reader
	dropped         *int64
	outer, depth    int
	quoted, escaped bool
	inText          bool // within a line that is no JSON
}

func (f *reflow) Read(p []byte) (int, error) {
	n, err := f.Reader.Read(p)
	kept := p[:0]
	for _, c := range p[:n] {
		was := f.depth
		startsJSON := !f.inText && (c == '{' || c == '[')
		if was == 0 && !startsJSON {
			isVisible := ' ' < c && c < utf8.RuneSelf
			f.inText = c != '\n' && (f.inText || isVisible)
			kept = append(kept, c)
			continue
		}
		f.follow(c)
		switch {
		case max(was, f.depth) <= f.outer:
			kept = append(kept, '\n')
		case f.quoted || c > ' ':
			kept = append(kept, c)
		}
	}
	*f.dropped += int64(n - len(kept))
	return len(kept), err
}

func (f *reflow) follow(c byte) {
	switch {
	case f.escaped:
		f.escaped = false
	case c == '"':
		f.quoted = !f.quoted
	case f.quoted:
		f.escaped = c == '\\'
	case c == '{' || c == '[':
		f.depth++
	case c == '}' || c == ']':
		f.depth--
	}
}

// carriageReturns reads a file whose lines may end in CR alone.
type carriageReturns struct{ io.Reader }

func (r carriageReturns) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	for rest := p[:n]; ; {
		at := bytes.IndexByte(rest, '\r')
		if at < 0 {
			return n, err
		}
		rest[at], rest = '\n', rest[at+1:]
	}
}
