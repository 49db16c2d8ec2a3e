package shell

import (
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// A launcher is a program that runs the command in its operands.
type launcher struct {
	names      string
	verb       string // the subcommands that do so, if only some do
	valued     string // options that take a value
	skip       int    // operands before the command
	unless     string // options with which nothing is run
	script     string // options whose value is a script for the shell
	chdir      string // options whose value is the folder to run in
	background bool
}

var launchers = []launcher{
	{names: "nice ionice", valued: "-n -c --adjustment --class"},
	{names: "timeout", valued: "-k -s --kill-after --signal", skip: 1},
	{names: "time", valued: "-f -o --format --output"},
	{names: "stdbuf", valued: "-i -o -e"},
	{names: "sudo doas", valued: "-u -g -h -p -C -D -R -T -U --user --group --chdir", unless: "-l -v", chdir: "-D --chdir"},
	{names: "nohup setsid daemonize", background: true},
	{names: "flock script", valued: "-w -E -c --timeout --command", script: "-c --command", skip: 1},
	{names: "su runuser", valued: "-c -u -s --command", script: "-c --command", skip: 1},
	{names: "taskset chrt", skip: 1},
	{names: "strace ltrace", valued: "-o -e -p -s"},
	{names: "busybox chronic unbuffer caffeinate xvfb-run"},
	{names: "npx bunx pnpx uvx", valued: "-p -c --package --call --from --with", script: "-c --call"},
	{names: "npm pnpm yarn bun bundle", verb: "exec dlx x", valued: "-p --package"},
	{names: "uv poetry pipenv pdm hatch pipx", verb: "run", valued: "-p --with --python --directory", chdir: "--directory"},
}

func launcherOf(name string, args []string) *launcher {
	for i := range launchers {
		if l := &launchers[i]; among(name, l.names) && (l.verb == "" || len(args) > 0 && among(args[0], l.verb)) {
			return l
		}
	}
	return nil
}

// wrapper follows a program that runs another.
func (s *shell) wrapper(name string, args []string) (status, bool) {
	var body func(*shell) status
	switch {
	case among(name, "command builtin exec"):
		return s.nested(func() status { return s.inPlace(name, args) }), true
	case among(name, "sh bash dash zsh ksh ash"):
		return s.interpreter(args, nil), true
	case name == "env":
		body = func(child *shell) status { return child.env(args) }
	case name == "xargs":
		body = func(child *shell) status { return child.xargs(args) }
	case strings.HasPrefix(name, "python") && len(args) > 1 && args[0] == "-m":
		body = func(child *shell) status { child.unseenFiles = true; return child.run(args[1:]) }
	case among(name, "disown tmux screen at batch crontab systemd-run pm2"):
		s.report.Background = true
		return s.opaque(), true
	default:
		l := launcherOf(name, args)
		if l == nil {
			return unsure, false
		}
		body = func(child *shell) status { return child.launch(name, l, args) }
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
func (s *shell) inPlace(name string, args []string) status {
	o := leadingOptions(args, "-a")
	if o.has("-v -V") {
		s.print(s.which(o.operand(0)) + "\n")
		return unsure
	}
	last := s.run(o.operands)
	if name == "exec" && len(o.operands) > 0 {
		s.jump = leaveShell
	}
	return last
}

func (s *shell) launch(name string, l *launcher, args []string) status {
	if l.verb != "" {
		args = args[1:]
	}
	s.report.Background = s.report.Background || l.background
	o := leadingOptions(args, l.valued)
	rest := leadingOptions(after(o.operands, l.skip), l.valued)
	o.flags = append(o.flags, rest.flags...)
	switch s.program = name; name {
	case "time", "strace", "ltrace":
		s.write(o.value("-o --output"), unknown)
	case "script":
		s.write(o.operand(0), unknown)
	}
	switch {
	case o.has(l.unless), o.has(l.chdir) && !s.chdir(o.value(l.chdir), true):
		return unsure
	case o.has(l.script):
		return s.script(o.value(l.script))
	}
	s.run(s.exportLeading(rest.operands))
	return unsure
}

// exportLeading applies the NAME=value words before a command, and returns the command.
func (s *shell) exportLeading(args []string) []string {
	for len(args) > 0 && strings.Contains(args[0], "=") {
		name, value, _ := strings.Cut(args[0], "=")
		s.vars[name], args = scalar(value, true), args[1:]
	}
	return args
}

func (s *shell) env(args []string) status {
	o := leadingOptions(args, "-u -C -S --unset --chdir --split-string")
	if o.has("-C --chdir") && !s.chdir(o.value("-C --chdir"), true) {
		return failed
	}
	for _, name := range o.values("-u --unset") {
		s.vars[name] = expand.Variable{}
	}
	if o.has("-i --ignore-environment") {
		clear(s.vars)
		for name := range strings.SplitSeq(ticketVariables, " ") {
			s.vars[name] = expand.Variable{}
		}
	}
	return s.run(s.exportLeading(append(splitQuoted(o.value("-S --split-string")), o.operands...)))
}

// interpreter follows a new shell with these arguments, then extra.
func (s *shell) interpreter(args, extra []string) status {
	for len(args) > 0 && strings.HasPrefix(args[0], "+") { // options that are switched off
		args = args[1:]
	}
	o := leadingOptions(slices.Concat(args, extra), "-o -O --rcfile --init-file")
	if o.has("-n --version --help") {
		return unsure
	}
	return s.process(func(child *shell) status {
		child.errexit = o.has("-e")
		child.shopt(append([]string{"-s"}, o.values("-O")...))
		switch {
		case o.has("-c"):
			if child.args = after(o.operands, 1); len(child.args) == 0 {
				child.args = []string{"sh"}
			}
			return child.script(o.operand(0))
		case o.has("-s") || len(o.operands) == 0 || o.operands[0] == "-":
			child.args = append([]string{"sh"}, o.operands...)
			return child.script(child.in.take())
		}
		child.args = o.operands
		source := child.ownScript(o.operands[0])
		if first, _, _ := strings.Cut(source, "\n"); source == "" || strings.HasPrefix(first, "#!") && !strings.Contains(first, "sh") {
			return child.opaque()
		}
		return child.script(source)
	})
}
