package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const maxNesting = 200

// ErrTooDeep means that JSON nests past the limit.
var ErrTooDeep = errors.New("JSON nests deeper than the limit of 200 levels")

// CheckJSON reports why text is not one JSON value, with the line and column.
// Text that passes is safe to hand to gjson and to recursive code.
func CheckJSON(text []byte) error {
	if at := tooDeep(text); at >= 0 {
		return fmt.Errorf("%s: %w", position(text, at), ErrTooDeep)
	}
	if !utf8.Valid(text) {
		return fmt.Errorf("%s: the text is not UTF-8; save the file as UTF-8", position(text, firstInvalid(text)))
	}
	if gjson.ValidBytes(text) {
		return nil
	}
	if len(bytes.TrimSpace(text)) == 0 {
		return errors.New("not valid JSON: it is empty")
	}
	if bytes.IndexByte(text, 0) >= 0 {
		return errors.New("not valid JSON: it holds NUL bytes; save the file as UTF-8")
	}
	var syntax *json.SyntaxError
	if errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) {
		at := max(int(syntax.Offset)-1, 0)
		return fmt.Errorf("%s: not valid JSON: %s",
			position(text, at), cmp.Or(likelyMistake(text[:at], text[at:]), syntax.Error()))
	}
	return errors.New("not valid JSON")
}

// likelyMistake names the usual mistakes of people and tools, given the text before the
// first bad character and the text from there on.
func likelyMistake(before, rest []byte) string {
	starts := func(prefix string) bool { return bytes.HasPrefix(rest, []byte(prefix)) }
	switch {
	case starts("<<<<<<<"):
		return "it has an unresolved merge conflict"
	case starts("//") || starts("/*") || starts("#"):
		return "comments are not allowed"
	case starts("```"):
		return "remove the Markdown fence around it"
	case starts("'") || starts("“") || starts("”"):
		return `strings take straight double quotes (")`
	case (starts("}") || starts("]")) && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		return "remove the comma before this closing bracket"
	}
	return ""
}

// tooDeep returns the offset of the first bracket past maxNesting, or -1.
func tooDeep(text []byte) int {
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) <= maxNesting {
		return -1
	}
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			if depth++; depth > maxNesting {
				return i
			}
		case c == ']' || c == '}':
			depth--
		}
	}
	return -1
}

func firstInvalid(text []byte) int {
	at := 0
	for {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size <= 1 {
			return at
		}
		at += size
	}
}

func position(text []byte, offset int) string {
	before := text[:max(offset, 0)]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
