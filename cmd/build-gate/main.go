// Command build-gate refuses to start a high-risk ticket in a degraded session.
package main

import (
	"errors"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/depthsignal"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/build"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

func main() {
	cli.Main(cli.Command{
		Name:    "build-gate",
		Args:    "<ticket-id>",
		Summary: "Refuse to start a high-risk ticket in a degraded session.",
		Help: `A session is degraded once its tool calls or its bytes of conversation are past
a threshold. With no signal, it is not. --depth and --session-bytes win over
--transcript, and the threshold flags win over .adlc/gatehouse.json.

ADLC_BUILD_GATE_BYPASS=1 overrides a refusal, if that can be recorded in the ledger.
In CI it is ignored.

Exit codes: 0 allow, 1 could not run, 2 deny.`,
		Example: "build-gate T1 --transcript session.jsonl\nbuild-gate T1 --depth 57 --json",
		Flags:   flags,
	})
}

func flags(set *pflag.FlagSet) cli.Action {
	var request build.Request
	count := func(value **int64, name, usage string) {
		set.Func(name, usage, func(text string) error {
			n, err := strconv.ParseInt(text, 10, 64)
			if err != nil || n < 0 {
				return errors.New("must be a non-negative integer")
			}
			*value = &n
			return nil
		})
	}
	withDefault := func(n int) string { return " (default " + strconv.Itoa(n) + ")" }
	count(&request.Depth, "depth", "the session has made `n` tool calls")
	count(&request.SessionBytes, "session-bytes", "the session has `n` bytes of conversation")
	set.StringVar(&request.Transcript, "transcript", "", "measure the session from the file at `path`")
	count(&request.DepthThreshold, "depth-threshold",
		"degraded past `n` tool calls"+withDefault(depthsignal.DefaultDepthThreshold))
	count(&request.BytesThreshold, "bytes-threshold",
		"degraded past `n` bytes"+withDefault(depthsignal.DefaultBytesThreshold))
	set.StringVar(&request.Tickets, "tickets", "",
		"read the ticket store at `path` (default "+ticket.SingleFile+", or the directory store)")
	set.StringVar(&request.Reason, "reason", "", "record this `text` with an override")
	asJSON := set.Bool("json", false, "print the result as JSON")

	return func(args []string) error {
		// An unset variable in a script must not pass for a fresh session.
		if set.Changed("transcript") && request.Transcript == "" {
			return cli.Usagef("--transcript needs a path")
		}
		request.Ticket, request.Bypass = args[0], override.BuildGateBypass() && !cli.InCI()
		result, err := build.Judge(".", request)
		if err != nil {
			return err
		}
		if *asJSON {
			err = cli.PrintJSON(result)
		} else {
			printText(result, request.Bypass)
		}
		return cli.RefuseUnless(result.Allowed, err)
	}
}
