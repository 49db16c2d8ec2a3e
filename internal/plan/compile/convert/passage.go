package convert

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxTitle   = 120  // characters
	maxContext = 6000 // bytes of the surrounding document in each ticket
)

var (
	idPrefix     = lazily(`^(?i:(?:task|ticket)\s+)?\[?(T\d+[a-z]?(?:\.\d+)*|[A-Z]{2,10}-\d+)\]?(\s*[:.)–—-]\s*|\s+|$)`)
	numberPrefix = lazily(`(?i)^(?:(task|step|ticket)\s*#?(\d+(?:\.\d+)*)\b\s*[:.)–—-]?\s*|` +
		`(\d+(?:\.\d+)*)(?:[.):]\s*|\s+))`)
	tag         = lazily(`^\[(P|US\d+)\]\s*`)
	label       = lazily(`^[*_]*([\pL][\pL /_()-]{1,30}?)[*_]*\s*:[*_]*(?:\s+(.*))?$`)
	inlineLabel = lazily(`(?i)[\s(—-]\**(files?|scope|rails|depends on|blocked by)\**:\**\s+`)
	inlineOrder = lazily(`(?i)(?:\b(?:depends[ _]on|blocked[ _]by):?|\(after|\(requires) ` +
		`\[?((?:(?:tasks? |steps? )?\pL*-?\d[\d.]*(?:, and |, | and |[-–])?)+)`)
)

// A head is what the first line of a task says.
type head struct {
	id, number, title        string
	isTask, done, isParallel bool
}

func parseHead(text string) (h head) {
	if m := checkbox().FindStringSubmatch(text); m != nil {
		h.done, text = strings.ContainsAny(m[1], "xX"+ticks), text[len(m[0]):]
	}
	if strings.HasPrefix(text, "**") && !strings.HasPrefix(text, "**/") {
		text = strings.Replace(text, "**", "", 2)
	}
	if m := idPrefix().FindStringSubmatch(text); m != nil && (m[1][0] == 'T' || strings.TrimSpace(m[2]) != "") {
		h.id, h.isTask, text = m[1], true, text[len(m[0]):]
	} else if m := numberPrefix().FindStringSubmatch(text); m != nil {
		h.number, h.isTask, text = m[2]+m[3], m[1] != "", text[len(m[0]):]
	}
	for m := tag().FindStringSubmatch(text); m != nil; m = tag().FindStringSubmatch(text) {
		h.isParallel, text = h.isParallel || m[1] == "P", text[len(m[0]):]
	}
	h.title = text
	return h
}

// plainTitle drops markup and trailing fields, and shortens what is left.
func plainTitle(text string) string {
	if labels := inlineLabels(text); len(labels) > 0 && labels[0][0] > 0 {
		text = text[:labels[0][0]]
	}
	title := []rune(strings.TrimRight(marked().ReplaceAllString(text, "$1$3"), " :.—–-"))
	if len(title) > maxTitle {
		return string(title[:maxTitle-1]) + "…"
	}
	return string(title)
}

// inlineLabels finds labels within a line. In "reads these files: a, b" there is
// none: a label has a capital, or follows punctuation.
func inlineLabels(text string) [][]int {
	return slices.DeleteFunc(inlineLabel().FindAllStringSubmatchIndex(text, -1), func(m []int) bool {
		before, _ := utf8.DecodeLastRuneInString(strings.TrimRight(text[:m[2]], " *"))
		return unicode.IsLower(rune(text[m[2]])) && unicode.IsLetter(before) && fieldNamed(text[m[2]:m[3]]) != afterField
	})
}

// labelled reads "Label: value", and a heading that is a label.
func labelled(l line) (field, string) {
	if l.level > 0 {
		if f := fieldNamed(l.text); f == scopeField || f == railsField || f == afterField {
			return f, ""
		}
		return noField, ""
	}
	m := label().FindStringSubmatch(l.text)
	if m == nil {
		return noField, ""
	}
	f := fieldNamed(m[1])
	// Some labels are more often about the code, as in "Path: /users" or "id: UUID".
	value := strings.Trim(m[2], "`")
	switch {
	case f == numberField, f == titleField, f == bodyField,
		lettersAndDigits(m[1]) == "path" && strings.HasPrefix(value, "/"),
		f == idField && !reference().MatchString(value),
		f == statusField && m[1] != "Status":
		return noField, ""
	}
	return f, m[2]
}

