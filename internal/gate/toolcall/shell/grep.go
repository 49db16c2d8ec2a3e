package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const grepLists = "-l --files-with-matches --name-only"

// grep follows the filtering of a pipe, the test of one file with -q, and the listing of files with -l.
func (s *shell) grep(o *options) status {
	if o.has(grepLists) {
		s.grepFiles(o)
		return unsure
	}
	input, quiet := unknown, o.has("-q")
	switch {
	case !o.only("-q -s -v -i -x -E -F"), !quiet && s.out == nil:
	case len(o.operands) == 1:
		input = s.in.take()
	case len(o.operands) == 2 && quiet && !s.murky:
		input = s.read(o.operands[1])
	}
	if input == unknown || !s.spend(len(input)/64) {
		s.print(unknown)
		return unsure
	}
	match, result := matcher(grepRegexp(o)), failed
	for line := range strings.Lines(input) {
		selected := match(strings.TrimSuffix(line, "\n"))
		if o.has("-v") {
			selected = selected.not()
		}
		if result = or(result, selected); selected == unsure {
			line = unknown + "\n"
		}
		if selected != failed && !quiet {
			s.print(line)
		}
	}
	return result
}

func grepRegexp(o *options) string {
	expr := goRegexp(o.operand(0), o.has("-E"))
	if o.has("-F") {
		expr = regexp.QuoteMeta(o.operand(0))
	}
	if expr = strings.ReplaceAll(expr, "\n", "|"); o.has("-x") {
		expr = "^(?:" + expr + ")$"
	}
	if o.has("-w") {
		expr = `(?:^|[^\pL\pN_])(?:` + expr + `)(?:$|[^\pL\pN_])`
	}
	if o.has("-i") {
		return "(?i)" + expr
	}
	return expr
}

// plainPattern reports whether grep and Go read a pattern alike.
func plainPattern(pattern string) bool {
	bare := strings.NewReplacer(`\.`, "", `\|`, "", `\(`, "", `\)`, "", `\b`, "", `\s`, "", `\w`, "").Replace(pattern)
	return !strings.Contains(bare, `\`) && (bare == pattern || !strings.Contains(pattern, "["))
}

// A search is one run of grep -l.
type search struct {
	*shell
	recursive  bool
	terminator string
	match      func(line string) status
	filters    []nameFilter
}

// A nameFilter is an --include, --exclude or --exclude-dir.
type nameFilter struct {
	option string
	match  func(name string) status
}

// grepFiles prints the files that surely match, and stands an unknown name for the rest.
func (s *shell) grepFiles(o *options) {
	g := search{shell: s, recursive: o.has("-r -R --recursive"), terminator: "\n"}
	if o.has("-Z --null") {
		g.terminator = "\x00"
	}
	defer s.print(unknown + g.terminator)
	followed := o.only(grepLists+" -r -R -Z -s -n -I -i -w -x -E -F --recursive --null --include --exclude-dir") &&
		len(o.operands) > 0 && (o.has("-F") || plainPattern(o.operands[0]))
	if s.out == nil || s.murky || !followed || !s.listings.begin() {
		return
	}
	for _, f := range o.flags {
		if f.is("--include --exclude-dir") {
			if !among(f.name, "--include --exclude --exclude-dir") || !known(f.value) {
				return
			}
			g.filters = append(g.filters, nameFilter{f.name, wildcard(strings.TrimSuffix(f.value, "/"), 0)})
		}
	}
	g.match = matcher(grepRegexp(o))
	for _, name := range o.operands[1:] {
		at, _ := s.locate(name, true)
		g.visit(at, name)
	}
	if at, _ := s.locate(".", true); len(o.operands) == 1 {
		g.visit(at, "")
	}
}

func (g *search) visit(at place, name string) {
	g.spend(1)
	switch {
	case at.entry == nil, g.steps > maxSteps/2, g.leavesOut(name, at.entry.IsDir()):
	case at.entry.isFile():
		if g.matchesFile(at.entry.content()) {
			g.print(name + g.terminator)
		}
	case at.entry.IsDir() && g.recursive && !at.bulky():
		if name != "" {
			name = strings.TrimSuffix(name, "/") + "/"
		}
		for _, child := range at.entry.list() {
			g.visit(at.child(child.name), name+child.name)
		}
	}
}

// leavesOut reports whether the filters may keep grep from a file or folder.
func (g *search) leavesOut(name string, folder bool) bool {
	hasIncludes, included := false, false
	for _, f := range g.filters {
		matches := f.match(path.Base(name))
		switch {
		case folder != (f.option == "--exclude-dir"):
		case f.option == "--include":
			hasIncludes, included = true, included || matches == succeeded
		case or(matches, f.match(name)) != failed:
			return true
		}
	}
	return hasIncludes && !included
}

// matchesFile leaves out binary files, on which versions of grep differ.
func (g *search) matchesFile(content string) bool {
	g.spend(len(content) / 64)
	if content == "" || !utf8.ValidString(content) || strings.Contains(content, "\x00") {
		return false
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	return slices.ContainsFunc(lines, func(line string) bool { return g.match(line) == succeeded })
}
