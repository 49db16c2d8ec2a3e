package shell

import (
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// redirected runs a statement's command under its redirections.
func (s *shell) redirected(stmt *syntax.Stmt) status {
	if len(stmt.Redirs) == 0 {
		return s.command(stmt.Cmd)
	}
	in, out := s.in, s.out
	call, _ := stmt.Cmd.(*syntax.CallExpr)
	lasting := call != nil && len(call.Args) == 1 && call.Args[0].Lit() == "exec"
	var closers []func()
	for _, redirect := range stmt.Redirs {
		if closer := s.redirect(redirect, lasting); closer != nil {
			closers = append(closers, closer)
		}
	}
	last := s.command(stmt.Cmd)
	for _, closer := range closers {
		closer()
	}
	if !lasting {
		s.in, s.out = in, out
	}
	return last
}

// redirect applies one redirection. For an output file it returns the function
// that reports the write, once the command has shown what it prints.
func (s *shell) redirect(r *syntax.Redirect, lasting bool) func() {
	fd := ""
	if r.N != nil {
		fd = r.N.Value
	}
	if in := s.redirectedInput(r); in != nil {
		if fd == "" || fd == "0" {
			s.in = in
		}
		return nil
	}
	isStdout := fd == "1" || fd == "" && r.Op != syntax.RdrInOut
	path := s.outputFile(r, fd, isStdout)
	if path == "" {
		return nil
	}
	content := &strings.Builder{}
	if isStdout {
		s.out = content
	}
	if !isStdout || lasting || r.Op != syntax.RdrOut && r.Op != syntax.AppOut {
		content.WriteString(unknown)
	}
	return func() {
		s.program = r.Op.String()
		if r.Op == syntax.AppOut {
			s.extend(path, content.String())
		} else {
			s.write(path, content.String())
		}
	}
}

// outputFile returns the absolute path that r writes, or "" if there is none.
func (s *shell) outputFile(r *syntax.Redirect, fd string, isStdout bool) string {
	names := s.fields(r.Word)
	switch {
	case len(names) != 1: // bash calls that ambiguous
	case r.Op == syntax.RdrInOut && !isStdout:
		s.opened[fd] = s.absolute(names[0])
	case r.Op == syntax.DplOut && strings.Trim(names[0], "0123456789-") == "":
		if isStdout && names[0] != "1" {
			s.out = nil
		}
		return s.opened[names[0]]
	case r.Op == syntax.RdrOut && s.noClobber && s.lookup(names[0]).isFile():
	default:
		return s.absolute(names[0])
	}
	return ""
}

// redirectedInput returns what r gives to read, or nil if it is for output.
func (s *shell) redirectedInput(r *syntax.Redirect) *input {
	switch r.Op {
	case syntax.RdrIn:
		path := s.absolute(s.word(r.Word))
		if path == "/dev/stdin" {
			return s.in
		}
		return &input{load: func() string { return s.read(path) }}
	case syntax.DplIn:
		return &input{text: unknown}
	case syntax.WordHdoc:
		return &input{text: s.word(r.Word) + "\n"}
	case syntax.Hdoc, syntax.DashHdoc:
		return &input{text: s.heredoc(r)}
	}
	return nil
}

func (s *shell) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	body := r.Hdoc.Lit()
	if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
		body = s.expanded(expand.Document, r.Hdoc)
	}
	if r.Op != syntax.DashHdoc {
		return body
	}
	var b strings.Builder
	for line := range strings.Lines(body) {
		b.WriteString(strings.TrimLeft(line, "\t"))
	}
	return b.String()
}
