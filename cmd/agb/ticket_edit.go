package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
	"github.com/spf13/pflag"
)

// declareFields declares the flags that add and edit share.
func declareFields(flags *pflag.FlagSet) *ticket.Ticket {
	var t ticket.Ticket
	flags.StringVar(&t.Title, "title", "", "what the work is, in one line of `text`")
	flags.StringVar(&t.Body, "body", "", "the full description, as `text`")
	flags.StringArrayVar(&t.Scope, "scope", nil, "a `pattern` that the work should keep to; repeat for more")
	flags.StringArrayVar(&t.Rails, "rails", nil, "a `pattern` to freeze until the ticket is done; repeat for more")
	flags.StringVar(&t.Risk, "risk", "",
		"the `level` of risk: high keeps the work out of long sessions (default normal)")
	return &t
}

// readFields checks what the person typed, and gives it its stored form.
func readFields(t *ticket.Ticket) (repo *git.Repo, err error) {
	t.Risk = strings.ToLower(strings.TrimSpace(t.Risk))
	if t.Risk != "" && t.Risk != string(risk.High) && t.Risk != string(risk.Normal) {
		return nil, cli.Usagef("--risk is high or normal, not %q", t.Risk)
	}
	if repo, err = git.Open("."); err != nil {
		return nil, err
	}
	if t.Scope, err = tickets.ParseTyped(repo, t.Scope); err != nil {
		return nil, err
	}
	t.Rails, err = tickets.ParseTyped(repo, t.Rails)
	return repo, err
}

func warnOfIdleRails(repo *git.Repo, rails []string) {
	for _, rail := range rails {
		if name := tickets.MissingPrefix(repo, rail); !warnIfMisplaced(repo, rail) && name != "" {
			cli.Notef("warning: the rail %s matches no file yet: there is no %s at the repository's root\n",
				cli.Line(rail), cli.Line(name))
		}
	}
}

// warnIfMisplaced catches a pattern that was typed from the working folder, or as for .gitignore.
func warnIfMisplaced(repo *git.Repo, text string) bool {
	meant := tickets.ProbablyMeant(repo, text)
	if meant != "" {
		cli.Notef("warning: %s matches no file, because patterns start at the repository's root; did you mean %s?\n",
			cli.Line(text), cli.Line(cli.ShellQuote(meant)))
	}
	return meant != ""
}

// isExpandedPattern reports whether an id is really the second file for which the shell replaced a pattern.
func isExpandedPattern(id string, patterns []string) bool {
	info, err := os.Lstat(id)
	return err == nil && (!info.IsDir() || filepath.Dir(id) != ".") && slices.ContainsFunc(patterns, stamp.Exists)
}

func ticketAdd(flags *pflag.FlagSet) cli.Action {
	t := declareFields(flags)
	use := flags.Bool("use", false, "make it the active ticket at once")
	asJSON := flags.Bool("json", false, "print the ticket as JSON")
	return func(args []string) error {
		if t.ID = tickets.NewID(); len(args) > 0 {
			t.ID = strings.TrimSpace(args[0])
		}
		if strings.TrimSpace(t.Title) == "" {
			return cli.Usagef("--title is required")
		}
		if isExpandedPattern(t.ID, slices.Concat(t.Rails, t.Scope)) {
			return cli.Usagef("%q is a file, and not an id: quote each pattern, and repeat the flag for more", t.ID)
		}
		repo, err := readFields(t)
		if err != nil {
			return err
		}
		if err := tickets.AddNew(repo, *t); err != nil {
			return err
		}
		warnOfIdleRails(repo, t.Rails)
		if *use {
			if _, err := tickets.Use(repo, t.ID); err != nil {
				return err
			}
			warnOfOtherTicket(t.ID)
		}
		if *asJSON {
			return cli.PrintJSON(t)
		}
		printAdded(*t, *use)
		return nil
	}
}

func printAdded(t ticket.Ticket, active bool) {
	cli.Printf("Added ticket %s (%s risk).\n", cli.Line(t.ID), risk.Assess(t).Tier)
	if len(t.Rails) > 0 {
		cli.Printf("Frozen until it is done: %s\n", commaList(t.Rails))
	}
	if active {
		cli.Printf("Ticket %s is active.\n", cli.Line(t.ID))
	} else {
		cli.Notef("Next: agb ticket use %s\n", cli.Line(cli.ShellQuote(t.ID)))
	}
}

const reasonUsage = "why, as `text` for the ledger"

func ticketEdit(flags *pflag.FlagSet) cli.Action {
	typed := declareFields(flags)
	reason := flags.String("reason", "", reasonUsage)
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(args []string) error {
		isBlank := func(text string) bool { return text == "" }
		typed.Scope, typed.Rails = slices.DeleteFunc(typed.Scope, isBlank), slices.DeleteFunc(typed.Rails, isBlank)
		repo, err := readFields(typed)
		if err != nil {
			return err
		}
		type field struct {
			name  string
			value json.RawMessage
		}
		fields := slices.DeleteFunc([]field{
			{"title", override.Data(typed.Title)}, {"body", override.Data(typed.Body)}, {"risk", override.Data(typed.Risk)},
			{"scope", override.Data(append([]string{}, typed.Scope...))},
			{"rails", override.Data(append([]string{}, typed.Rails...))},
		}, func(f field) bool { return !flags.Changed(f.name) })
		if len(fields) == 0 {
			return cli.Usagef("say what to change: --title, --body, --scope, --rails or --risk")
		}
		loosenings, err := tickets.Edit(repo, args[0], *reason, func(t ticket.Ticket) (_ ticket.Ticket, err error) {
			for i := 0; i < len(fields) && err == nil; i++ {
				t, err = t.With(fields[i].name, string(fields[i].value))
			}
			return t, err
		})
		if err != nil {
			return err
		}
		warnOfIdleRails(repo, typed.Rails)
		return printEdited(args[0], "changed", loosenings, *asJSON)
	}
}

func ticketDrop(flags *pflag.FlagSet) cli.Action {
	reason := flags.String("reason", "", reasonUsage)
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(args []string) error {
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		loosenings, err := tickets.Drop(repo, args[0], *reason)
		if err != nil {
			return err
		}
		return printEdited(args[0], "dropped", loosenings, *asJSON)
	}
}

func printEdited(id, verb string, loosenings []decide.Loosening, asJSON bool) error {
	ways := []string{}
	for _, l := range loosenings {
		ways = append(ways, l.String())
	}
	if asJSON {
		return cli.PrintJSON(struct {
			Ticket   string   `json:"ticket"`
			Loosened []string `json:"loosened"`
		}{id, ways})
	}
	cli.Printf("Ticket %s is %s.\n", cli.Line(id), verb)
	if len(ways) > 0 {
		cli.Printf("That loosens the rules, so it is recorded in the ledger: %s.\n", cli.Line(strings.Join(ways, "; ")))
		cli.Notef("Next: git add .adlc && git commit\n")
	}
	return nil
}
