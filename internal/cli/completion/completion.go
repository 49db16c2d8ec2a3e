// Package completion writes shell completion scripts for a tree of commands.
//
// Every script works alike. It follows the words typed so far down the tree,
// then offers that command's flags after a dash, else its subcommands, else files.
package completion

import (
	"fmt"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// A dialect is one shell's script and the form of a row in its table of commands.
type dialect struct {
	script string // takes the program's name and the rows
	row    string // takes a command's full name, its subcommands and its flags
}

// Script returns the completion script of program for a shell.
func Script(program cli.Command, shell string) (string, error) {
	d, ok := map[string]dialect{"bash": bash, "zsh": zsh, "fish": fish, "powershell": powershell}[shell]
	if !ok {
		return "", fmt.Errorf("unknown shell %q: choose bash, zsh, fish or powershell", shell)
	}
	return fmt.Sprintf(d.script, program.Name, d.rows(program)), nil
}

func (d dialect) rows(c cli.Command) string {
	var subcommands, flags []string
	var below string
	for _, sub := range c.Subcommands {
		subcommands = append(subcommands, sub.Name)
		sub.Name, sub.Shared = c.Name+" "+sub.Name, c.Shared
		below += d.rows(sub)
	}
	set, _ := c.FlagSet()
	set.VisitAll(func(f *pflag.Flag) {
		if !f.Hidden {
			flags = append(flags, "--"+f.Name)
		}
	})
	return fmt.Sprintf(d.row, c.Name, strings.Join(subcommands, " "), strings.Join(flags, " ")) + below
}
