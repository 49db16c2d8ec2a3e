package cmdline

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the command in its operands. Lists are separated by spaces.
type wrapper struct {
	names      string
	verb       string // the subcommands that do so, if only some do
	valued     string // options that take a value, besides those of script and chdir
	skip       int    // operands before the command
	unless     string // options with which nothing is run, or not in one known folder
	script     string // options whose value is a script for the shell
	chdir      string // options whose value is the folder to run in
	background bool
}

var wrappers = []wrapper{
	{names: "command builtin exec", valued: "-a", unless: "-v -V"},
	{names: "env", valued: "-u -S --unset --split-string", chdir: "-C --chdir"},
	{names: "nice ionice", valued: "-n -c --adjustment --class"},
	{names: "timeout", valued: "-k -s --kill-after --signal", skip: 1},
	{names: "time", valued: "-f -o --format --output"},
	{names: "stdbuf", valued: "-i -o -e"},
	{names: "sudo doas", valued: "-u -g -h -p -C -R -T -U --user --group", unless: "-l -v", chdir: "-D --chdir"},
	{names: "nohup setsid daemonize", background: true},
	{names: "flock script", valued: "-w -E --timeout", script: "-c --command", skip: 1},
	{names: "su runuser", valued: "-u -s", script: "-c --command", skip: 1},
	{names: "taskset chrt", skip: 1},
	{names: "strace ltrace", valued: "-o -e -p -s"},
	{names: "busybox chronic unbuffer caffeinate xvfb-run cross-env"},
	{names: "c8 nyc", valued: "-r -x -n -o --reporter --exclude --include --require --lines --branches --functions"},
	{names: "npx bunx pnpx uvx", valued: "-p --package --from --with", script: "-c --call"},
	{
		names: "npm pnpm yarn bun bundle", verb: "exec dlx x", valued: "-p --package",
		unless: "-r -w -F -C --recursive --workspace --workspaces --filter --prefix --dir --cwd",
	},
	{
		names: "uv poetry pipenv pdm hatch pipx", verb: "run",
		valued: "-p --with --python --extra --group --project --env-file", chdir: "--directory",
	},
}

// Wrapped is what a wrapper such as env, timeout or npx runs.
type Wrapped struct {
	Options    *Options // the wrapper's own
	Env        []string // the NAME=value words before the command
	Command    []string // empty if there is a Script, or if nothing is known to run
	Script     string   // for the shell
	Dir        string   // the folder to run in, or "" for the present one
	Background bool     // it may outlast its caller
}

// Unwrap returns what the program name runs when given args, or false if it is no wrapper.
func Unwrap(name string, args []string) (Wrapped, bool) {
	i := slices.IndexFunc(wrappers, func(w wrapper) bool { return Among(name, w.names) })
	if i < 0 {
		return Wrapped{}, false
	}
	w := wrappers[i]
	valued := w.valued + " " + w.script + " " + w.chdir
	o := ParseLeading(args, valued)
	command := o.Operands
	if w.verb != "" {
		if !Among(o.Operand(0), w.verb) {
			return Wrapped{}, false
		}
		w.skip++
	}
	if w.skip > 0 {
		rest := ParseLeading(command[min(w.skip, len(command)):], valued)
		o.Flags, command = append(o.Flags, rest.Flags...), rest.Operands
	}
	wrapped := Wrapped{Options: o, Background: w.background}
	if o.Has(w.unless) {
		return wrapped, true
	}
	wrapped.Dir, wrapped.Script = o.Value(w.chdir), o.Value(w.script)
	if !o.Has(w.script) {
		wrapped.Env, wrapped.Command = CutAssignments(command)
	}
	return wrapped, true
}

// CutAssignments parts the NAME=value words before a command from the command.
func CutAssignments(words []string) (assignments, command []string) {
	n := 0
	for n < len(words) && strings.Contains(words[n], "=") {
		n++
	}
	return words[:n], words[n:]
}
