package githook

import (
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/textfile"
)

// We join lefthook as a script, not a command: it skips commands when it sees
// no changed files, as on a push of another branch than the current one.
const (
	lefthookScript = "gatehouse.sh"
	addedKey       = " # for gatehouse" // marks a key that we added to hold our entry
)

// A Lefthook is a repository's lefthook configuration.
type Lefthook struct {
	File string // relative to the repository's root
	Text string
}

// FindLefthook returns the repository's lefthook configuration, if it has one.
func FindLefthook(repo *git.Repo) (config Lefthook, found bool, err error) {
	for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if _, err := os.Stat(repo.Abs(name + extension)); err == nil {
				text, err := textfile.Read(repo.Abs(name + extension))
				return Lefthook{name + extension, string(text)}, err == nil, err
			}
		}
	}
	return Lefthook{}, false, nil
}

// Script returns where lefthook looks for our script, relative to the root.
func (l Lefthook) Script(hook string) string {
	dir, lines := ".lefthook", l.lines()
	if i := lines.find(-1, "source_dir"); i >= 0 {
		dir = strings.Trim(value(lines[i]), `"',`)
	}
	return path.Join(dir, hook, lefthookScript)
}

// Runs reports whether the configuration names our script for a hook.
func (l Lefthook) Runs(hook string) bool {
	if !l.isEditable(hook) {
		return strings.Contains(l.Text, lefthookScript)
	}
	return len(l.lines().trail(hook)) == 3
}

// Add returns the configuration with our script in it. It reports false for a
// file in a form that only a person should edit.
func (l Lefthook) Add(hook string) (Lefthook, bool) {
	if l.Runs(hook) || !l.isEditable(hook) {
		return l, l.Runs(hook)
	}
	lines := l.lines()
	trail := lines.trail(hook)
	at, indent := len(lines), ""
	if len(trail) > 0 {
		at = trail[len(trail)-1] + 1
		indent = indentOf(lines[at-1]) + "  "
		if children := lines.children(at - 1); len(children) > 0 {
			indent = indentOf(lines[children[0]])
		}
	}
	keys := []string{
		hook + ":" + addedKey,
		"scripts:" + addedKey,
		lefthookScript + ": {runner: sh, use_stdin: " + strconv.FormatBool(hook == PrePush) + "}",
	}[len(trail):]
	for i := range keys {
		keys[i] = indent + strings.Repeat("  ", i) + keys[i]
	}
	return l.with(slices.Insert(lines, at, keys...)), true
}

// Remove returns the configuration without what Add put there.
func (l Lefthook) Remove(hook string) Lefthook {
	if !l.Runs(hook) || !l.isEditable(hook) {
		return l
	}
	lines := l.lines()
	trail := lines.trail(hook)
	end := trail[2] + 1
	for end < len(lines) && len(indentOf(lines[end])) > len(indentOf(lines[trail[2]])) {
		end++
	}
	lines = slices.Delete(lines, trail[2], end)
	for _, i := range slices.Backward(trail[:2]) {
		if strings.HasSuffix(lines[i], addedKey) && len(lines.children(i)) == 0 {
			lines = slices.Delete(lines, i, i+1)
		}
	}
	return l.with(lines)
}

// isEditable reports whether the file is YAML in block style, as far as a
// hook's scripts.
func (l Lefthook) isEditable(hook string) bool {
	lines := l.lines()
	trail := lines.trail(hook)
	inline := func(i int) bool { return value(lines[i]) != "" }
	return strings.HasPrefix(path.Ext(l.File), ".y") && !strings.HasPrefix(strings.TrimSpace(l.Text), "{") &&
		!slices.ContainsFunc(trail[:min(2, len(trail))], inline)
}

// yamlLines is a YAML file in block style. Editing it by line keeps its layout.
type yamlLines []string

func (l Lefthook) lines() yamlLines {
	var lines yamlLines
	for line := range strings.Lines(l.Text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func (l Lefthook) with(lines yamlLines) Lefthook {
	newline := "\n"
	if strings.Contains(l.Text, "\r\n") {
		newline = "\r\n"
	}
	l.Text = strings.Join(append(lines, ""), newline)
	return l
}

// trail returns the lines of the hook, its scripts and our script, as far as
// they are there.
func (y yamlLines) trail(hook string) []int {
	var trail []int
	parent := -1
	for _, key := range []string{hook, "scripts", lefthookScript} {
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

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

// value returns what follows a line's key, without a comment.
func value(line string) string {
	_, text, _ := strings.Cut(line, ":")
	text, _, _ = strings.Cut(text, " #")
	return strings.TrimSpace(text)
}
