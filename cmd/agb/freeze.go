package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/standing"
	"github.com/gatehouse/gatehouse/internal/rules/tickets"
	"github.com/gatehouse/gatehouse/internal/settings"
)

func freezeCommand() cli.Command {
	return cli.Command{
		Name:    "freeze",
		Args:    "[PATTERN...]",
		Summary: "Protect files without a ticket, or list what is protected that way.",
		Help: `By default nobody may add, change or delete a file that matches. Patterns start at
the repository's root; quote them. The rules are kept in ` + settings.File + ".",
		Example: "agb freeze api/openapi.json\nagb freeze --add-only 'db/migrations/**'\n" +
			"agb freeze --tests 'e2e/**'\nagb freeze",
		Flags: freezeFlags,
	}
}

func unfreezeCommand() cli.Command {
	return cli.Command{
		Name:    "unfreeze",
		Args:    "PATTERN...",
		Summary: "Remove a standing rule, and record that in the ledger.",
		Help: `An agent may not do this. Give the pattern as "agb freeze" lists it. If several kinds
of rule have that pattern, the strictest goes, unless a flag names another.`,
		Example: "agb unfreeze api/openapi.json --reason 'it is generated now'",
		Flags:   unfreezeFlags,
	}
}

// kindFlags returns the kind of rule that the flags choose, or "" if they choose none.
func kindFlags(flags *pflag.FlagSet) func() (decide.Kind, error) {
	addOnly := flags.Bool("add-only", false, "the rule lets files be added, but not changed")
	tests := flags.Bool("tests", false, "the rule lets agents add tests, and has them ask before changing one")
	return func() (decide.Kind, error) {
		switch {
		case *addOnly && *tests:
			return "", cli.Usagef("give either --add-only or --tests, not both")
		case *addOnly:
			return decide.AddOnly, nil
		case *tests:
			return decide.Tests, nil
		}
		return "", nil
	}
}

func freezeFlags(flags *pflag.FlagSet) cli.Action {
	chosenKind := kindFlags(flags)
	asJSON := flags.Bool("json", false, "print the standing rules as JSON")
	return func(args []string) error {
		kind, err := chosenKind()
		if err != nil {
			return err
		}
		if kind != "" && len(args) == 0 {
			return cli.Usagef("give a pattern to protect, or no flag to list the rules")
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		if len(args) > 0 {
			if err := freeze(repo, cmp.Or(kind, decide.Frozen), args); err != nil {
				return err
			}
		}
		return printStanding(repo, *asJSON)
	}
}

func freeze(repo *git.Repo, kind decide.Kind, typed []string) error {
	patterns, err := tickets.ParseTyped(repo, typed)
	if err != nil {
		return err
	}
	here, err := filepath.Abs(".")
	if err != nil {
		return err
	}
	folder, _ := repo.Rel(git.RealPath(here))
	for _, text := range patterns {
		meant := pattern.Escape(folder) + "/" + text
		if folder != "" && tickets.MissingPrefix(repo, text) != "" && tickets.MissingPrefix(repo, meant) == "" {
			return fmt.Errorf("patterns start at the repository's root, where %s matches nothing; did you mean %s?",
				text, meant)
		}
	}
	for _, text := range patterns {
		warnIfMisplaced(repo, text)
	}
	wasGuarded := rules.InWorktree(repo).HasStore
	if err := standing.Freeze(repo, kind, patterns); err != nil || wasGuarded {
		return err
	}
	cli.Notef("Next: run `agb bootstrap` to install the hooks that enforce this.\n")
	return tickets.CreateStore(repo) // No rule holds without a store.
}

func unfreezeFlags(flags *pflag.FlagSet) cli.Action {
	chosenKind := kindFlags(flags)
	reason := flags.String("reason", "", "why the rule ends, as `text` for the ledger")
	asJSON := flags.Bool("json", false, "print the remaining rules as JSON")
	return func(args []string) error {
		kind, err := chosenKind()
		if err != nil {
			return err
		}
		repo, err := git.Open(".")
		if err != nil {
			return err
		}
		patterns, err := tickets.ParseTyped(repo, args)
		if err != nil {
			return err
		}
		why := "agb unfreeze " + strings.Join(patterns, " ")
		if strings.TrimSpace(*reason) != "" {
			why += ": " + *reason
		}
		removed, err := standing.Unfreeze(repo, kind, patterns, why)
		if err != nil {
			return err
		}
		watch.Holds(repo) // Releases the files that are no longer protected.
		for _, rule := range slices.Compact(removed) {
			cli.Notef("Removed %s.\n", cli.Line(rule.String()))
		}
		cli.Notef("Commit .adlc, which has the settings and the record. CI goes by the old rules until that is merged.\n")
		return printStanding(repo, *asJSON)
	}
}

func printStanding(repo *git.Repo, asJSON bool) error {
	if loaded, _ := settings.Load(repo.Root); len(loaded.Unknown) > 0 { // List reports a file that cannot be read.
		cli.Notef("%s has keys that have no effect: %q. Check their spelling.\n", settings.File, loaded.Unknown)
	}
	list, err := standing.List(repo)
	switch {
	case err != nil:
		return err
	case asJSON:
		return cli.PrintJSON(struct {
			Rules []standing.Rule `json:"rules"`
		}{list})
	case len(list) == 0:
		cli.Printf("There are no standing rules. `agb freeze PATTERN` adds one.\n")
	}
	headings := map[decide.Kind]string{
		decide.Frozen:  "Frozen: nobody may add, change or delete these",
		decide.AddOnly: "Add-only: files may be added, but not changed or deleted",
		decide.Tests:   "Tests: an agent may add to these, and must ask before it changes one",
	}
	for i, rule := range list {
		if i == 0 || rule.Kind != list[i-1].Kind {
			cli.Printf("%s\n", cli.Bold(headings[rule.Kind]))
		}
		matches := cli.Dim(cli.Count(rule.Files, "file", "files"))
		if rule.Files == 0 {
			matches = cli.Yellow("matches no file yet")
		}
		cli.Printf("  %s  %s\n", cli.Line(rule.Pattern), matches)
	}
	return nil
}
