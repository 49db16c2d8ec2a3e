package main

import (
	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/mcpserver"
)

func mcpCommand() cli.Command {
	return cli.Command{
		Name:    "mcp",
		Summary: "Serve agb's commands to an agent, as MCP tools over stdio.",
		Help: `The tools are agb_plan, agb_validate, agb_preflight, agb_run, agb_sweep,
agb_status, agb_review, agb_verify and agb_doctor. These flags choose their agent.`,
		Example: "claude mcp add agb -- agb mcp",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			var options agent.Options
			options.AddFlags(flags)
			return func([]string) error {
				ctx, stop := interruptible()
				defer stop()
				return mcpserver.Serve(ctx, options)
			}
		},
	}
}
