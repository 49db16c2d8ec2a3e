package main

import (
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/cli/completion"
)

func completionCommand() cli.Command {
	return cli.Command{
		Name:    "completion",
		Args:    "SHELL",
		Summary: "Print a completion script for bash, zsh, fish or powershell.",
		Help:    "Add the line for your shell to its start-up file. In zsh it goes after compinit.",
		Example: `eval "$(agb completion bash)"
source <(agb completion zsh)
agb completion fish | source
agb completion powershell | Out-String | Invoke-Expression`,
		Flags: cli.NoFlags(func(args []string) error {
			script, err := completion.Script(program(), args[0])
			cli.Printf("%s", script)
			return err
		}),
	}
}
