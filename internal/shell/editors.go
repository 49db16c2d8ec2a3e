package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// perl follows the in-place mode of perl and ruby. What their code opens is not followed.
func (s *shell) perl(name string, args []string) {
	valued := "-e -E -I -i? -M? -m? -F? -C? -x?"
	if name == "ruby" {
		valued += " -r"
	}
	o := leadingOptions(args, valued)
	if !o.has("-i") || o.has("-c") {
		return
	}
	files := o.operands
	if !o.has("-e -E") {
		files = after(files, 1)
	}
	script := parseSed(cmp.Or(strings.Join(o.values("-e -E"), "\n"), unknown), true)
	script.always, script.whole = script.always || !o.has("-p"), true
	s.editInPlace(files, o.value("-i"), false, script)
}

var awkOutput = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bprintf?\b(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^;{}"(>\n])*>>?\s*"([^"]+)"\s*(?:[;}\n]|$)`)
})

// awk follows -i inplace, and output redirected to a literal name.
func (s *shell) awk(args []string) {
	o := leadingOptions(args, "-F -v -f -i --include --file")
	program, files := o.operand(0), after(o.operands, 1)
	if o.has("-f --file") {
		program, files = "", o.operands
	}
	for _, match := range awkOutput().FindAllStringSubmatch(program, -1) {
		s.write(match[1], unknown)
	}
	if slices.Contains(o.values("-i --include"), "inplace") {
		for _, file := range files {
			if !strings.Contains(file, "=") {
				s.edit(file, false, nil)
			}
		}
	}
}

var saveCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[|:\x1b])[ \t]*[0-9,$%]*(?:wq?a?|write|xa?|xit|update|ZZ)!?[ \t]*(?:\||$)`)
})

// lineEditor follows ed, ex and vi when their commands save the file.
func (s *shell) lineEditor(args []string) {
	o := parseOptions(args, "-c -u -U -i -S -T --cmd")
	commands, file := append(o.values("-c --cmd"), s.in.take()), ""
	for _, operand := range o.operands {
		if command, ok := strings.CutPrefix(operand, "+"); ok {
			commands = append(commands, command)
		} else if operand != "-" {
			file = cmp.Or(file, operand)
		}
	}
	if saveCommand().MatchString(strings.Join(commands, "\n")) {
		s.write(file, unknown)
	}
}
