// Package jsonedit adds to and removes from a JSON document that a person
// keeps, leaving every other byte as it is: order, indentation, line endings
// and comments.
package jsonedit

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"
)

const space = " \t\r\n"

// A Doc is a JSON document, which may have comments.
type Doc struct {
	text  string
	plain string // text with its comments blanked, so that offsets agree
}

// New returns the document for text. The caller checks that Plain is valid.
func New(text string) *Doc {
	d := &Doc{}
	d.set(text)
	return d
}

func (d *Doc) set(text string) { d.text, d.plain = text, string(pretty.Spec([]byte(text))) }

// String returns the document as it now stands.
func (d *Doc) String() string { return d.text }

// Plain returns the document without comments and trailing commas.
func (d *Doc) Plain() string { return d.plain }

// Get returns the value at a gjson path of plain keys and indexes. The empty
// path is the whole document.
func (d *Doc) Get(path string) gjson.Result {
	if path != "" {
		return gjson.Get(d.plain, path)
	}
	start := len(d.plain) - len(strings.TrimLeft(d.plain, space))
	root := gjson.Parse(strings.Trim(d.plain, space))
	root.Index = start
	return root
}

// Add appends value, which is JSON, to the object at path under key, or to the
// array at path if key is empty.
func (d *Doc) Add(path, key, value string) {
	parent := d.Get(path)
	closing := parent.Index + len(parent.Raw) - 1
	lastEnd := len(strings.TrimRight(d.plain[:closing], space))
	empty := lastEnd == parent.Index+1
	// The comma follows the last value; the new one follows any comment on it.
	comma, gap := ",", d.text[lastEnd:closing]
	comments := strings.TrimRight(gap, space)
	tail := gap[len(comments):]
	if empty || strings.HasPrefix(strings.TrimLeft(gap, space), ",") {
		comma = ""
	}
	if key != "" {
		key = string(gjson.AppendJSONString(nil, key)) + ": "
	}
	member := key + value
	if empty && (path == "" || strings.Contains(d.Get("").Raw, "\n")) || strings.Contains(parent.Raw, "\n") {
		outer := d.indentAt(parent.Index)
		inner := outer + d.indentUnit()
		laidOut := pretty.PrettyOptions([]byte(value), &pretty.Options{Prefix: inner, Indent: d.indentUnit()})
		member = d.lines("\n" + inner + key + strings.Trim(string(laidOut), space))
		if !strings.Contains(tail, "\n") {
			tail = d.lines("\n" + outer)
		}
	}
	d.set(d.text[:lastEnd] + comma + comments + member + tail + d.text[closing:])
}

// Delete removes the member at path, if there is one.
func (d *Doc) Delete(path string) {
	value := d.Get(path)
	if !value.Exists() {
		return
	}
	start, end := d.memberStart(path, value), value.Index+len(value.Raw)
	previous := len(strings.TrimRight(d.plain[:start], space)) - 1 // a comma or the opening bracket
	next := len(d.plain) - len(strings.TrimLeft(d.plain[end:], space))
	head, tail := d.text[:start], d.text[end:]
	if d.plain[next] == ',' {
		d.set(head + strings.TrimLeft(d.text[end:next]+d.text[next+1:], space))
		return
	}
	commented := len(strings.TrimRight(head, space)) > previous+1
	if !commented || strings.HasPrefix(strings.TrimLeft(tail, " \t\r"), "\n") { // a comment keeps a line end
		head = strings.TrimRight(head, space)
	}
	if d.plain[previous] == ',' {
		head = head[:previous] + head[previous+1:]
	} else if !commented {
		tail = strings.TrimLeft(tail, space)
	}
	d.set(head + tail)
}

// memberStart returns the offset of a member's key, or of an array's element.
func (d *Doc) memberStart(path string, value gjson.Result) int {
	parent := d.Get(path[:max(0, strings.LastIndexByte(path, '.'))])
	start := value.Index
	if parent.IsObject() {
		parent.ForEach(func(key, member gjson.Result) bool {
			start = key.Index
			return member.Index != value.Index
		})
	}
	return start
}

func (d *Doc) indentAt(offset int) string {
	line := d.text[strings.LastIndexByte(d.text[:offset], '\n')+1:]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// indentUnit is the indentation of the first indented member.
func (d *Doc) indentUnit() string {
	lines := strings.Split(d.text, "\n")
	i := slices.IndexFunc(lines, func(line string) bool {
		return line != "" && line[0] != '"' && strings.HasPrefix(strings.TrimLeft(line, " \t"), `"`)
	})
	if i < 0 {
		return "  "
	}
	return lines[i][:strings.IndexByte(lines[i], '"')]
}

// lines gives text the document's line endings.
func (d *Doc) lines(text string) string {
	if strings.Contains(d.text, "\r\n") {
		return strings.ReplaceAll(text, "\n", "\r\n")
	}
	return text
}
