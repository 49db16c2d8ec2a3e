package cli

import (
	"fmt"
	"runtime/debug"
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
	if len(c.Subcommands) > 0 {
		b.WriteString("\nCommands:\n")
	}
	for _, sub := range c.Subcommands {
		if !sub.Hidden {
			fmt.Fprintf(&b, "  %-12s %s\n", sub.Name, sub.Summary)
		}
	}
	fmt.Fprintf(&b, "\nFlags:\n%s", flags.FlagUsages())
	if c.Example != "" {
		fmt.Fprintf(&b, "\nExample:\n  %s\n", strings.ReplaceAll(strings.TrimSpace(c.Example), "\n", "\n  "))
	}
	return b.String()
}
