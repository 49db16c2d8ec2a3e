package shell

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

const sedValued = "-e -f -l -i? --expression --file --line-length"

func (s *shell) sed(args []string) {
	script, o := sedCommand(args)
	for _, file := range script.outputs {
		s.write(file, unknown)
	}
	if !o.Has("-i -I --in-place") {
		s.print(unknown)
		return
	}
	script.always = script.always || o.Has("-n -z --quiet --silent --null-data")
	s.editInPlace(o.Operands, o.Value("-i --in-place"), o.Has("--follow-symlinks"), script)
}

func sedReadsOnly(args []string) bool {
	script, o := sedCommand(args)
	const harmless = "-n -e -E -r -s -z --quiet --expression --regexp-extended"
	return !script.unclear && len(script.outputs) == 0 && o.Only(harmless)
}

// sedCommand returns sed's script, and its options with only the files as operands.
func sedCommand(args []string) (sedScript, *cmdline.Options) {
	o := cmdline.Parse(args, sedValued)
	if o.Has("-i") && len(o.Operands) > 1 && o.Operands[0] == "" {
		o.Operands = o.Operands[1:] // BSD's -i ''
	}
	source := strings.Join(o.Values("-e --expression"), "\n")
	switch {
	case o.Has("-f --file"), slices.Contains(o.Values("--expression"), ""): // abbreviated, it takes the next word
		source = unknown
	case !o.Has("-e --expression"):
		source, o.Operands = o.Operand(0), after(o.Operands, 1)
	}
	return parseSed(source, o.Has("-E -r --regexp-extended")), o
}

func (s *shell) editInPlace(files []string, backup string, follow bool, script sedScript) {
	key := fmt.Sprintf("%#v", script)
	if s.edits[key] == nil {
		s.edits[key] = map[string]status{}
	}
	answers := s.edits[key]
	for _, file := range files {
		if backup != "" && !strings.ContainsAny(backup, "*/") && s.lookup(file).isFile() {
			s.write(file+backup, unknown)
		}
		s.edit(file, follow, func(path string) bool {
			changes, asked := answers[path]
			if !asked {
				changes = script.changes(readSmall(path))
				answers[path] = changes
			}
			return changes == failed || changes == unsure && s.listings.follow
		})
	}
}

// sedScript is what matters here of a sed script.
type sedScript struct {
	edits    []sedEdit // unless always is set, text that none of them changes stays as it is
	always   bool
	narrowed bool     // an edit may not apply wherever its pattern matches
	anyCase  bool     // a pattern ignores letter case
	whole    bool     // patterns may match across lines
	outputs  []string // files of w commands
	unclear  bool     // it runs programs, or was not understood
}

// A sedEdit changes what matches a pattern, which is in Go's syntax.
type sedEdit struct{ pattern, replacement string }

// changes reports whether the script changes content.
func (script sedScript) changes(content string) status {
	if script.always || script.unclear || !known(content) {
		return unsure
	}
	flags, result := "(?m)", failed
	if script.anyCase {
		flags = "(?im)"
	}
	lines := strings.Split(strings.TrimSuffix(content, "\n"), "\n")
	for _, edit := range script.edits {
		re, err := regexp.Compile(flags + edit.pattern)
		if err != nil {
			return unsure
		}
		alters := func(text string) bool { return re.ReplaceAllLiteralString(text, edit.replacement) != text }
		switch inLine := slices.ContainsFunc(lines, alters); {
		case inLine && !script.narrowed:
			return succeeded
		case inLine, script.whole && alters(content):
			result = unsure
		}
	}
	return result
}

type sedParser struct {
	sedScript
	rest     string
	extended bool
}

func parseSed(source string, extended bool) sedScript {
	p := sedParser{rest: source, extended: extended}
	p.unclear = !known(source)
	for p.skip("; \t\n}"); p.rest != "" && !p.unclear; p.skip("; \t\n}") {
		p.command()
	}
	return p.sedScript
}

