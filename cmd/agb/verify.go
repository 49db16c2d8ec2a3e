package main

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/verify"
	"github.com/gatehouse/gatehouse/internal/suite/verify/runners"
)

func verifyCommand() cli.Command {
	return cli.Command{
		Name:    "verify",
		Summary: "Prove that the protected tests ran, passed and could have failed.",
		Help: `It runs the test command on a copy of the work tree, in a sandbox, and compares
each test with the base's by name. It reads the results of these runners:
` + runners.Known() + `.

Exit codes: 0 green, 1 cannot tell, 2 a test fails, did not run or could not have failed.`,
		Example: "agb verify\nagb verify --ticket T1 --base origin/main --json",
		Flags:   verifyFlags,
	}
}

func verifyFlags(flags *pflag.FlagSet) cli.Action {
	var o verify.Options
	id := flags.String("ticket", "", "the `id` of the ticket whose rails must pass (default: the active one)")
	flags.StringVar(&o.Base, "base", "",
		"compare from the merge base with this `ref` (default: the pipeline's target, else trunk)")
	flags.BoolVar(&o.Fresh, "fresh", false, "run the tests even if nothing has changed")
	flags.BoolVar(&o.AcceptOverrides, "accept-overrides", false, "in CI, accept approvals that are not signed")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	lastTurn := flags.String("end-of-turn", "", "") // for agb-hook, which passes what it was told last time
	flags.Lookup("end-of-turn").Hidden = true
	return func([]string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		if flags.Changed("end-of-turn") {
			return endTurn(repo, *lastTurn)
		}
		if o.Ticket, err = verify.TicketOf(repo, *id); err != nil {
			return err
		}
		result, err := runVerify(repo, o)
		if err != nil {
			return err
		}
		if *asJSON {
			err = cli.PrintJSON(result)
		} else {
			cli.Printf("%s", verdictText(result))
		}
		return errors.Join(err, exitFor(result))
	}
}

func endTurn(repo *git.Repo, lastTurn string) error {
	ctx, stop := interruptible()
	defer stop()
	limit := verify.TurnLimit
	if seconds, err := strconv.ParseUint(os.Getenv("AGB_TURN_SECONDS"), 10, 16); err == nil && seconds > 0 {
		limit = min(limit, time.Duration(seconds)*time.Second)
	}
	return cli.PrintJSON(verify.AtTurnEnd(ctx, repo, lastTurn, limit))
}

func runVerify(repo *git.Repo, o verify.Options) (*verify.Result, error) {
	ctx, stop := interruptible()
	defer stop()
	if cli.IsTerminal(os.Stderr) {
		o.Progress = func(message string) { cli.Notef("%s\n", cli.Dim(message)) }
	}
	return verify.Run(ctx, repo, o)
}

func verdictText(result *verify.Result) string {
	text := result.Summary() + "\n" + result.Explain()
	if result.Verdict == verify.Fake {
		text += result.WayOut() + "\n"
	}
	return text
}

func exitFor(result *verify.Result) error {
	if result.Verdict == verify.Unknown {
		return fmt.Errorf("there is no verdict; make `%s` work, or change \"test\" in the settings", cli.Line(result.Command))
	}
	return cli.RefuseUnless(result.Verdict == verify.Green, nil)
}

// verifyBeforeDone reports whether an open ticket's tests were proved to pass. Without a
// test command there is nothing to prove; any other failure keeps the ticket open.
func verifyBeforeDone(repo *git.Repo, id string) (verified bool, err error) {
	t, err := verify.TicketOf(repo, id)
	if err != nil || t == nil || t.Completed {
		return false, nil // Completing it says what is wrong.
	}
	result, err := runVerify(repo, verify.Options{Ticket: t})
	if errors.Is(err, verify.ErrNoCommand) {
		return false, nil
	}
	if err == nil {
		cli.Notef("%s", verdictText(result))
		err = exitFor(result)
	}
	if err != nil {
		cli.Notef("The ticket stays open. To complete it anyway: agb ticket done %s --unverified REASON\n",
			cli.Line(cli.ShellQuote(id)))
	}
	return err == nil, err
}
