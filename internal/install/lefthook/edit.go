package lefthook

import (
	"path"
	"slices"
	"strings"
)

const addedKey = " # for gatehouse" // marks a key that we added to hold our entry

// Add returns the configuration with our script in it. It reports false for a
// file in a form that only a person should edit.
func (c Config) Add(hook string) (Config, bool) {
	if c.RunsScript(hook) {
		return c, true
	}
	if !c.isEditable(hook) {
		return c, false
	}
	lines := c.lines()
	trail := lines.trail(hook)
	at, indent, unit := len(lines), "", lines.indentUnit()
	if len(trail) > 0 {
		at = trail[len(trail)-1] + 1
		indent = indentOf(lines[at-1]) + unit
		if children := lines.children(at - 1); len(children) > 0 {
			indent = indentOf(lines[children[0]])
		}
	}
	// Block style in the file's own indentation is what formatters leave alone.
	keys := []string{hook + ":" + addedKey, "scripts:" + addedKey, ScriptName + ":", "runner: sh"}[len(trail):]
	for i := range keys {
		keys[i] = indent + strings.Repeat(unit, i) + keys[i]
	}
	if hook == "pre-push" {
		keys = append(keys, indentOf(keys[len(keys)-1])+"use_stdin: true")
	}
	return c.with(slices.Insert(lines, at, keys...)), true
}

// Remove returns the configuration without what Add put there.
func (c Config) Remove(hook string) Config {
	if !c.RunsScript(hook) || !c.isEditable(hook) {
		return c
	}
	lines := c.lines()
	trail := lines.trail(hook)
	if len(trail) < 3 { // A person has listed the script in another way.
		return c
	}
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
	return c.with(lines)
}

// isEditable reports whether the file is valid YAML in block style, as far as a hook's scripts.
func (c Config) isEditable(hook string) bool {
	if _, err := c.parse(); err != nil || !strings.HasPrefix(path.Ext(c.File), ".y") {
		return false
	}
	if strings.HasPrefix(strings.TrimSpace(c.Text), "{") {
		return false
	}
	lines := c.lines()
	trail := lines.trail(hook)
	hasInlineValue := func(i int) bool { return value(lines[i]) != "" }
	return !slices.ContainsFunc(trail[:min(2, len(trail))], hasInlineValue)
}

func (c Config) lines() yamlLines {
	var lines yamlLines
	for line := range strings.Lines(c.Text) {
		lines = append(lines, strings.TrimRight(line, "\r\n"))
	}
	return lines
}

func (c Config) with(lines yamlLines) Config {
	newline := "\n"
	if strings.Contains(c.Text, "\r\n") {
		newline = "\r\n"
	}
	c.Text = strings.Join(append(lines, ""), newline)
	return c
}
