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
	return regexp.MustCompile(`\bprintf?\b(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^;{}"(>\n])*>>?\s*(?:"([^"]+)"|(\w+))\s*(?:[;}\n]|$)`)
})

// awk follows -i inplace, and output redirected to a literal name or a -v variable.
func (s *shell) awk(args []string) {
	o := leadingOptions(args, "-F -v -f -i --include --file")
	program, files := o.operand(0), after(o.operands, 1)
	if o.has("-f --file") {
		program, files = "", o.operands
	}
	for _, match := range awkOutput().FindAllStringSubmatch(program, -1) {
		file := match[1]
		for _, assignment := range o.values("-v") {
			if value, ok := strings.CutPrefix(assignment, match[2]+"="); ok {
				file = value
			}
		}
		s.write(file, unknown)
	}
	if slices.Contains(o.values("-i --include"), "inplace") {
		for _, file := range files {
			if !strings.Contains(file, "=") {
				s.editInPlace([]string{file}, "", false, sedScript{unclear: true})
			}
		}
	}
}

var saveCommand = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)(?:^|[|:\x1b])[ \t]*[0-9,$%]*(?:wq?a?|write|xa?|xit|update|ZZ)!?(?:[ \t]+(?:>>[ \t]*)?([^|!\n]+?))?[ \t]*(?:\||$)`)
})

// lineEditor follows ed, ex and vi when their commands save a file.
func (s *shell) lineEditor(name string, args []string) {
	valued := "-c -u -U -i -S -T --cmd"
	if name == "ed" {
		valued = "-p"
	}
	o := parseOptions(args, valued)
	commands := append(o.values("-c --cmd"), s.in.take())
	var files []string
	for _, operand := range o.operands {
		if command, ok := strings.CutPrefix(operand, "+"); ok {
			commands = append(commands, command)
		} else if operand != "-" {
			files = append(files, operand)
		}
	}
	for _, match := range saveCommand().FindAllStringSubmatch(strings.Join(commands, "\n"), maxRounds) {
		if match[1] != "" {
			s.write(match[1], unknown)
		} else if len(files) > 0 {
			s.write(files[0], unknown)
		}
	}
}
