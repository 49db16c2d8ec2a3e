package lefthook

import "strings"

// yamlLines is a YAML file in block style. Editing it by line keeps its layout.
type yamlLines []string

// trail returns the lines of the hook, its scripts and our script, as far as
// they are there.
func (y yamlLines) trail(hook string) []int {
	var trail []int
	parent := -1
	for _, key := range []string{hook, "scripts", ScriptName} {
		if parent = y.find(parent, key); parent < 0 {
			break
		}
		trail = append(trail, parent)
	}
	return trail
}

// find returns the line of a key under the line parent (-1 is the top), or -1.
func (y yamlLines) find(parent int, key string) int {
	for _, i := range y.children(parent) {
		if name, _, _ := strings.Cut(y[i], ":"); strings.Trim(name, ` "'`) == key {
			return i
		}
	}
	return -1
}

func (y yamlLines) children(parent int) []int {
	var children []int
	for i := parent + 1; i < len(y); i++ {
		if text := strings.TrimSpace(y[i]); text == "" || text[0] == '#' {
			continue
		}
		if parent >= 0 && len(indentOf(y[i])) <= len(indentOf(y[parent])) {
			break
		}
		if len(children) == 0 || indentOf(y[i]) == indentOf(y[children[0]]) {
			children = append(children, i)
		}
	}
	return children
}

// indentUnit is the indentation of the first key that lies under another.
func (y yamlLines) indentUnit() string {
	for _, top := range y.children(-1) {
		if children := y.children(top); len(children) > 0 {
			return indentOf(y[children[0]])
		}
	}
	return "  "
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// value returns what follows a line's key, without a comment.
func value(line string) string {
	_, text, _ := strings.Cut(line, ":")
	text, _, _ = strings.Cut(text, " #")
	return strings.TrimSpace(text)
}
