package testcode

import (
	"slices"
	"strings"
)

// These functions give each literal one spelling, whichever a formatter prefers.

// stringValue returns what a string means.
func (f *file) stringValue(i int) string {
	t := f.tokens[i]
	if strings.HasPrefix(f.text(i), "<<") {
		doc := f.heredocs[t.start]
		if doc.indented {
			return dedent("\n" + f.src[doc.start:doc.end])[1:]
		}
		return f.src[doc.start:doc.end]
	}
	s := scanner{file: file{lang: f.lang, src: f.src[:t.end]}, at: int(t.start), jsx: mayHoldJSX(f.path)}
	s.skipWord()
	prefix := f.src[t.start:s.at]
	q := s.openQuote(prefix)
	var value strings.Builder
	if strings.ContainsAny(prefix, "bB") {
		value.WriteString(bytesMark)
	}
	s.stringBody(q, &value)
	switch {
	case q.indented && f.code(i+1) == "." && wordSet("trimMargin trimIndent").has(f.code(i+2)):
		return trimmed(value.String(), f.code(i+2) == "trimMargin")
	case q.indented:
		return dedent(value.String())
	case q.close == "`" && f.isTight(i) && formattedTemplates.has(f.code(i-1)),
		q.close == "`" && f.code(i-2) == "template" && f.code(f.parent(i)-2) == "Component": // Angular's
		return strings.Join(strings.Fields(value.String()), "")
	}
	return value.String()
}

// bytesMark starts the value of a string of bytes.
const bytesMark = "\x00b"

// formattedTemplates are the tags of the templates whose text Prettier lays out.
const formattedTemplates wordSet = "css html gql graphql markdown md"

// embedded returns how code counts within the value of a string.
func embedded(code *group) string {
	var key strings.Builder
	key.WriteByte(0)
	code.write(&key, exact)
	return key.String()
}

func (lang *language) unescape(q quoting, escape string) string {
	switch {
	case q.raw && lang.syntax == ruby && (escape == `\\` || escape == `\'`):
		return escape[1:]
	case q.raw || len(escape) < 2:
		return escape
	}
	if i := strings.IndexByte("\\\"'`ntr", escape[1]); i >= 0 {
		return "\\\"'`\n\t\r"[i : i+1]
	}
	switch escape[1] {
	case '\n':
		return ""
	case 'x', 'u', 'U':
		return "\x00" + strings.ToLower(escape)
	}
	if lang.syntax == python && strings.IndexByte("abfv01234567N", escape[1]) < 0 {
		return escape // Python keeps the backslash of an escape that it does not know.
	}
	return "\x00" + escape
}

// dedent removes the indentation that all lines but the first share.
func dedent(text string) string {
	lines := strings.Split(text, "\n")
	common := len(text)
	for _, line := range lines[1:] {
		if rest := strings.TrimLeft(line, " \t"); rest != "" {
			common = min(common, len(line)-len(rest))
		}
	}
	for i, line := range lines[1:] {
		if lines[i+1] = ""; strings.TrimSpace(line) != "" {
			lines[i+1] = line[common:]
		}
	}
	return strings.Join(lines, "\n")
}

// trimmed returns what Kotlin's trimIndent or trimMargin makes of a string.
func trimmed(text string, atMargin bool) string {
	lines := strings.Split(text, "\n")
	if last := len(lines) - 1; last > 0 && strings.TrimSpace(lines[last]) == "" {
		lines = lines[:last]
	}
	if strings.TrimSpace(lines[0]) == "" {
		lines = lines[1:]
	}
	if !atMargin {
		return dedent("\n" + strings.Join(lines, "\n"))
	}
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "|"); ok {
			lines[i] = rest
		}
	}
	return strings.Join(lines, "\n")
}

func (lang *language) numberValue(text string) string {
	text = strings.ToLower(strings.ReplaceAll(text, "_", ""))
	if strings.HasPrefix(text, "0x") {
		return text
	}
	if octal, isOctal := strings.CutPrefix(text, "0o"); isOctal && lang.syntax == golang {
		return "0" + octal
	}
	text = strings.Replace(text, "e+", "e", 1)
	whole, rest, isFraction := strings.Cut(text, ".")
	if !isFraction {
		return text
	}
	suffix := strings.TrimLeft(rest, "0123456789")
	fraction := strings.TrimRight(rest[:len(rest)-len(suffix)], "0")
	if whole == "" {
		whole = "0"
	}
	if fraction == "" && lang.syntax == javascript {
		return whole + suffix
	}
	return whole + "." + fraction + suffix
}

func (f *file) verbatimValue(i int) string {
	text := f.text(i)
	if f.lang.syntax != javascript {
		return strings.TrimRight(text, "\n")
	}
	if !f.opens(f.parent(i), jsxElement) { // a regular expression, whose flags may be sorted
		end := strings.LastIndexByte(text, '/') + 1
		flags := []byte(text[end:])
		slices.Sort(flags)
		return text[:end] + string(flags)
	}
	if len(text) >= 2 && (text[0] == '"' || text[0] == '\'') && f.text(i-1) == "=" {
		return strings.ReplaceAll(strings.ReplaceAll(text[1:len(text)-1], "&quot;", `"`), "&apos;", "'")
	}
	return text
}

// directiveValue returns a comment's lines without their markers and margins.
func directiveValue(text string) string {
	var lines []string
	for line := range strings.Lines(text) {
		lines = append(lines, strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(line), "//")))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}
