package main

import (
	"os"
	"path/filepath"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall"
)

func explainCommand() cli.Command {
	return cli.Command{
		Name:    "explain",
		Args:    "[PATH]",
		Summary: "Say what the hook would answer to an edit or a shell command, and why.",
		Help:    "It judges a fresh session, runs nothing and records nothing. Exit 2 means that the hook would refuse.",
		Example: "agb explain tests/test_auth.py\nagb explain --command 'sed -i s/200/500/ tests/*.py'",
		Flags:   explain,
	}
}

func explain(flags *pflag.FlagSet) cli.Action {
	command := flags.String("command", "", "judge this shell `command` instead of an edit")
	asJSON := flags.Bool("json", false, "print {decision, reasons, message} as JSON")
	return func(args []string) error {
		if flags.Changed("command") == (len(args) == 1) {
			return cli.Usagef("give either a path or --command")
		}
		dir, err := os.Getwd()
		if err != nil {
			return err
		}
		event := hooks.Event{Dir: dir, Kind: hooks.Shell, Command: *command}
		if len(args) == 1 {
			place, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			isFolder := stamp.Follow(place).Mode.IsDir() // To change a folder is to change what it holds.
			event.Kind, event.Edits = hooks.Edits, []hooks.Edit{{Path: place, Remove: isFolder}}
		}
		explanation := toolcall.Explain(event)
		return cli.RefuseUnless(explanation.Decision != "deny", printExplanation(explanation, *asJSON))
	}
}

func printExplanation(e toolcall.Explanation, asJSON bool) error {
	switch {
	case asJSON:
		return cli.PrintJSON(e)
	case e.Decision == "ask":
		cli.Printf("ask: the hook would ask you, or refuse where the client cannot ask.\n%s\n", e.Message)
	case e.Message != "":
		cli.Printf("%s: the hook would refuse this.\n%s\n", cli.Red(e.Decision), e.Message)
	default:
		cli.Printf("%s: the hook would pass this.\n", cli.Green(e.Decision))
		for _, reason := range e.Reasons {
			cli.Printf("  %s\n", cli.Line(reason))
		}
	}
	return nil
}
