package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/spf13/pflag"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/remedy"
	"github.com/gatehouse/gatehouse/internal/ledger/timeline"
	"github.com/gatehouse/gatehouse/override"
)

func ledgerCommand() cli.Command {
	return cli.Command{
		Name:    "ledger",
		Summary: "Verify, show or mend the record of overrides.",
		Example: "agb ledger verify\nagb ledger show --ticket T1",
		Subcommands: []cli.Command{{
			Name:    "verify",
			Summary: "Check the ledger's chain and signatures; exit 2 names the first break.",
			Help: "Signatures are checked when " + override.EnvKey + " is set. The ledger must also\n" +
				"still hold every entry that was recorded here or is in the last commit. It repairs\n" +
				"nothing, but entries that `git reset --hard` discarded are put back.",
			Example: "agb ledger verify --json",
			Flags:   ledgerVerifyFlags,
		}, {
			Name:    "show",
			Summary: "List the ledger's entries.",
			Example: "agb ledger show --ticket T1",
			Flags:   ledgerShowFlags,
		}, {
			Name:    "mend",
			Args:    "[BASE] [OURS] [THEIRS] [PATH]",
			Summary: "Repair the ledger after a merge, a revert or an interrupted write.",
			Help: "Without arguments, or with the ledger's path, it resolves a conflicted ledger in\n" +
				"the work tree, sets a torn last line aside, and puts back lost entries. If trunk\n" +
				"has moved to segments, it moves this branch's entries into one.\n" +
				"With three or four, it is git's merge driver, which `agb bootstrap` registers.\n" +
				"Moving signed entries needs " + override.EnvKey + ". Exit 2 means that the conflict\n" +
				"stands; no entry is lost.",
			Example: "agb ledger mend && git add .adlc",
			Flags:   ledgerMendFlags,
		}},
	}
}

func openLedger() (*override.Ledger, error) {
	root, err := git.ProjectRoot(".")
	if err != nil {
		return nil, err
	}
	return override.Open(root), nil
}

// verifyLedger first undoes what git reset --hard or the like did, which is no
// fault. Any other loss stays to be reported.
func verifyLedger(ledger *override.Ledger, strict bool) (override.Report, error) {
	report, err := ledger.Verify(strict)
	if err != nil || !report.Valid && !report.Break.Discarded() {
		return report, err
	}
	count, err := ledger.PutBack()
	if err != nil {
		cli.Notef("%v\n", err)
	}
	if report.Valid {
		return report, nil
	}
	if count > 0 {
		cli.Notef("Put back ledger entries that were discarded before they were committed: %d.\n", count)
	}
	return ledger.Verify(strict)
}

func ledgerVerifyFlags(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print the result as JSON")
	strict := flags.Bool("strict", false, "require a valid signature on every entry")
	return func([]string) error {
		ledger, err := openLedger()
		if err != nil {
			return err
		}
		if *strict && ledger.Key == "" {
			return errors.New("--strict checks signatures, and " + override.EnvKey + " is not set")
		}
		report, err := verifyLedger(ledger, *strict)
		if err != nil {
			return err
		}
		if *asJSON {
			err = cli.PrintJSON(report)
		} else {
			cli.Printf("%s\n", cli.Line(report.Message))
		}
		if err != nil || report.Valid {
			return err
		}
		cli.Notef("%s\n", remedy.For(report.Break))
		return cli.ErrRefused
	}
}

func ledgerShowFlags(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print the entries as stored, in a JSON array")
	only := flags.String("ticket", "", "list only the entries of the ticket with this `ID`")
	return func([]string) error {
		ledger, err := openLedger()
		if err != nil {
			return err
		}
		report, err := verifyLedger(ledger, false)
		if err != nil {
			return err
		}
		history, err := ledger.Read()
		if err != nil {
			return err
		}
		entries := slices.DeleteFunc(history.Entries(), func(e override.Entry) bool {
			return *only != "" && e.Ticket != *only
		})
		if !report.Valid {
			defer cli.Notef("Warning: %s\n", cli.Line(report.Message))
		}
		if !*asJSON {
			return printEntries(entries)
		}
		stored := make([]json.RawMessage, len(entries))
		for i, e := range entries {
			stored[i] = e.Line
		}
		return cli.PrintJSON(stored)
	}
}

func printEntries(entries []override.Entry) error {
	if len(entries) == 0 {
		cli.Notef("No entries.\n")
		return nil
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	segment := "root"
	for _, e := range entries {
		if e.Segment != segment {
			segment = e.Segment
			_, _ = fmt.Fprintf(table, "%s:\n", segment)
		}
		about := timeline.Describe(e)
		if e.By != "" {
			about = "by " + e.By + ", " + about
		}
		_, _ = fmt.Fprintf(table, "%d\t%s\t%s\t%s\t%s\n", e.Seq, e.Time.UTC().Format("2006-01-02 15:04:05Z"),
			cli.Line(e.Gate), cli.Line(cmp.Or(e.Ticket, "-")), cli.Line(about))
	}
	err := table.Flush()
	cli.Printf("%s", text.String())
	return err
}

// isLedgerFile reports whether a path on disk leads to a file of this worktree's ledger.
func isLedgerFile(path string) bool {
	root, err := git.ProjectRoot(".")
	segment := filepath.Join(root, override.SegmentDir, filepath.Base(path))
	return err == nil && (stamp.SameFile(path, filepath.Join(root, override.RootFile)) || stamp.SameFile(path, segment))
}

func ledgerMendFlags(flags *pflag.FlagSet) cli.Action {
	asJSON := flags.Bool("json", false, "print the mended files as JSON")
	from := flags.StringArray("from", nil, "also put back the entries that this `commit` has")
	return func(args []string) error {
		ledger, err := openLedger()
		if err != nil {
			return err
		}
		switch {
		case len(args) == 4:
			err = ledger.MergeFiles(args[3], args[0], args[1], args[2])
		case len(args) == 3:
			err = ledger.MergeFiles(override.RootFile, args[0], args[1], args[2])
		case len(args) == 2:
			return cli.Usagef("a merge driver takes BASE, OURS and THEIRS")
		case len(args) == 1 && !isLedgerFile(args[0]):
			return cli.Usagef("%q is not a file of this worktree's ledger", args[0])
		default:
			err = mendWorkTree(ledger, *from, *asJSON)
		}
		if _, stands := errors.AsType[*override.MendError](err); stands {
			cli.Notef("agb ledger mend: %v\n", err)
			return cli.ErrRefused
		}
		return err
	}
}

func mendWorkTree(ledger *override.Ledger, from []string, asJSON bool) error {
	repairs, err := ledger.Mend(from...)
	switch {
	case err != nil:
		return err
	case asJSON:
		repairs.Files = append([]string{}, repairs.Files...)
		return cli.PrintJSON(repairs)
	case len(repairs.Files) == 0 && repairs.PutBack == 0:
		cli.Printf("Nothing to mend.\n")
	case repairs.PutBack > 0:
		cli.Printf("Put back entries that were not yet committed: %d.\n", repairs.PutBack)
	}
	for _, file := range repairs.Files {
		cli.Printf("Mended %s. Stage it with: git add :/%s\n", file, file)
	}
	if len(repairs.Files) > 0 && !ledger.Segmented() {
		cli.Notef("%s\n", remedy.Segments)
	}
	return nil
}
