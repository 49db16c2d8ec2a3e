package convert

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const maxTitle = 120 // characters

var (
	idPrefix = lazily(`^(?i:(?:task|ticket)\s+)?\[?(T\d+[a-z]?(?:\.\d+)*|[A-Z]{2,10}-\d+)\]?(\s*[:.)–—-]\s*|\s+|$)`)
	// letterPrefix numbers tasks, as in "U2.", but requirements and decisions too.
	letterPrefix = lazily(`^([A-Z]\d+[a-z]?)(?:[.:)]|\s[–—-])\s+`)
	numberPrefix = lazily(`(?i)^(?:(task|step|ticket)\s*#?(\d+(?:\.\d+)*)\b\s*[:.)–—-]?\s*|` +
		`(\d+(?:\.\d+)*)(?:[.):*]\s*|\s+))`)
	tag      = lazily(`^\*?\s*[\[(](P|US\d+)[\])]\s*`)
	label    = lazily(`^[*_]*([\pL][\pL /_()-]{1,30}?)[*_]*\s*:[*_]*(?:\s+(.*))?$`)
	fileVerb = lazily("(?i)^\\**(?:create|modify|delete)\\**:\\**\\s+([`\\[].*)")
	// opensChanges is a line that only introduces what changes in one file.
	opensChanges = lazily("(?i)^(?:\\*\\*[^*]+\\*\\* |also )?((?:in|update|modify|edit|create) `[^`]+`):$")
	inlineLabel  = lazily(`(?i)[\s(—-]\**(files?|scope|rails|depends on|blocked by)\**:\**\s+`)
	inlineOrder  = lazily(`(?i)(?:\b(?:depends[ _]on|blocked[ _]by):?|\(after|\(requires) ` +
		`\[?((?:(?:tasks? |steps? )?\pL*-?\d[\d.]*(?:, and |, | and |[-–])?)+)`)
)

// A head is what the first line of a task says.
type head struct {
	id, number, title, story string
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
	} else if m := letterPrefix().FindStringSubmatch(text); m != nil {
		h.id, text = m[1], text[len(m[0]):]
	}
	for m := tag().FindStringSubmatch(text); m != nil; m = tag().FindStringSubmatch(text) {
		if text = text[len(m[0]):]; m[1] == "P" {
			h.isParallel = true
		} else {
			h.story = m[1]
		}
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
	t := &task{
		ID: h.id, number: h.number, Title: plainTitle(cmp.Or(h.title, s.head.text)), line: s.head.number,
		Body: trimRules(r.document[s.head.start:max(s.head.start, s.end)]), done: h.done || s.isAllTicked(),
		sections: []*section{s.in}, phase: s.in.within(phaseHeading()), isParallel: h.isParallel,
	}
	if s.head.ordered && s.isItem && t.number == "" {
		t.number = numberPrefix().ReplaceAllString(strings.Fields(r.document[s.head.start:s.end])[0], "$3")
	}
	t.lastPhase, t.isNumbered = t.phase, t.number != "" || h.id != "" && !strings.Contains(h.id, "-")
	prose := r.readFields(t, slices.Concat([]line{s.head}, s.lines))
	if len(t.Scope) == 0 && !t.changesNothing {
		t.Scope = r.filesInText(t, prose)
		if s.isCheck(t.Title) && !slices.ContainsFunc(t.Scope, r.files.isNewCode) {
			t.Scope, t.changesNothing = nil, true
		}
	}
	for _, paragraph := range prose {
		if m := opensChanges().FindStringSubmatch(paragraph); m != nil && len(t.Scope) > 0 {
			t.Scope = append(t.Scope, r.filesInText(t, m[1:])...)
		}
	}
	t.Scope, t.Rails = withoutRepeats(t.Scope), withoutRepeats(t.Rails)
	if (s.isItem || !h.isTask) && len(t.Rails) == 0 {
		t.part = partOf(t, h, s.isItem)
	}
	r.tasks, r.passages = append(r.tasks, t), append(r.passages, s)
}

// isCheck reports whether the passage reads as if it only tries the work out.
func (s passage) isCheck(title string) bool {
	return onlyChecks().MatchString(title) || s.in.within(checking()) != nil && !imperative().MatchString(title)
}

// partOf names what a small task belongs to: its phase, its story, or the 2 of its 2.1.
func partOf(t *task, h head, isItem bool) string {
	if t.phase != nil {
		return "the phase in line " + strconv.Itoa(t.phase.heading.number)
	}
	if !isItem {
		return ""
	}
	number, _, _ := strings.Cut(h.number, ".")
	return cmp.Or(h.story, number)
}

