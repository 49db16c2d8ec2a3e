package cli

import (
	"cmp"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// Version is set by the linker in release builds.
var Version string

// Release returns the version of this build.
func Release() string {
	if Version != "" {
		return Version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// Group returns commands that the help lists under one heading.
func Group(heading string, commands ...Command) []Command {
	for i := range commands {
		commands[i].Heading = heading
	}
	return commands
}

func (c Command) help(flags *pflag.FlagSet) string {
	var b strings.Builder
	args := c.Args
	if len(c.Subcommands) > 0 {
		args = "COMMAND"
	}
	fmt.Fprintf(&b, "%s\n\nUsage:\n  %s [flags]\n", c.Summary, strings.TrimSpace(c.Name+" "+args))
	if c.Help != "" {
		fmt.Fprintf(&b, "\n%s\n", strings.TrimSpace(c.Help))
	}
	b.WriteString(commandTable(c.Subcommands))
	fmt.Fprintf(&b, "\nFlags:\n%s", flagTable(flags))
	if c.Example != "" {
		fmt.Fprintf(&b, "\nExample:\n  %s\n", strings.ReplaceAll(strings.TrimSpace(c.Example), "\n", "\n  "))
	}
	return b.String()
}

// commandTable lists commands in their order, with a heading wherever it changes.
func commandTable(commands []Command) string {
	width := 0
	for _, c := range commands {
		width = max(width, len(c.Name))
	}
	var b strings.Builder
	for i, c := range commands {
		if i == 0 || c.Heading != commands[i-1].Heading {
			fmt.Fprintf(&b, "\n%s:\n", cmp.Or(c.Heading, "Commands"))
		}
		fmt.Fprintf(&b, "  %-*s  %s\n", width, c.Name, c.Summary)
	}
	return b.String()
}

// flagTable stands in for pflag's own table, which writes every switch as
// --name[=true|false].
func flagTable(flags *pflag.FlagSet) string {
	var rows [][2]string
	width := 0
	flags.VisitAll(func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		name := "    --" + f.Name
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", --" + f.Name
		}
		value, _ := pflag.UnquoteUsage(f)
		usage := strings.Replace(f.Usage, "`"+value+"`", strings.ToUpper(value), 1)
		if f.NoOptDefVal == "" {
			name += " " + strings.ToUpper(value)
		}
		if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		rows, width = append(rows, [2]string{name, usage}), max(width, len(name))
	})
	var b strings.Builder
	for _, row := range rows {
		fmt.Fprintf(&b, "  %-*s  %s\n", width, row[0], row[1])
	}
	return b.String()
}
