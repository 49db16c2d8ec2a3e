// Command agb is what a person calls: set-up, tickets, the ledger, plans and runs.
package main

import (
	"slices"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
)

func main() { cli.Main(program()) }

func program() cli.Command {
	return cli.Command{
		Name:    "agb",
		Summary: "Guard a repository against coding agents, and build plans behind the same gates.",
		Help:    "Start with `agb bootstrap`. Each command has its own --help.",
		Example: "agb bootstrap\nagb ticket add T1 --title 'Fix login' --rails 'tests/login/**' --use\nagb verify",
		// --project is global. A command that calls a model declares its own.
		Shared: func(flags *pflag.FlagSet) {
			flags.String("project", "", "")
			flags.Lookup("project").Hidden = true
		},
		Subcommands: slices.Concat(
			cli.Group("Guard a repository", bootstrapCommand(), doctorCommand(), freezeCommand(), unfreezeCommand()),
			cli.Group("Answer a refusal", explainCommand(), restoreCommand(), approveCommand(), logCommand()),
			cli.Group("Check a piece of work", ticketCommand(), verifyCommand(), reviewCommand()),
			cli.Group("Keep the record that CI reads", signersCommand(), ledgerCommand()),
			cli.Group("Make a plan", planCommand(), brainsCommand(), validateCommand(), preflightCommand()),
			cli.Group("Run a plan", runCommand(), sweepCommand(), statusCommand()),
			cli.Group("Connect other tools", mcpCommand(), completionCommand()),
		),
	}
}

// repoArg returns a command's optional REPO argument.
func repoArg(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
