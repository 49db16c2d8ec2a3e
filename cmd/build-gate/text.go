package main

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/build"
	"github.com/gatehouse/gatehouse/override"
)

func printText(r build.Result, bypass bool) {
	id := cli.Line(r.Ticket)
	if r.Allowed {
		cli.Printf("build-gate: %s (%s, risk=%s): %s\n", cli.Green("allow"), id, r.RiskTier, r.Reason)
		return
	}
	cli.Notef("build-gate: %s (%s, risk=%s): %s\n", cli.Red("DENY"), id, r.RiskTier, r.Reason)
	cli.Notef("  Risk: %s\n", strings.Join(r.Signals, ", "))
	cli.Notef("  Session: %d tool calls (limit %d), %d bytes (limit %d)\n",
		r.Depth, r.DepthThreshold, r.SessionBytes, r.BytesThreshold)
	cli.Notef("Continue in a fresh session or subagent.\n")
	if cli.InCI() {
		cli.Notef("In CI, %s is ignored.\n", override.EnvBuildGateBypass)
	} else if !bypass {
		cli.Notef("A person can override this with %s=1, which is recorded in the ledger.\n", override.EnvBuildGateBypass)
	}
}