// add makes a task of a passage.
func (r *reader) add(s passage) {
	h := parseHead(s.head.text)
	s.isParallel = h.isParallel
	t := &task{
		ID: h.id, number: h.number, Title: plainTitle(cmp.Or(h.title, s.head.text)), done: h.done, line: s.head.number,
	}
	if s.head.ordered && s.isItem && t.number == "" {
		t.number = numberPrefix().ReplaceAllString(strings.Fields(r.document[s.head.start:s.end])[0], "$3")
	}
	t.Body = trimRules(r.document[s.head.start:max(s.head.start, s.end)])

	lines := slices.Concat([]line{s.head}, s.lines)
	var prose []string
	for i := 0; i < len(lines); i++ {
		f, value := labelled(lines[i])
		if m := fileMark().FindStringSubmatch(lines[i].text); m != nil {
			f, value = scopeField, m[2]
		}
		switch {
		case f == noField, i == 0 && f == afterField && value == "": // The latter is a task called "Dependencies".
			prose = append(prose, r.readProse(t, lines[i].text))
		case value != "":
			for ; strings.HasSuffix(value, ",") && i+1 < len(lines) && lines[i+1].follows; i++ {
				value += " " + lines[i+1].text
			}
			r.set(t, f, r.readProse(t, value))
		default:
			for _, l := range listUnder(lines[i], lines[i+1:]) {
				r.set(t, f, withoutVerb(l))
				i++
			}
		}
	}
	if len(t.Scope) == 0 {
		t.Scope = slices.DeleteFunc(r.files.mentioned(strings.Join(prose, ";\n")), func(path string) bool {
			return slices.Contains(t.Rails, path) || r.files.Frozen(path)
		})
	}
	t.Scope, t.Rails = withoutRepeats(t.Scope), withoutRepeats(t.Rails)
	r.tasks, r.passages = append(r.tasks, t), append(r.passages, s)
}

// readProse takes the fields that stand within a line, and returns the rest.
func (r *reader) readProse(t *task, text string) string {
	for _, m := range slices.Backward(inlineLabels(text)) {
		value := text[m[1]:]
		if strings.Count(value, ")") > strings.Count(value, "(") {
			value = value[:strings.LastIndexByte(value, ')')]
		}
		r.set(t, fieldNamed(text[m[2]:m[3]]), strings.TrimRight(value, ";,. "))
		text = text[:m[0]]
	}
	for _, m := range inlineOrder().FindAllStringSubmatch(text, -1) {
		t.after = append(t.after, m[1])
	}
	return text
}

func (r *reader) set(t *task, f field, value string) {
	switch {
	case saysNothing(value):
	case f == scopeField:
		t.Scope = append(t.Scope, r.files.listed(value)...)
	case f == railsField:
		t.Rails = append(t.Rails, r.files.listed(value)...)
	default:
		if err := t.set(f, value); err != nil {
			r.warn("%s: ignored: %v", t, err)
		}
	}
}

// listUnder returns the lines that give the values of a label with none of its own.
func listUnder(label line, rest []line) []line {
	for i, l := range rest {
		f, _ := labelled(l)
		inList := l.depth > label.depth || l.follows && f == noField || label.level > 0 && i == 0
		startsTask := l.level > 0 || checkbox().MatchString(l.text)
		isOtherField := f != noField && f != scopeField
		if !inList || startsTask || isOtherField {
			return rest[:i]
		}
	}
	return rest
}

// withoutVerb drops the first word of a line such as "Create: src/a.js".
func withoutVerb(l line) string {
	if m := label().FindStringSubmatch(l.text); m != nil && !strings.ContainsAny(m[1], "/") {
		return m[2]
	}
	return l.text
}

func withoutRepeats(paths []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated
	})
}

// trimRules drops the blank lines and horizontal rules at the end of some text.
func trimRules(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(strings.TrimSuffix(text, "\n---"))
}

// context returns what a builder, who sees one ticket, needs of the sections
// around it: their headings, their opening words and any background.
func (r *reader) context(in *section) string {
	var parts []string
	for s := in; s != nil; s = s.parent {
		own := []string{trimRules(r.document[s.heading.start:max(s.heading.start, s.openingEnd)])}
		for _, child := range s.children {
			if background().MatchString(child.heading.text) && child.holdsNoWork() {
				own = append(own, trimRules(r.document[child.heading.start:child.end]))
			}
		}
		parts = append(own, parts...)
	}
	context := strings.TrimSpace(strings.Join(parts, "\n\n"))
	if context == "" {
		return ""
	}
	if len(context) > maxContext {
		context = strings.ToValidUTF8(context[:maxContext], "") + "…"
	}
	return "\n\nFor context only, the plan that this task is part of says:\n\n> " +
		strings.ReplaceAll(context, "\n", "\n> ")
}
