package main

import (
	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
)

func validateCommand() cli.Command {
	return cli.Command{
		Name:    "validate",
		Args:    "[PLAN.json]",
		Summary: "Check a plan or a sweep, and list all that is wrong with it.",
		Help:    "Exits 0 if it is valid, 2 if it is not, and 1 if it cannot be read as JSON.",
		Example: "agb validate\nagb validate sweep.json --json",
		Flags: func(flags *pflag.FlagSet) cli.Action {
			asJSON := flags.Bool("json", false, "print the result as JSON")
			return func(args []string) error {
				verdict, err := planfile.Validate(planfile.Locate(args, "plan.json"))
				switch {
				case err != nil:
					return err
				case *asJSON:
					err = cli.PrintJSON(verdict)
				case verdict.OK:
					cli.Printf("%s\n", verdict)
				default:
					cli.Notef("%s\n", verdict)
				}
				return cli.RefuseUnless(verdict.OK, err)
			}
		},
	}
}
