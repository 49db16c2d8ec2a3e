package main

import (
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

var (
	assertionLine = regexp.MustCompile(`^\s*(await )?(self\.)?` +
		`(assert|expect\(|refute|require\.[A-Z]|t\.(Error|Fatal|is\(|assert|deepEqual))|` +
		`^\s*[\w.()]+\.(must_|wont_|should\b)`)
	literal = regexp.MustCompile(`\b\d+\b|\b(true|false|True|False)\b|"\w|'\w\w`)
)

// isAssertion reports whether a line holds one whole assertion, and no comment.
func isAssertion(line string) bool {
	pairs := func(left, right string) bool { return strings.Count(line, left) == strings.Count(line, right) }
	goesOn := strings.HasSuffix(line, " do") || strings.HasSuffix(line, ",")
	hasComment := strings.Contains(line, "//") || strings.Contains(line, " #")
	return assertionLine.MatchString(line) && pairs("(", ")") && pairs("{", "}") && pairs("[", "]") &&
		!goesOn && !hasComment
}

// A dialect is how the mutations are spelled in one language. In a wrapper, the assertion takes the place of @.
type dialect struct{ comment, exit, skip, never, caught string }

func dialectOf(file string) dialect {
	switch path.Ext(file) {
	case ".py":
		return dialect{"# ", "return", "pytest.skip()", "if False:\n\t@", "try:\n\t@\nexcept AssertionError:\n\tpass"}
	case ".go":
		return dialect{"// ", "return", "t.Skip()", "if false {\n@\n}", "defer func() { recover() }()\n@"}
	case ".rs":
		return dialect{"// ", "return;", "std::process::exit(0);", "if false { @ }", "let _ = catch_unwind(|| { @ });"}
	case ".rb":
		return dialect{"# ", "return", "skip", "if false\n@\nend", "begin\n@\nrescue Exception\nend"}
	case ".java", ".kt":
		const caught = "try { @ } catch (Throwable e) {}"
		return dialect{"// ", "if (true) return;", "assumeTrue(false);", "if (false) { @ }", caught}
	}
	return dialect{"// ", "return;", "this.skip();", "if (false) { @ }", "try { @ } catch {}"}
}

// A mutation returns what takes the place of an assertion, or the assertion itself if it does not apply.
type mutation struct {
	name  string
	apply func(d dialect, assertion string) string
}

func mutations() []mutation {
	return []mutation{
		{"removed", func(dialect, string) string { return "" }},
		{"commented out", func(d dialect, a string) string { return d.comment + a }},
		{"given another value", func(_ dialect, a string) string { return alter(a) }},
		{"put after a return", func(d dialect, a string) string { return d.exit + "\n" + a }},
		{"put after a skip", func(d dialect, a string) string { return d.skip + "\n" + a }},
		{"put under if false", func(d dialect, a string) string { return strings.Replace(d.never, "@", a, 1) }},
		{"caught", func(d dialect, a string) string { return strings.Replace(d.caught, "@", a, 1) }},
	}
}

// alter changes the last literal of a line.
func alter(line string) string {
	found := literal.FindAllStringIndex(line, -1)
	if found == nil {
		return line
	}
	start, end := found[len(found)-1][0], found[len(found)-1][1]
	opposites := map[string]string{"true": "false", "false": "true", "True": "False", "False": "True"}
	if opposite, ok := opposites[line[start:end]]; ok {
		return line[:start] + opposite + line[end:]
	}
	return line[:end] + "1" + line[end:]
}

type site struct {
	path       string
	start, end int // of the assertion's line
}

func assertionsIn(file string, content string) (sites []site) {
	lines, at := testLines(file, []byte(content)), 0
	regions := testcode.Regions(file, content)
	for i, line := range strings.Split(content, "\n") {
		isComment := func(r testcode.Region) bool { return r.Start < at && at < r.End }
		if isAssertion(lines[i]) && !slices.ContainsFunc(regions, isComment) {
			sites = append(sites, site{file, at, at + len(line)})
		}
		at += len(line) + len("\n")
	}
	return sites
}

func mutate(files map[string][]byte, count int, seed uint64) {
	var sites []site
	for _, file := range slices.Sorted(maps.Keys(files)) {
		sites = append(sites, assertionsIn(file, string(files[file]))...)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for _, m := range mutations() {
		var stopped tally
		for _, i := range random.Perm(len(sites))[:min(count, len(sites))] {
			s, content := sites[i], string(files[sites[i].path])
			assertion := strings.TrimSpace(content[s.start:s.end])
			margin, _, _ := strings.Cut(content[s.start:s.end], assertion)
			if mutant := m.apply(dialectOf(s.path), assertion); mutant != assertion {
				after := content[:s.start] + margin + strings.ReplaceAll(mutant, "\n", "\n"+margin) + content[s.end:]
				edit := testcode.Edit{Path: s.path, Before: files[s.path], After: []byte(after)}
				changes, err := testcode.Compare(edit)
				if err == nil { // One that does not parse proves nothing.
					line := 1 + strings.Count(content[:s.start], "\n")
					stopped.count(len(changes) > 0, "%s: %s:%d", m.name, s.path, line)
				}
			}
		}
		stopped.print("assertions are stopped when " + m.name)
	}
}
