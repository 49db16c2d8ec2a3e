package shell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// perl follows the in-place mode of perl and ruby. What their code opens is not followed.
func (s *shell) perl(name string, args []string) {
	valued := "-e -E -I -i? -M? -m? -F? -C? -x?"
	if name == "ruby" {
		valued += " -r"
	}
	o := cmdline.ParseLeading(args, valued)
	if !o.Has("-i") || o.Has("-c") {
		return
	}
	files := o.Operands
	if !o.Has("-e -E") {
		files = after(files, 1)
	}
	script := parseSed(cmp.Or(strings.Join(o.Values("-e -E"), "\n"), unknown), true)
	script.always, script.whole = script.always || !o.Has("-p"), true
	s.editInPlace(files, o.Value("-i"), false, script)
}

var awkOutput = sync.OnceValue(func() *regexp.Regexp {
	const (
		statement = `\bprintf?\b(?:"(?:[^"\\]|\\.)*"|\([^()]*\)|[^;{}"(>\n])*`
		target    = `(?:"([^"]+)"|(\w+))` // a quoted name, or a variable
	)
	return regexp.MustCompile(statement + `>>?\s*` + target + `\s*(?:[;}\n]|$)`)
})

// awk follows -i inplace, and output redirected to a literal name or a -v variable.
func (s *shell) awk(args []string) {
	o := cmdline.ParseLeading(args, "-F -v -f -i --include --file")
	program, files := o.Operand(0), after(o.Operands, 1)
	if o.Has("-f --file") {
		program, files = "", o.Operands
	}
	for _, match := range awkOutput().FindAllStringSubmatch(program, -1) {
		file := match[1]
		for _, assignment := range o.Values("-v") {
			if value, ok := strings.CutPrefix(assignment, match[2]+"="); ok {
				file = value
			}
		}
		s.write(file, unknown)
	}
	if slices.Contains(o.Values("-i --include"), "inplace") {
		for _, file := range files {
			if !strings.Contains(file, "=") {
				s.editInPlace([]string{file}, "", false, sedScript{unclear: true})
			}
		}
	}
}

var saveCommand = sync.OnceValue(func() *regexp.Regexp {
	const (
		start = `(?m)(?:^|[|:\x1b])[ \t]*[0-9,$%]*` // with a range of lines
		verb  = `(?:wq?a?|write|xa?|xit|update|ZZ)!?`
		file  = `(?:[ \t]+(?:>>[ \t]*)?([^|!\n]+?))?`
	)
	return regexp.MustCompile(start + verb + file + `[ \t]*(?:\||$)`)
})

// lineEditor follows ed, ex and vi when their commands save a file.
func (s *shell) lineEditor(name string, args []string) {
	valued := "-c -u -U -i -S -T --cmd"
	if name == "ed" {
		valued = "-p"
	}
	o := cmdline.Parse(args, valued)
	commands := append(o.Values("-c --cmd"), s.in.take())
	var files []string
	for _, operand := range o.Operands {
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