// isAllTicked reports whether the passage is a section with a checklist that is finished.
func (s passage) isAllTicked() (ticked bool) {
	for _, l := range s.lines {
		if checkbox().MatchString(l.text) {
			if ticked = !s.isItem && parseHead(l.text).done; !ticked {
				return false
			}
		}
	}
	return ticked
}

// readFields takes a task's fields from its lines, and returns its other paragraphs.
func (r *reader) readFields(t *task, lines []line) (prose []string) {
	for i := 0; i < len(lines); i++ {
		f, value := r.fieldOf(t, lines[i])
		switch {
		case f == noField && lines[i].follows && len(prose) > 0:
			prose[len(prose)-1] += " " + r.readProse(t, lines[i].text)
		case f == noField, i == 0 && f == afterField && value == "": // The latter is a task called "Dependencies".
			prose = append(prose, r.readProse(t, lines[i].text))
		case value != "":
			for ; strings.HasSuffix(value, ",") && i+1 < len(lines) && lines[i+1].follows; i++ {
				value += " " + lines[i+1].text
			}
			r.set(t, f, r.readProse(t, value))
		default:
			for _, l := range listUnder(lines[i], lines[i+1:]) {
				if value := withoutVerb(l); value != "" {
					r.set(t, f, value)
				}
				i++
			}
		}
	}
	return prose
}

// fieldOf is labelled for a task's line, where marks and verbs name files too. It
// notes what the line says of the kind of change.
func (r *reader) fieldOf(t *task, l line) (field, string) {
	t.changesNothing = t.changesNothing || noChangeMark().MatchString(l.text)
	t.mayChangeNothing = t.mayChangeNothing || needsNoChange().MatchString(l.text)
	if m := fileVerb().FindStringSubmatch(l.text); m != nil {
		return scopeField, m[1]
	}
	m := fileMark().FindStringSubmatch(l.text)
	if m == nil {
		return labelled(l)
	}
	t.deletesFiles = t.deletesFiles || strings.EqualFold(m[1], "delete")
	if paths := r.files.listed(m[2]); strings.EqualFold(m[1], "modify") && len(paths) == 1 {
		return scopeField, "`" + r.files.completed(paths[0]) + "`" // What is modified exists, perhaps deeper down.
	}
	return scopeField, m[2]
}

// filesInText is the scope of a task that has no list of files. Its first paragraph
// must name one, as Spec Kit's tasks do: a file further down may be a mere aside.
func (r *reader) filesInText(t *task, prose []string) (paths []string) {
	for _, paragraph := range prose {
		paths = append(paths, slices.DeleteFunc(r.files.named(parseHead(paragraph).title), func(path string) bool {
			return slices.Contains(t.Rails, path) || r.files.Frozen(path)
		})...)
		if len(paths) == 0 {
			break
		}
	}
	return paths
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
	if f == afterField || f == beforeField {
		t.statesOrder = true
		r.statesOrder = r.statesOrder || saysNothing(value)
	}
	switch {
	case saysNothing(value):
		_ = t.set(f, value) // Only a value can be wrong.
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
		continuesLabel, isFirstUnderHeading := l.follows && f == noField, label.level > 0 && i == 0
		inList := l.depth > label.depth || continuesLabel || isFirstUnderHeading
		startsTask := l.level > 0 || checkbox().MatchString(l.text)
		isOtherField := f != noField && f != scopeField
		if !inList || startsTask || isOtherField {
			return rest[:i]
		}
	}
	return rest
}

// leavesAlone is a label in a list of files for those that the task does not change.
var leavesAlone = lazily(`(?i)^(no ?change|unchanged|read|ref|see|keep|do not|don.t|context)`)

// withoutVerb drops the first word of a line such as "Create: src/a.js". It
// returns "" for one such as "Read only: src/b.js".
func withoutVerb(l line) string {
	m := label().FindStringSubmatch(l.text)
	switch {
	case noChangeMark().MatchString(l.text):
		return ""
	case m == nil || strings.Contains(m[1], "/"):
		return l.text
	case leavesAlone().MatchString(m[1]):
		return ""
	}
	return m[2]
}

func withoutRepeats(paths []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(paths, func(path string) bool {
		repeated := seen[path]
		seen[path] = true
		return repeated
	})
}
