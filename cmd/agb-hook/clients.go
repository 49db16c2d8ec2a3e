package main

import (
	"io"
	"os"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall"
)

func clientCommand(client hooks.Client) cli.Command {
	return cli.Command{
		Name:    string(client),
		Summary: "Judge an event of " + client.Title() + ", read from standard input.",
		Example: "agb-hook " + string(client) + " < payload.json",
		Flags:   cli.NoFlags(func([]string) error { return answer(client) }),
	}
}

func answer(client hooks.Client) error {
	payload, _ := io.ReadAll(io.LimitReader(os.Stdin, hooks.MaxPayload+1)) // A payload cut short is malformed.
	event, refusal := toolcall.Judge(client, payload)
	if refusal == "" {
		return nil
	}
	reply := hooks.Refuse(client, event, refusal)
	cli.Printf("%s", reply.Stdout)
	cli.Notef("%s", reply.Stderr)
	if reply.Exit != 0 {
		return cli.ErrRefused
	}
	return nil
}
