package main

import (
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/ticket"
)

func ticketCommand() cli.Command {
	return cli.Command{
		Name:    "ticket",
		Summary: "Add, change, start and finish tickets.",
		Help: "A ticket is one piece of work. Its rails are the files that stay frozen until it is done.\n" +
			"Its scope is what it is expected to change, which only agb run and agb sweep enforce.",
		Example: "agb ticket add T1 --title 'Fix login' --scope 'src/**' --rails 'tests/**'",
		Subcommands: []cli.Command{
			{
				Name: "add", Args: "[ID]", Summary: "Add a ticket; its rails are frozen from now on.", Flags: ticketAdd,
				Help: "If you give no ID, it makes one up that will not collide with a teammate's.\n" +
					"Patterns are relative to the repository's root. Quote them, or the shell expands them.",
				Example: "agb ticket add T1 --title 'Fix login' --scope 'src/**' --rails 'tests/**' --risk high",
			},
			{Name: "list", Summary: "List the tickets.", Example: "agb ticket list --json", Flags: ticketList},
			{Name: "show", Args: "ID", Summary: "Show one ticket.", Example: "agb ticket show T1", Flags: ticketShow},
			{
				Name: "edit", Args: "ID", Summary: "Change a ticket; a change that protects less is recorded.",
				Flags: ticketEdit,
				Help: "Each flag replaces a whole field. Repeat --rails for every rail that stays,\n" +
					"or give '' for none.",
				Example: "agb ticket edit T1 --rails 'tests/login/**' --reason 'the other tests are not its own'",
			},
			{
				Name: "drop", Args: "ID", Summary: "Remove a ticket; dropping an open one is recorded.", Flags: ticketDrop,
				Example: "agb ticket drop T1 --reason 'the feature is cancelled'",
			},
			{
				Name: "use", Args: "[ID]", Summary: "Make a ticket the active one in this worktree.",
				Example: "agb ticket use T1\nagb ticket use --none", Flags: ticketUse,
			},
			{
				Name: "done", Args: "ID", Summary: "Complete a ticket, which ends its rails.",
				Help:    "If a test command is known, the ticket stays open unless agb verify passes.",
				Example: "agb ticket done T1", Flags: ticketDone,
			},
		},
	}
}

// ticketChange is what use and done print under --json.
type ticketChange struct {
	Ticket  string `json:"ticket,omitempty"`
	Changed bool   `json:"changed"`
}

func ticketUse(flags *pflag.FlagSet) cli.Action {
	none := flags.Bool("none", false, "leave no ticket active")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(args []string) error {
		id := strings.Join(args, "")
		if *none != (id == "") {
			return cli.Usagef("give either a ticket's id or --none")
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		changed, err := tickets.Use(repo, id)
		if err != nil {
			return err
		}
		warnOfOtherTicket(id)
		switch {
		case *asJSON:
			return cli.PrintJSON(ticketChange{id, changed})
		case *none:
			cli.Printf("No ticket is active.\n")
		default:
			cli.Printf("Ticket %s is active.\n", cli.Line(id))
		}
		return nil
	}
}

func warnOfOtherTicket(active string) {
	if named := os.Getenv(ticket.EnvTicket); named != "" && named != active {
		cli.Notef("%s still names %s in this shell; unset it.\n", ticket.EnvTicket, cli.Line(named))
	}
}

func ticketDone(flags *pflag.FlagSet) cli.Action {
	unverified := flags.String("unverified", "", "complete it without running its tests, for this `reason`")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(args []string) error {
		how := tickets.Completion{Reason: strings.TrimSpace(*unverified)}
		if flags.Changed("unverified") && how.Reason == "" {
			return cli.Usagef("--unverified needs a reason")
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		if how.Reason == "" {
			if how.Verified, err = verifyBeforeDone(repo, args[0]); err != nil {
				return err
			}
		}
		changed, err := tickets.Done(repo, args[0], how)
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(ticketChange{args[0], changed})
		case changed:
			cli.Printf("Ticket %s is completed, and its rails have ended.\n", cli.Line(args[0]))
			cli.Notef("Next: git add .adlc && git commit\n")
		default:
			cli.Printf("Ticket %s was already completed.\n", cli.Line(args[0]))
		}
		return nil
	}
}
