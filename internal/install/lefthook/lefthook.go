// Package lefthook reads and edits the configuration of lefthook, a manager of
// git hooks.
package lefthook

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// ScriptName is our script's. We join lefthook as a script, not a command: it
// skips commands when it sees no changed files, as on a push of another branch
// than the current one.
const ScriptName = "gatehouse.sh"

const addedKey = " # for gatehouse" // marks a key that we added to hold our entry

// A Config is a repository's lefthook configuration.
type Config struct {
	File string // relative to the repository's root
	Text string
}

// Find returns the repository's lefthook configuration, if it has one.
func Find(root string) (config Config, found bool, err error) {
	for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
		for _, extension := range []string{".yml", ".yaml", ".toml", ".json", ".jsonc"} {
			if _, err := os.Stat(filepath.Join(root, name+extension)); err == nil {
				text, err := textfile.Read(filepath.Join(root, name+extension))
				return Config{name + extension, string(text)}, err == nil, err
			}
		}
	}
	return Config{}, false, nil
}

// Script returns where lefthook looks for our script, relative to the root.
func (c Config) Script(hook string) string {
	dir, lines := ".lefthook", c.lines()
	if i := lines.find(-1, "source_dir"); i >= 0 {
		dir = strings.Trim(value(lines[i]), `"',`)
	}
	return path.Join(dir, hook, ScriptName)
}

// Runs reports whether the configuration names our script for a hook.
func (c Config) Runs(hook string) bool {
	if !c.isEditable(hook) {
		return strings.Contains(c.Text, ScriptName)
	}
	return len(c.lines().trail(hook)) == 3
}

// Add returns the configuration with our script in it. It reports false for a
// file in a form that only a person should edit.
func (c Config) Add(hook string) (Config, bool) {
	if c.Runs(hook) || !c.isEditable(hook) {
		return c, c.Runs(hook)
	}
	lines := c.lines()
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
		ScriptName + ": {runner: sh, use_stdin: " + strconv.FormatBool(hook == "pre-push") + "}",
	}[len(trail):]
	for i := range keys {
		keys[i] = indent + strings.Repeat("  ", i) + keys[i]
	}
	return c.with(slices.Insert(lines, at, keys...)), true
}

// Remove returns the configuration without what Add put there.
func (c Config) Remove(hook string) Config {
	if !c.Runs(hook) || !c.isEditable(hook) {
		return c
	}
	lines := c.lines()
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
	return c.with(lines)
}

// Skips describes each setting in a YAML configuration that makes lefthook pass
// over our script. To skip merges and rebases is usual, and is left out.
func Skips(text string) []string {
	var skips []string
	lines := Config{Text: text}.lines()
	for _, hook := range []string{"pre-commit", "pre-push"} {
		for _, parent := range lines.trail(hook) {
			for _, key := range []string{"skip", "only", "exclude_tags"} {
				words := lines.words(parent, key)
				if key == "skip" {
					words = slices.DeleteFunc(words, func(word string) bool {
						return slices.Contains([]string{"false", "merge", "merge-commit", "rebase"}, word)
					})
				}
				if len(words) > 0 && (key != "exclude_tags" || slices.Contains(words, ScriptName)) {
					skips = append(skips, "`"+key+": "+strings.Join(words, " ")+"` makes lefthook pass over our "+hook+" hook")
				}
			}
		}
	}
	return skips
}

// isEditable reports whether the file is YAML in block style, as far as a
// hook's scripts.
func (c Config) isEditable(hook string) bool {
	lines := c.lines()
	trail := lines.trail(hook)
	inline := func(i int) bool { return value(lines[i]) != "" }
	return strings.HasPrefix(path.Ext(c.File), ".y") && !strings.HasPrefix(strings.TrimSpace(c.Text), "{") &&
		!slices.ContainsFunc(trail[:min(2, len(trail))], inline)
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
