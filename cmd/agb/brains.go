package main

import (
	"strings"
	"time"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/plan/source"
)

func brainsCommand() cli.Command {
	return cli.Command{
		Name:    "brains",
		Summary: "List the Antigravity conversations that have a plan, newest first.",
		Example: "agb brains",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			asJSON := flags.Bool("json", false, "print the list as JSON")
			return func([]string) error {
				brains, err := source.Brains()
				if err != nil {
					return err
				}
				if *asJSON {
					return cli.PrintJSON(brains)
				}
				if len(brains) == 0 {
					cli.Notef("no conversation with a plan in %s\n", strings.Join(source.BrainFolders(), ", "))
				}
				for _, brain := range brains {
					cli.Printf("%s  %s  %s\n", cli.Line(brain.ID), brain.Modified.UTC().Format(time.DateOnly), cli.Line(brain.Title))
				}
				return nil
			}
		},
	}
}
