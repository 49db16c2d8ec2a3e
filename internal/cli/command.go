// Package cli holds what every command shares: flag parsing, help, exit codes
// and the rules of output.
//
// Exit 0 passes, 1 could not run, 2 the gate refuses. Only ErrRefused gives 2.
package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	_ "github.com/gatehouse/gatehouse/internal/cli/bigstack" // It makes every program start sooner.
)

// ErrRefused makes a command exit 2. The command has already said why.
var ErrRefused = errors.New("refused")

// RefuseUnless ends a command that has printed its findings, or failed to with err.
func RefuseUnless(passed bool, err error) error {
	if err == nil && !passed {
		return ErrRefused
	}
	return err
}

// An Action runs a command on its positional arguments.
type Action func(args []string) error

// A Command is a program or one of its subcommands. It has either Flags or
// Subcommands.
type Command struct {
	Name    string
	Aliases []string
	// Args shows the positional arguments and sets how many are accepted, as
	// in "ID [PATH...]": a word is required unless it is in brackets.
	Args    string
	Summary string
	Help    string
	Example string
	// Heading is what the command is listed under in its parent's help. See [Group].
	Heading string

	// Flags declares the command's flags and returns the action that uses them.
	Flags func(*pflag.FlagSet) Action

	Subcommands []Command
	// Shared declares flags that every subcommand accepts.
	Shared func(*pflag.FlagSet)
}

// NoFlags is the Flags of a command that has none.
func NoFlags(action Action) func(*pflag.FlagSet) Action {
	return func(*pflag.FlagSet) Action { return action }
}

type usageError string

func (e usageError) Error() string { return string(e) }

// Usagef returns an error that is followed by a pointer to the command's help.
func Usagef(format string, args ...any) error {
	return usageError(fmt.Sprintf(format, args...))
}

// Main runs the program on the process's arguments and exits.
func Main(program Command) {
	// The runtime's own exit code for a crash is 2, which means "refused".
	debug.SetTraceback("crash")
	os.Exit(exitCode(program, os.Args[1:]))
}

func exitCode(program Command, args []string) (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			Notef("%s: internal error: %v\n%s", program.Name, cause, debug.Stack())
			code = 1
		}
	}()
	command, args := program.find(args)
	var usage usageError
	switch err := command.run(args); {
	case err == nil:
		return 0
	case errors.Is(err, ErrRefused):
		return 2
	case errors.As(err, &usage):
		Notef("%s: %v\nSee `%s --help`.\n", program.Name, err, command.Name)
	default:
		Notef("%s: %v\n", program.Name, err)
	}
	return 1
}

// find returns the subcommand that args name, under its full name, and the
// other arguments. Flags may stand before the subcommand.
func (c Command) find(args []string) (Command, []string) {
	if len(c.Subcommands) > 0 && len(args) > 0 && args[0] == "help" {
		args = append(slices.Clone(args[1:]), "--help")
	}
	for i, arg := range args {
		if i > 0 && c.takesValue(args[i-1]) {
			continue
		}
		for _, sub := range c.Subcommands {
			if sub.Name == arg || slices.Contains(sub.Aliases, arg) {
				sub.Name, sub.Shared = c.Name+" "+sub.Name, c.Shared
				return sub.find(slices.Concat(args[:i], args[i+1:]))
			}
		}
		if !strings.HasPrefix(arg, "-") && (i == 0 || !strings.HasPrefix(args[i-1], "-")) {
			break
		}
	}
	return c, args
}

// takesValue reports whether arg is a shared flag whose value is the next argument.
func (c Command) takesValue(arg string) bool {
	name, isFlag := strings.CutPrefix(arg, "--")
	if !isFlag || len(c.Subcommands) == 0 {
		return false
	}
	flags, _ := c.FlagSet()
	flag := flags.Lookup(name)
	return flag != nil && flag.NoOptDefVal == ""
}

// FlagSet returns the command's flags, and its action if it has one.
func (c Command) FlagSet() (*pflag.FlagSet, Action) {
	flags := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.SortFlags = false
	var action Action
	if c.Flags != nil {
		action = c.Flags(flags)
	}
	if c.Shared != nil {
		shared := pflag.NewFlagSet(c.Name, pflag.ContinueOnError)
		c.Shared(shared)
		flags.AddFlagSet(shared)
	}
	flags.BoolP("help", "h", false, "print this help")
	flags.Bool("version", false, "print the version")
	return flags, action
}

func (c Command) run(args []string) error {
	flags, action := c.FlagSet()
	err := flags.Parse(args)
	switch {
	case action == nil && flags.NArg() > 0:
		return Usagef("unknown command %q", flags.Arg(0))
	case err != nil:
		return usageError(err.Error())
	case flags.Changed("help"):
		Printf("%s", c.help(flags))
		return nil
	case flags.Changed("version"):
		Printf("%s %s\n", strings.Fields(c.Name)[0], Release())
		return nil
	case action == nil:
		Notef("%s\n", c.help(flags))
		return errors.New("no command given")
	}
	if err := c.checkCount(flags.Args(), flags.NFlag() > 0); err != nil {
		return err
	}
	return action(flags.Args())
}

func (c Command) checkCount(args []string, hasFlags bool) error {
	words := strings.Fields(c.Args)
	if len(args) < len(words) && !strings.HasPrefix(words[len(args)], "[") {
		return Usagef("missing %s", words[len(args)])
	}
	switch {
	case len(args) <= len(words) || strings.Contains(c.Args, "..."):
		return nil
	case hasFlags:
		return Usagef("unexpected argument %q; a flag takes one value, so quote text and patterns", args[len(words)])
	}
	return Usagef("unexpected argument %q", args[len(words)])
}
