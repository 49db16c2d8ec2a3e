package main

import (
	"os"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

func ticketCommand() cli.Command {
	return cli.Command{
		Name:    "ticket",
		Summary: "Add, list, show, start and finish tickets.",
		Example: "agb ticket add T1 --title 'Fix login' --scope 'src/**' --rails 'tests/**'",
		Subcommands: []cli.Command{
			{
				Name: "add", Args: "ID", Summary: "Add a ticket; its rails are frozen from now on.", Flags: ticketAdd,
				Help:    "Patterns are relative to the repository's root. Quote them, or the shell expands them.",
				Example: "agb ticket add T1 --title 'Fix login' --scope 'src/**' --rails 'tests/**' --risk high",
			},
			{Name: "list", Summary: "List the tickets.", Example: "agb ticket list --json", Flags: ticketList},
			{Name: "show", Args: "ID", Summary: "Show one ticket.", Example: "agb ticket show T1", Flags: ticketShow},
			{
				Name: "use", Args: "[ID]", Summary: "Make a ticket the active one in this worktree.",
				Example: "agb ticket use T1\nagb ticket use --none", Flags: ticketUse,
			},
			{
				Name: "done", Args: "ID", Summary: "Complete a ticket, which ends its rails.",
				Example: "agb ticket done T1", Flags: ticketDone,
			},
		},
	}
}

func ticketAdd(flags *pflag.FlagSet) cli.Action {
	var t ticket.Ticket
	flags.StringVar(&t.Title, "title", "", "what the work is, in one line of `text` (required)")
	flags.StringVar(&t.Body, "body", "", "the full description, as `text`")
	flags.StringArrayVar(&t.Scope, "scope", nil, "a `pattern` that the work may change; repeat for more")
	flags.StringArrayVar(&t.Rails, "rails", nil, "a `pattern` to freeze until the ticket is done; repeat for more")
	flags.StringVar(&t.Risk, "risk", "", "the `tier`: high stops the work in a worn-out session (default normal)")
	asJSON := flags.Bool("json", false, "print the ticket as JSON")
	return func(args []string) error {
		t.ID, t.Risk = strings.TrimSpace(args[0]), strings.ToLower(strings.TrimSpace(t.Risk))
		if strings.TrimSpace(t.Title) == "" {
			return cli.Usagef("--title is required")
		}
		if t.Risk != "" && t.Risk != string(risk.High) && t.Risk != string(risk.Normal) {
			return cli.Usagef("--risk is high or normal, not %q", t.Risk)
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		if t.Scope, err = tickets.ParseTyped(repo, t.Scope); err != nil {
			return err
		}
		if t.Rails, err = tickets.ParseTyped(repo, t.Rails); err != nil {
			return err
		}
		if err := tickets.AddNew(repo, t); err != nil {
			return err
		}
		for _, rail := range t.Rails {
			if name := tickets.MissingPrefix(repo, rail); name != "" {
				cli.Notef("warning: the rail %s matches no file yet: there is no %s at the repository's root\n",
					cli.Line(rail), cli.Line(name))
			}
		}
		if *asJSON {
			return cli.PrintJSON(t)
		}
		cli.Printf("Added ticket %s (%s risk).\n", cli.Line(t.ID), risk.Assess(t).Tier)
		if len(t.Rails) > 0 {
			cli.Printf("Frozen until it is done: %s\n", commaList(t.Rails))
		}
		cli.Notef("Next: agb ticket use %s\n", cli.Line(cli.ShellQuote(t.ID)))
		return nil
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
		if named := os.Getenv(ticket.EnvTicket); named != "" && named != id {
			cli.Notef("%s still names %s in this shell; unset it.\n", ticket.EnvTicket, cli.Line(named))
		}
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
