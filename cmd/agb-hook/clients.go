package main

import (
	"io"
	"os"
	"runtime/debug"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall"
)

func clientCommand(client hooks.Client) cli.Command {
	return cli.Command{
		Name:    string(client),
		Args:    "[EVENT]",
		Summary: "Judge an event of " + client.Title() + ", read from standard input.",
		Help:    "EVENT is start, prompt or stop. It is needed only where the payload does not name its event.",
		Example: "agb-hook " + string(client) + " < payload.json",
		Flags:   cli.NoFlags(func(args []string) error { return answer(client, args) }),
	}
}

func answer(client hooks.Client, args []string) error {
	parse := hooks.Parse
	if len(args) > 0 {
		phase, known := hooks.PhaseNamed(args[0])
		if !known {
			return cli.Usagef("unknown event %q", args[0])
		}
		parse = func(client hooks.Client, payload []byte) (hooks.Event, error) {
			return hooks.ParseAs(client, phase, payload)
		}
	}
	payload, _ := io.ReadAll(io.LimitReader(os.Stdin, hooks.MaxPayload+1)) // A payload cut short is malformed.
	event, malformed := parse(client, payload)
	if event.Kind == hooks.Shell && event.Phase == hooks.Before {
		debug.SetGCPercent(400) // The first snapshot of a large tree keeps most of what it allocates.
	}
	judged := toolcall.OnTimeOut(event, func(reply hooks.Reply) { os.Exit(respond(client, event, reply)) })
	reply := toolcall.Judge(client, event, malformed)
	judged()
	return cli.RefuseUnless(respond(client, event, reply) == 0, nil)
}

func respond(client hooks.Client, event hooks.Event, reply hooks.Reply) (exit int) {
	answer := hooks.Respond(client, event, reply)
	cli.Printf("%s", answer.Stdout)
	cli.Notef("%s", answer.Stderr)
	return answer.Exit
}
