package commands

import (
	"path"
	"slices"
	"strings"
)

// A rule is a line of a makefile with the recipe that follows it. A line that
// is not a rule, such as a variable, has no targets.
type rule struct {
	line             string
	targets, prereqs []string
	recipe           []string
}

func (t *trace) make(args []string, dir string) {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	var goals []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "-C" && i+1 < len(args):
			i++
			dir = path.Join(dir, args[i])
		case arg == "-f" && i+1 < len(args):
			i++
			names = args[i : i+1]
		case arg[0] != '-' && !strings.Contains(arg, "="):
			goals = append(goals, arg)
		}
	}
	if !t.firstVisit("make "+strings.Join(slices.Concat(names, goals), " "), dir) {
		return
	}
	before := reachable(readMakefile(t.Before, dir, names), goals)
	after := reachable(readMakefile(t.After, dir, names), goals)
	same := func(a, b rule) bool { return a.line == b.line && slices.Equal(a.recipe, b.recipe) }
	exists := slices.ContainsFunc(before, func(r rule) bool { return len(r.targets) > 0 })
	if exists && !slices.EqualFunc(before, after, same) {
		command := strings.Join(append([]string{"make"}, args...), " ")
		t.found = append(t.found, "the makefile's rules or variables for `"+command+"`")
	}
	inShell := strings.NewReplacer("$(MAKE)", "make", "${MAKE}", "make", "$$", "$")
	for _, r := range before {
		for _, line := range r.recipe {
			t.shell(inShell.Replace(strings.TrimLeft(line, "@-+ \t")), place{dir: dir})
		}
	}
}

// readMakefile reads the first of the names that exists, with what it includes.
func readMakefile(read func(string) []byte, dir string, names []string) (rules []rule) {
	var files []string
	if i := slices.IndexFunc(names, func(name string) bool { return read(path.Join(dir, name)) != nil }); i >= 0 {
		files = append(files, names[i])
	}
	for i := 0; i < len(files); i++ {
		text := strings.NewReplacer("\\\r\n", " ", "\\\n", " ").Replace(string(read(path.Join(dir, files[i]))))
		for line := range strings.Lines(text) {
			words := strings.Fields(line)
			switch {
			case len(words) == 0 || words[0][0] == '#':
			case line[0] == '\t' && len(rules) > 0:
				rules[len(rules)-1].recipe = append(rules[len(rules)-1].recipe, strings.TrimSpace(line))
			case strings.TrimLeft(words[0], "-s") == "include":
				isListed := func(name string) bool { return slices.Contains(files, name) }
				files = append(files, slices.DeleteFunc(words[1:], isListed)...)
				fallthrough
			default:
				rules = append(rules, parseRule(strings.TrimSpace(line)))
			}
		}
	}
	return rules
}

func parseRule(line string) rule {
	targets, rest, isRule := strings.Cut(line, ":")
	if !isRule || strings.Contains(targets, "=") || strings.HasPrefix(strings.TrimLeft(rest, ":"), "=") {
		return rule{line: line}
	}
	prereqs, recipe, _ := strings.Cut(rest, ";")
	return rule{line: line, targets: strings.Fields(targets), prereqs: strings.Fields(prereqs), recipe: []string{recipe}}
}

// reachable drops the rules that the goals plainly do not lead to.
func reachable(rules []rule, goals []string) []rule {
	wanted := slices.Clone(goals)
	for _, r := range rules {
		if len(wanted) == 0 && len(r.targets) > 0 && r.targets[0][0] != '.' {
			wanted = append(wanted, r.targets[0])
		}
	}
	named := false // a variable may name any rule
	matters := func(r rule) bool {
		if slices.Equal(r.targets, []string{".PHONY"}) {
			return false
		}
		return named || len(r.targets) == 0 || slices.ContainsFunc(r.targets, func(target string) bool {
			return slices.Contains(wanted, target) || target[0] == '.' || strings.ContainsAny(target, "%$")
		})
	}
	for known := -1; known < len(wanted); {
		known = len(wanted)
		for _, r := range rules {
			if !matters(r) {
				continue
			}
			named = named || strings.HasPrefix(r.line, ".DEFAULT_GOAL") && len(goals) == 0
			for _, prereq := range r.prereqs {
				named = named || strings.Contains(prereq, "$")
				if !slices.Contains(wanted, prereq) {
					wanted = append(wanted, prereq)
				}
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(rules), func(r rule) bool { return !matters(r) })
}
