// Command agb is what a person calls: set-up, tickets, the ledger, plans and runs.
package main

import (
	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
)

func main() { cli.Main(program()) }

func program() cli.Command {
	return cli.Command{
		Name:    "agb",
		Summary: "Guard a repository against coding agents, and build plans behind the same gates.",
		Example: "agb bootstrap\nagb ticket add T1 --title 'Fix login' --scope 'src/**' --rails 'tests/**'\n" +
			"agb ticket use T1",
		// --project is global. A command that calls a model declares its own.
		Shared: func(flags *pflag.FlagSet) {
			flags.String("project", "", "")
			flags.Lookup("project").Hidden = true
		},
		Subcommands: []cli.Command{
			// Set-up.
			bootstrapCommand(),
			doctorCommand(),

			// Tickets and the guard.
			freezeCommand(),
			unfreezeCommand(),
			ticketCommand(),
			verifyCommand(),
			explainCommand(),
			restoreCommand(),

			// The ledger.
			approveCommand(),
			signersCommand(),
			logCommand(),
			ledgerCommand(),

			// Plans.
			planCommand(),
			brainsCommand(),
			validateCommand(),
			preflightCommand(),

			// Runs.
			runCommand(),
			sweepCommand(),
			statusCommand(),

			// Integration.
			mcpCommand(),
			reviewCommand(),
			completionCommand(),
		},
	}
}

// repoArg returns a command's optional REPO argument.
func repoArg(args []string) string {
	if len(args) == 0 {
		return "."
	}
	return args[0]
}
