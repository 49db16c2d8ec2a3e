package main

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

func ticketList(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print {active, tickets} as JSON")
	return func([]string) error {
		store, active, err := openTickets()
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(struct {
				Active  string          `json:"active,omitempty"`
				Tickets []ticket.Ticket `json:"tickets"`
			}{active, append([]ticket.Ticket{}, store.Tickets...)})
		case len(store.Tickets) == 0:
			cli.Notef("No tickets yet. Add one: agb ticket add ID --title TITLE --rails PATTERN\n")
			return nil
		}
		var text strings.Builder
		table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tSTATE\tRISK\tTITLE")
		for _, t := range store.Tickets {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n",
				cli.Line(t.ID), ticketState(t, active), risk.Assess(t).Tier, cli.Line(t.Title))
		}
		err = table.Flush()
		cli.Printf("%s", text.String())
		return err
	}
}

func ticketShow(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print the ticket as JSON")
	return func(args []string) error {
		store, active, err := openTickets()
		if err != nil {
			return err
		}
		t, err := tickets.Find(store, args[0])
		if err != nil {
			return err
		}
		if *asJSON {
			return cli.PrintJSON(t)
		}
		assessment := risk.Assess(t)
		var successors []string
		for _, edge := range t.Edges {
			successors = append(successors, edge.To)
		}
		cli.Printf("%s  %s\n", cli.Bold(cli.Line(t.ID)), cli.Line(t.Title))
		for _, row := range [][2]string{
			{"State", ticketState(t, active)},
			{"Ended", ending(t)},
			{"Risk", string(assessment.Tier)},
			{"Signals", commaList(assessment.Signals)},
			{"Scope", commaList(t.Scope)},
			{"Rails", commaList(t.Rails)},
			{"Before", commaList(successors)},
		} {
			if row[1] != "" {
				cli.Printf("%-9s%s\n", row[0]+":", row[1])
			}
		}
		if t.Body != "" {
			cli.Printf("\n%s\n", strings.TrimSpace(strings.ReplaceAll(t.Body, "\r\n", "\n")))
		}
		return nil
	}
}

// openTickets returns the store and the active ticket's id. A faulty pointer is
// only mentioned, since these commands are how a person finds a ticket to use.
func openTickets() (*ticket.Store, string, error) {
	root, err := git.ProjectRoot(".")
	if err != nil {
		return nil, "", err
	}
	store, err := ticket.Open(root)
	if err != nil {
		return nil, "", err
	}
	active, err := store.Active(root)
	if repo, outsideGit := git.Find(root); err != nil && outsideGit == nil { // It may live on another branch.
		active, err = rules.WithStore(repo, store, nil).Active(repo)
	}
	if err != nil {
		cli.Notef("Note: %v\n", err)
	}
	if active == nil {
		return store, "", nil
	}
	return store, active.ID, nil
}

func ticketState(t ticket.Ticket, active string) string {
	switch {
	case t.Completed:
		return "completed"
	case t.ID == active:
		return "active"
	}
	return "open"
}

func ending(t ticket.Ticket) string {
	how, recorded := tickets.CompletionOf(t)
	if !recorded {
		return ""
	}
	return cli.Line(fmt.Sprintf("%s, %s, %s", how.At, how.By, how))
}

func commaList(items []string) string { return cli.Line(strings.Join(items, ", ")) }
