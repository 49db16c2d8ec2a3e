package shell

import (
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// expander prepares the expansion of node.
func (s *shell) expander(node syntax.Node) *expand.Config {
	// ${name:-default} shows that the author expects name to be unset.
	syntax.Walk(node, func(node syntax.Node) bool {
		if param, ok := node.(*syntax.ParamExp); ok && param.Exp != nil && param.Param != nil &&
			param.Exp.Op >= syntax.DefaultUnset && param.Exp.Op <= syntax.AssignUnsetOrNull {
			name := param.Param.Value
			if _, set := s.vars[name]; !set && s.host.Getenv(name) == "" {
				s.vars[name] = expand.Variable{}
			}
		}
		_, nested := node.(*syntax.Stmt)
		return s.spend(1) && !nested
	})
	return &expand.Config{
		Env:        s,
		GlobStar:   s.globs.star,
		NullGlob:   s.globs.null && s.folders.allowed,
		DotGlob:    s.globs.dot,
		NoCaseGlob: s.globs.noCase,
		ExtGlob:    true,
		CmdSubst:   s.commandSubstitution,
		ProcSubst:  s.processSubstitution,
	}
}

func (s *shell) commandSubstitution(w io.Writer, subst *syntax.CmdSubst) error {
	var output string
	if file := onlyInput(subst.Stmts); file != nil {
		output = s.read(s.word(file))
	} else {
		output = s.capture(subst.Stmts...)
	}
	_, err := io.WriteString(w, output)
	return err
}

// onlyInput returns the file of $(< file), or nil for any other statements.
func onlyInput(stmts []*syntax.Stmt) *syntax.Word {
	if len(stmts) != 1 || stmts[0].Cmd != nil || len(stmts[0].Redirs) != 1 {
		return nil
	}
	if redirect := stmts[0].Redirs[0]; redirect.Op == syntax.RdrIn {
		return redirect.Word
	}
	return nil
}

// processSubstitution returns the name of a pipe that holds the output.
func (s *shell) processSubstitution(subst *syntax.ProcSubst) (string, error) {
	output := s.capture(subst.Stmts...)
	name := "/dev/fd/" + strconv.Itoa(s.steps+100)
	s.disk.put(s.disk.locate(name, true), &entry{text: output})
	return name, nil
}

// globDir lists a folder for a glob. It sets incomplete if the folder may not be listed.
func (s *shell) globDir(dir string, incomplete *bool) ([]fs.DirEntry, error) {
	at, ok := s.locate(dir, true)
	if !ok || at.entry == nil {
		return nil, fs.ErrNotExist
	}
	if !at.entry.IsDir() {
		return nil, fs.ErrInvalid
	}
	children, listed := s.listFolder(at)
	*incomplete = *incomplete || !listed
	entries := make([]fs.DirEntry, len(children))
	for i, child := range children {
		entries[i] = child
	}
	return entries, nil
}

// fields expands words as a command's arguments.
func (s *shell) fields(words ...*syntax.Word) []string {
	var fields []string
	for _, word := range words {
		if plain := literal(word); known(plain) || !s.spend(1) {
			fields = append(fields, plain)
		} else {
			fields = append(fields, s.split(word)...)
		}
	}
	return fields
}

// split expands one word, with its braces and globs.
func (s *shell) split(word *syntax.Word) []string {
	config, incomplete := s.expander(word), false
	if !s.globs.off {
		config.ReadDir2 = func(dir string) ([]fs.DirEntry, error) { return s.globDir(dir, &incomplete) }
	}
	limit := maxUnlisted
	if s.folders.allowed {
		limit = maxFields
	}
	var fields []string
	for field, err := range expand.FieldsSeq(config, word) {
		if err != nil || len(fields) == limit || !s.spend(1+len(field)/256) {
			return append(fields, unknown)
		}
		if incomplete && strings.ContainsAny(field, "*?[(") {
			field += unknown // The glob may match something that was not listed.
		}
		fields = append(fields, field)
	}
	return fields
}

// word expands a word that is neither split nor globbed.
func (s *shell) word(word *syntax.Word) string { return s.expanded(expand.Literal, word) }

func (s *shell) expanded(how func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	if word == nil {
		return ""
	}
	if !s.spend(1) {
		return unknown
	}
	value, err := how(s.expander(word), word)
	if err != nil || !s.spend(len(value)/256) {
		return unknown
	}
	return value
}

// literal reads a word without any state. Whatever would be expanded is
// unknown; so is the whole word if it may split into several.
func literal(word *syntax.Word) string {
	var b strings.Builder
	for _, part := range word.Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if !unescape(&b, part.Value) {
				return b.String() + unknown
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				return unknown
			}
			b.WriteString(part.Value)
		case *syntax.DblQuoted:
			for _, inner := range part.Parts {
				lit, ok := inner.(*syntax.Lit)
				if !ok || strings.Contains(lit.Value, `\`) {
					return unknown
				}
				b.WriteString(lit.Value)
			}
		default:
			return unknown
		}
	}
	if strings.HasPrefix(b.String(), "~") {
		return "~" + unknown
	}
	return b.String()
}

// unescape copies unquoted text up to the first glob or brace, and reports whether there was none.
func unescape(b *strings.Builder, source string) bool {
	if source == "[" || source == "{}" {
		b.WriteString(source)
		return true
	}
	for i := 0; i < len(source); i++ {
		if strings.IndexByte("*?[{", source[i]) >= 0 {
			return false
		}
		if source[i] == '\\' && i+1 < len(source) {
			i++
		}
		b.WriteByte(source[i])
	}
	return true
}

func (s *shell) arithmetic(expr syntax.ArithmExpr) status {
	if expr == nil || !s.spend(1) {
		return unsure
	}
	value, err := expand.Arithm(s.expander(expr), expr)
	if err != nil {
		return unsure
	}
	return statusOf(value != 0)
}

// matches compares subject with a pattern of case or [[ ]].
func (s *shell) matches(subject string, word *syntax.Word) status {
	glob := s.expanded(expand.Pattern, word)
	if glob == "*" {
		return succeeded
	}
	return wildcard(glob, pattern.ExtendedOperators)(subject)
}

// wildcard compiles a pattern in which * also matches slashes.
func wildcard(glob string, mode pattern.Mode) func(string) status {
	expr, err := pattern.Regexp(glob, mode|pattern.EntireString)
	if err != nil {
		expr = unknown
	}
	return matcher(expr)
}

// matcher compiles a regular expression. One that is not understood matches unsurely.
func matcher(expr string) func(string) status {
	const longest = 1024
	if !known(expr) || len(expr) > longest {
		return func(string) status { return unsure }
	}
	re, err := regexp.Compile(expr)
	return func(subject string) status {
		if err != nil || !known(subject) {
			return unsure
		}
		return statusOf(re.MatchString(subject))
	}
}
