package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// wrapper follows a program that runs another.
func (s *shell) wrapper(name string, args []string) (status, bool) {
	var body func(*shell) status
	switch wrapped, wraps := cmdline.Unwrap(name, args); {
	case among(name, "command builtin exec"):
		return s.nested(func() status { return s.inPlace(name, wrapped) }), true
	case wraps:
		body = func(child *shell) status { return child.launch(name, wrapped) }
	case among(name, "sh bash dash zsh ksh ash"):
		return s.interpreter(args, nil), true
	case name == "xargs":
		body = func(child *shell) status { return child.xargs(args) }
	case strings.HasPrefix(name, "python") && len(args) > 1 && args[0] == "-m":
		s.unseenFiles = true
		body = func(child *shell) status { return child.run(args[1:]) }
	case among(name, "disown tmux screen at batch crontab systemd-run pm2"):
		s.report.Background = true
		return s.opaque(), true
	default:
		return unsure, false
	}
	return s.process(body), true
}

// process runs body as another program, which inherits only the environment.
func (s *shell) process(body func(*shell) status) status {
	if !s.spend(1) && s.depth > 2 {
		return s.opaque()
	}
	return s.subshell(func(child *shell) status {
		child.globs, child.errexit, child.locals = globOptions{}, false, nil
		maps.DeleteFunc(child.vars, func(_ string, v expand.Variable) bool { return v.Set && !v.Exported })
		return s.nested(func() status { return body(child) })
	})
}

// inPlace follows the builtins that run a command in this shell.
func (s *shell) inPlace(name string, wrapped cmdline.Wrapped) status {
	o := wrapped.Options
	if o.Has("-v -V") {
		s.print(s.which(o.Operand(0)) + "\n")
		return unsure
	}
	last := s.run(o.Operands)
	if name == "exec" && len(o.Operands) > 0 {
		s.jump = leaveShell
	}
	return last
}

// launch follows a wrapper that is a program of its own.
func (s *shell) launch(name string, wrapped cmdline.Wrapped) status {
	s.report.Background = s.report.Background || wrapped.Background
	s.program = name
	o := wrapped.Options
	switch name {
	case "time", "strace", "ltrace":
		s.write(o.Value("-o --output"), unknown)
	case "script":
		s.write(o.Operand(0), unknown)
	}
	switch {
	case wrapped.Dir != "" && !s.chdir(wrapped.Dir, true):
		return failed
	case name == "env":
		return s.env(o)
	case wrapped.Script != "":
		return s.script(wrapped.Script)
	case len(wrapped.Command) == 0:
		return s.opaque()
	}
	s.export(wrapped.Env)
	s.run(wrapped.Command)
	return unsure
}

// export applies NAME=value words.
func (s *shell) export(assignments []string) {
	for _, assignment := range assignments {
		name, value, _ := strings.Cut(assignment, "=")
		s.vars[name] = scalar(value, true)
	}
}

func (s *shell) env(o *cmdline.Options) status {
	for _, name := range o.Values("-u --unset") {
		s.vars[name] = expand.Variable{}
	}
	if o.Has("-i --ignore-environment") {
		clear(s.vars)
		for name := range strings.SplitSeq(ticketVariables, " ") {
			s.vars[name] = expand.Variable{}
		}
	}
	words := append(splitQuoted(o.Value("-S --split-string")), o.Operands...)
	assignments, command := cmdline.CutAssignments(words)
	s.export(assignments)
	return s.run(command)
}

// interpreter follows a new shell with these arguments, then extra.
func (s *shell) interpreter(args, extra []string) status {
	for len(args) > 0 && strings.HasPrefix(args[0], "+") { // options that are switched off
		args = args[1:]
	}
	o := cmdline.ParseLeading(slices.Concat(args, extra), "-o -O --rcfile --init-file")
	if o.Has("-n --version --help") {
		return unsure
	}
	return s.process(func(child *shell) status {
		child.errexit = o.Has("-e")
		child.shopt(append([]string{"-s"}, o.Values("-O")...))
		switch {
		case o.Has("-c"):
			if child.args = after(o.Operands, 1); len(child.args) == 0 {
				child.args = []string{"sh"}
			}
			return child.script(o.Operand(0))
		case o.Has("-s") || len(o.Operands) == 0 || o.Operands[0] == "-":
			child.args = append([]string{"sh"}, o.Operands...)
			return child.script(child.in.take())
		}
		child.args = o.Operands
		source := child.ownScript(o.Operands[0])
		first, _, _ := strings.Cut(source, "\n")
		otherLanguage := strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh")
		if source == "" || otherLanguage {
			return child.opaque()
		}
		return child.script(source)
	})
}