// skip consumes and returns any leading characters of set.
func (p *sedParser) skip(set string) string {
	rest := strings.TrimLeft(p.rest, set)
	skipped := p.rest[:len(p.rest)-len(rest)]
	p.rest = rest
	return skipped
}

// until consumes text up to an unescaped delimiter, and the delimiter.
func (p *sedParser) until(delimiter byte) string {
	for i := 0; i < len(p.rest); i++ {
		switch p.rest[i] {
		case '\\':
			i++
		case delimiter:
			field := p.rest[:i]
			p.rest = p.rest[i+1:]
			return field
		}
	}
	field := p.rest
	p.rest, p.unclear = "", p.unclear || delimiter != '\n'
	return field
}

// regexp is like until, but gives up where the delimiter may have stood within brackets.
func (p *sedParser) regexp(delimiter byte) string {
	expr := p.until(delimiter)
	if !strings.Contains(expr, "[") {
		return expr
	}
	bare := strings.NewReplacer(`\\`, "", `\[`, "", "[]", "[", "[^]", "[", ":]", "", "=]", "", ".]", "").Replace(expr)
	p.unclear = p.unclear || strings.LastIndexByte(bare, '[') > strings.LastIndexByte(bare, ']')
	return expr
}

func (p *sedParser) next() byte {
	if p.rest == "" {
		p.unclear = true
		return 0
	}
	c := p.rest[0]
	p.rest = p.rest[1:]
	return c
}

// address consumes a command's address, and returns the pattern that must match for it to apply, if any.
func (p *sedParser) address() (pattern string) {
	const numeric = "0123456789$,+~ IM"
	lines := p.skip(numeric)
	for strings.HasPrefix(p.rest, "/") {
		if found := p.regexp(p.next()); lines == "" {
			pattern = found
		}
		lines += "/" + p.skip(numeric)
	}
	p.anyCase = p.anyCase || strings.Contains(lines, "I")
	if p.skip("! ") != "" {
		return ""
	}
	return pattern
}

func (p *sedParser) command() {
	start := p.rest
	pattern, replacement := p.address(), unknown
	addressed := p.rest != start
	c := p.next()
	p.narrowed = p.narrowed || c != 'd' && (c != 's' || addressed)
	switch c {
	case 's', 'y':
		delimiter := p.next()
		from := p.regexp(delimiter)
		to := p.until(delimiter)
		flags := p.skip("gpiImM0123456789") // a w or e flag is read as the next command
		p.anyCase = p.anyCase || strings.ContainsAny(flags, "iI")
		p.narrowed = p.narrowed || strings.ContainsAny(flags, "0123456789")
		if c == 's' && from != "" {
			pattern = from
			// The replacement matters, because s/ *$// matches every line and changes few.
			if !strings.ContainsAny(to, `&\$@`) && !strings.Contains(flags, "p") {
				replacement = to
			}
		}
	case 'w', 'W':
		p.skip(" ")
		var file string
		file, p.rest, _ = strings.Cut(p.rest, "\n")
		p.outputs = append(p.outputs, file)
		return
	case 'a', 'i', 'c':
		p.until('\n')
	case '#', 'r', 'R':
		_, p.rest, _ = strings.Cut(p.rest, "\n")
	default:
		p.unclear = p.unclear || strings.IndexByte("{dDgGhHlnNpPqQxz=", c) < 0
	}
	if pattern == "" {
		p.always = true
	} else {
		p.edits = append(p.edits, sedEdit{goRegexp(pattern, p.extended), replacement})
	}
}

// goRegexp translates a POSIX regular expression with GNU's extensions.
func goRegexp(posix string, extended bool) string {
	const special = "(){}|+?"
	var b strings.Builder
	for i := 0; i < len(posix); i++ {
		c, escaped := posix[i], posix[i] == '\\' && i+1 < len(posix)
		if escaped {
			i++
			c = posix[i]
		}
		switch {
		case escaped && (c == '<' || c == '>'):
			c = 'b'
		case !extended && strings.IndexByte(special, c) >= 0:
			escaped = !escaped
		}
		if escaped {
			b.WriteByte('\\')
		}
		b.WriteByte(c)
	}
	return b.String()
}
