package convert

import "strings"

// maxContext is how many bytes of the surrounding document each ticket gets.
const maxContext = 6000

// trimRules drops the blank lines and horizontal rules at the end of some text.
func trimRules(text string) string {
	text = strings.TrimSpace(text)
	return strings.TrimSpace(strings.TrimSuffix(text, "\n---"))
}

// context returns what a builder, who sees one ticket, needs of the sections
// around it: their headings, their opening words and any background.
func (r *reader) context(sections ...*section) string {
	var parts []string
	seen := map[*section]bool{nil: true}
	var add func(s *section)
	add = func(s *section) {
		if seen[s] {
			return
		}
		seen[s] = true
		add(s.parent)
		parts = append(parts, trimRules(r.document[s.heading.start:max(s.heading.start, s.openingEnd)]))
		for _, child := range s.children {
			heading := child.heading.text
			if (background().MatchString(heading) || overview().MatchString(heading)) && child.holdsNoWork() {
				parts = append(parts, trimRules(r.document[child.heading.start:child.end]))
			}
		}
	}
	for _, s := range sections {
		add(s)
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
