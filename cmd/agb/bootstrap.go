package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/install/bootstrap"
)

func bootstrapCommand() cli.Command {
	return cli.Command{
		Name:    "bootstrap",
		Aliases: []string{"setup", "install"},
		Args:    "[REPO]",
		Summary: "Put a repository under guard.",
		Help: `Creates the ticket store, and installs the git hooks and the hooks of Claude Code
and of every other client that it finds. It keeps what you have, asks nothing,
and is safe to run again.`,
		Example: "agb bootstrap\nagb bootstrap --client codex --dry-run",
		Flags:   bootstrapFlags,
	}
}

func bootstrapFlags(flags *pflag.FlagSet) cli.Action {
	var options bootstrap.Options
	names := flags.StringSlice("client", nil, "also set up `NAME`: codex, gemini, copilot, cursor or antigravity")
	flags.BoolVar(&options.User, "user", false, "write your own client settings, which serve every repository")
	flags.BoolVar(&options.Segments, "segments", false,
		"keep one ledger file for each branch, so that pull requests do not conflict")
	flags.BoolVar(&options.Remove, "remove", false,
		"take the hooks out, or only those of --client; tickets and ledger stay")
	flags.BoolVar(&options.DryRun, "dry-run", false, "say what would change, and change nothing")
	flags.BoolVarP(&options.Force, "force", "f", false,
		"replace a skill, command or link of the same name that is not ours")
	flags.BoolVar(&options.Force, "force-reinstall", false, "the same as --force")
	asJSON := flags.Bool("json", false, "print the result as JSON")
	return func(args []string) error {
		for _, name := range *names {
			client := hooks.Client(strings.ToLower(strings.TrimSpace(name)))
			if !slices.Contains(hooks.Clients(), client) {
				return cli.Usagef("unknown client %q: choose claude, codex, gemini, copilot, cursor or antigravity", name)
			}
			options.Clients = append(options.Clients, client)
		}
		if options.Segments && (options.User || options.Remove) {
			return cli.Usagef("--segments goes with neither --user nor --remove")
		}
		options.Dir = repoArg(args)
		result, err := bootstrap.Run(options)
		switch {
		case err != nil && len(result.Changes) == 0:
			return err
		case *asJSON:
			return errors.Join(err, cli.PrintJSON(result))
		}
		printSetup(result, options.Remove)
		return err
	}
}

func printSetup(result bootstrap.Result, removing bool) {
	switch {
	case len(result.Changes) == 0 && removing:
		cli.Printf("Nothing to remove in %s.\n", result.Root)
	case len(result.Changes) == 0:
		cli.Printf("Already set up in %s: nothing changed.\n", result.Root)
	case result.DryRun:
		cli.Printf("Dry run. This would change, in %s:\n", result.Root)
	default:
		cli.Printf("Changed, in %s:\n", result.Root)
	}
	changes, width := byFolder(result.Changes), 0
	for _, change := range changes {
		width = max(width, len(change.Path))
	}
	for _, change := range changes {
		cli.Printf("  %s %-*s  %s\n", change.Action, width, cli.Line(change.Path), cli.Dim(change.What))
	}
	if len(result.Next) > 0 {
		cli.Printf("\n%s\n", cli.Bold("Next:"))
	}
	for _, step := range result.Next {
		cli.Printf("  - %s\n", strings.ReplaceAll(step, "\n", "\n      "))
	}
}

// byFolder makes one line of like changes in one folder, such as a client's commands.
func byFolder(changes []bootstrap.Change) []bootstrap.Change {
	var lines []bootstrap.Change
	for len(changes) > 0 {
		line, n := changes[0], 1
		folder := filepath.Dir(line.Path)
		for ; n < len(changes); n++ {
			next := changes[n]
			if next.Action != line.Action || next.What != line.What || filepath.Dir(next.Path) != folder {
				break
			}
		}
		if n > 2 {
			line.Path, line.What = filepath.ToSlash(folder)+"/", fmt.Sprintf("%d %ss", n, line.What)
		} else {
			n = 1
		}
		lines, changes = append(lines, line), changes[n:]
	}
	return lines
}
