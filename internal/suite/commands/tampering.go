package commands

import (
	"bytes"
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// A Change is the difference between two trees.
type Change struct {
	Paths []string
	// Before and After return a file's content, or nil if it is missing.
	Before, After func(path string) []byte
}

// Tampering lists what a change alters of the things that the gate commands run: package
// scripts, make rules, script files and test runners' configuration, followed
// from each command as far as they are spelled out. Tests are not among them;
// rails protect those. A gate command that does not exist yet may be written.
func (g Gates) Tampering(change Change) []string {
	t := &trace{Change: change, seen: map[string]bool{}}
	for _, command := range g.Commands {
		t.shell(command, place{dir: "."})
	}
	slices.Sort(t.found)
	return slices.Compact(t.found)
}

// A trace follows commands through the tree as it was before the change.
type trace struct {
	Change
	seen  map[string]bool
	found []string
}

// A place is where a command runs, and the script file that holds it, if any.
type place struct{ dir, script string }

func (t *trace) changed(file string) bool { return slices.Contains(t.Paths, file) }

func (t *trace) firstVisit(kind, name string) bool {
	key := kind + "\x00" + name
	first := !t.seen[key]
	t.seen[key] = true
	return first
}

func (t *trace) shell(text string, at place) {
	program, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil {
		return // the shell will refuse it too
	}
	var outer []string
	var open []syntax.Node
	syntax.Walk(program, func(node syntax.Node) bool {
		switch node := node.(type) {
		case nil:
			if _, ok := open[len(open)-1].(*syntax.Subshell); ok {
				at.dir, outer = outer[len(outer)-1], outer[:len(outer)-1]
			}
			open = open[:len(open)-1]
			return true
		case *syntax.Subshell:
			outer = append(outer, at.dir)
		case *syntax.CallExpr:
			if words := literals(node.Args); len(words) == 2 && words[0] == "cd" {
				at.dir = path.Join(at.dir, words[1])
			} else {
				t.command(words, at)
			}
		}
		open = append(open, node)
		return true
	})
}

// literals drops the words that depend on running something.
func literals(words []*syntax.Word) (texts []string) {
	config := &expand.Config{ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", nil }}
	for _, word := range words {
		if text, err := expand.Literal(config, word); err == nil && text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func (t *trace) command(words []string, at place) {
	if len(words) == 0 {
		return
	}
	name, args := path.Base(words[0]), words[1:]
	if strings.HasPrefix(name, "python") {
		name = "python"
	}
	if strings.Contains(words[0], "/") {
		t.script(words[0], at)
	}
	t.configuration(name, at.dir)
	switch name {
	case "npm", "pnpm", "yarn", "bun", "turbo", "lerna":
		t.packageManager(name, args, at.dir)
	case "run-s", "run-p", "npm-run-all", "concurrently":
		t.scriptRunner(args, at)
	case "make", "gmake":
		t.make(args, at.dir)
	case "sh", "bash", "dash", "zsh", "source", ".", "node", "tsx", "ts-node", "python", "ruby", "perl", "php":
		t.interpreter(name, args, at)
	default:
		if wrapped, ok := cmdline.Unwrap(name, args); ok {
			at.dir = path.Join(at.dir, wrapped.Dir)
			t.shell(wrapped.Script, at)
			t.command(wrapped.Command, at)
		}
	}
}

func (t *trace) interpreter(name string, args []string, at place) {
	isShell := strings.HasSuffix(name, "sh")
	for i, arg := range args {
		switch {
		case isShell && arg[0] == '-' && strings.HasSuffix(arg, "c") && i+1 < len(args):
			t.shell(args[i+1], at)
		case arg == "-m":
			t.command(args[i+1:], at)
		case arg == "--run" && i+1 < len(args):
			t.packageScript(at.dir, args[i+1])
		case arg == "--test", arg == "--check", arg == "-c", arg == "-n", arg == "-e" && !isShell:
			// What follows is tests, code to check, or a program in place.
		case arg[0] == '-' || t.Before(path.Join(at.dir, arg)) == nil:
			continue
		default:
			t.script(arg, at)
		}
		return
	}
}

// script protects a file that a gate command runs, unless it is a test or the code
// under test.
func (t *trace) script(name string, at place) {
	file := path.Join(at.dir, name)
	text := t.Before(file)
	if text == nil || !isHarness(file, at.script) || !t.firstVisit("script", file) {
		return
	}
	if t.changed(file) {
		t.found = append(t.found, file)
	}
	first, _, _ := bytes.Cut(text, []byte("\n"))
	startsShell := bytes.HasPrefix(first, []byte("#!")) && bytes.Contains(first, []byte("sh"))
	if path.Ext(file) == ".sh" || startsShell {
		t.shell(string(text), place{at.dir, file})
	}
}

// isHarness guesses from its name whether a file that a gate command runs is part of
// the gate command. What a script runs in turn is as likely to be the code under test.
func isHarness(file, caller string) bool {
	name := path.Base(file)
	top, _, _ := strings.Cut(file, "/")
	switch {
	case strings.HasPrefix(name, "test_"), strings.Contains(name, "_test."),
		strings.Contains(name, ".test."), strings.Contains(name, ".spec."):
		return false
	case caller != "":
		return slices.Contains([]string{"scripts", "script", "ci", ".ci", "tools", "hack"}, top)
	}
	return !slices.Contains([]string{"src", "lib", "app"}, top)
}

// configuration protects the files that tell a tool what to run.
func (t *trace) configuration(tool, dir string) {
	patterns := configFiles(tool)
	for _, file := range t.Paths {
		if slices.ContainsFunc(patterns, func(pattern string) bool {
			matches, _ := path.Match(pattern, strings.TrimPrefix(file, dir+"/"))
			return matches
		}) {
			t.found = append(t.found, file)
		}
	}
	switch tool {
	case "jest", "mocha", "ava":
		t.packageField(dir, tool)
	case "pytest":
		t.section(path.Join(dir, "pyproject.toml"), "[tool.pytest")
		t.section(path.Join(dir, "setup.cfg"), "[tool:pytest")
	}
}

func configFiles(tool string) []string {
	switch tool {
	case "npm", "pnpm":
		return []string{".npmrc", ".pnpmfile.cjs"}
	case "yarn":
		return []string{".yarnrc", ".yarnrc.yml"}
	case "jest", "vitest", "playwright", "ava":
		return []string{tool + ".config.*"}
	case "mocha":
		return []string{".mocharc*"}
	case "pytest":
		return []string{"pytest.ini", ".pytest.ini", "pytest.toml", "pytest.py", "pytest/__main__.py"}
	case "unittest":
		return []string{"unittest.py", "unittest/__main__.py"}
	case "tox":
		return []string{"tox.ini"}
	case "nox":
		return []string{"noxfile.py"}
	case "cargo":
		return []string{".cargo/config", ".cargo/config.toml"}
	case "just":
		return []string{"[Jj]ustfile", ".justfile"}
	case "task":
		return []string{"[Tt]askfile.y*ml"}
	case "rake":
		return []string{"Rakefile"}
	}
	return nil
}

// section protects the sections of an INI or TOML file whose headings start so.
func (t *trace) section(file, heading string) {
	extract := func(text []byte) (lines []string) {
		inside := false
		for line := range strings.Lines(string(text)) {
			if strings.HasPrefix(line, "[") {
				inside = strings.HasPrefix(line, heading)
			}
			if line = strings.TrimSpace(line); inside && line != "" {
				lines = append(lines, line)
			}
		}
		return lines
	}
	if t.changed(file) && t.Before(file) != nil && !slices.Equal(extract(t.Before(file)), extract(t.After(file))) {
		t.found = append(t.found, fmt.Sprintf("%s] in %s", heading, file))
	}
}
