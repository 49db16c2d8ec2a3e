// The hook ends too soon to follow the number of processors, or to be looked at in a memory map.
//go:debug updatemaxprocs=0
//go:debug decoratemappings=0

// Command agb-hook is what agent clients and git call.
package main

import (
	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
)

func main() {
	cli.Main(cli.Command{
		Name:    "agb-hook",
		Summary: "Judge an agent's tool call, a commit or a push. `agb bootstrap` installs it.",
		Example: "agb-hook claude < payload.json",
		Subcommands: []cli.Command{
			// Git.
			preCommitCommand(),
			preMergeCommitCommand(),
			prePushCommand(),

			// Clients.
			clientCommand(hooks.Claude),
			clientCommand(hooks.Codex),
			clientCommand(hooks.Gemini),
			clientCommand(hooks.Copilot),
			clientCommand(hooks.Cursor),
			clientCommand(hooks.Antigravity),
		},
	})
}
