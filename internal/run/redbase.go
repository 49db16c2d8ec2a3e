package run

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/internal/suite/verify"
	"github.com/gatehouse/gatehouse/ticket"
)

// testBase stops a run whose every ticket would fail for what is wrong already.
func (r *run) testBase(ctx context.Context) error {
	if r.isOver() {
		return nil
	}
	tip, err := r.base.Tip()
	if err != nil {
		return err
	}
	if r.options.Progress != nil {
		r.options.Progress(runstate.Event{Notice: "testing " + r.base.Branch + " before any work is paid for"})
	}
	failure, err := r.gates.testBase(ctx, tip, newRails(r.repo, nil, r.store.current(), nil).others)
	switch {
	case err != nil || failure == "":
		return err
	case r.options.RedBase:
		r.notice("going on, though the base is red: " + firstLine(failure))
		return nil
	}
	failure = strings.Join(append([]string{failure}, r.early...), "\n")
	return fmt.Errorf("nothing was built, since %s is red: %s\n"+
		"Put that right, or pass --red-base if the tickets are meant to mend it", r.base.Branch, failure)
}

// TestBase tests a plan's base as its run first would. It says how the base
// fails, or nothing if a run would go on.
func TestBase(ctx context.Context, loaded *planfile.Loaded) (failure string, err error) {
	if err := errors.Join(loaded.NeedRepo(), sandbox.Check()); err != nil {
		return "", err
	}
	branch, tip, err := (&run{repo: loaded.Repo}).target(loaded.Plan.Base)
	if err != nil {
		return "", err
	}
	tickets, err := loaded.Tickets()
	if err != nil {
		return "", err
	}
	for _, t := range loaded.Plan.Tickets {
		tickets = append(tickets, t.Stored())
	}
	trees, err := scratch.NewPool(loaded.Repo, loaded.Settings)
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, trees.Close()) }()
	rails := newRails(loaded.Repo, nil, tickets, nil).others
	if failure, err = newGates(loaded.Repo, trees, loaded.Plan.Gate).testBase(ctx, tip, rails); failure != "" {
		failure = branch + " is red: " + failure
	}
	return failure, err
}

// testBase says how a commit fails, other than in tests under the rails. The first line sums that up.
func (g *gates) testBase(ctx context.Context, commit string, rails []string) (failure string, err error) {
	base, err := verify.Alone(ctx, g.repo, g.options(commit, ticket.Ticket{Rails: rails}))
	if err != nil {
		return "", err
	}
	g.basePasses = base.Exit == 0
	unexpected := slices.DeleteFunc(slices.Clone(base.Failing), func(t verify.Test) bool { return t.Frozen })
	// A test with a name says more than the files that its crash took along.
	slices.SortStableFunc(unexpected, func(a, b verify.Test) int { return min(len(b.Name), 1) - min(len(a.Name), 1) })
	var names []string
	for _, t := range unexpected {
		if t.File+t.Name != "" {
			names = append(names, t.String())
		} else { // the whole run
			base.Output = t.Output + "\n" + base.Output
		}
	}
	failsWhole := len(unexpected) > 0 || base.Exit != 0 && len(base.Failing) == 0
	switch {
	case len(names) > 0:
		failure = fmt.Sprintf("the gate `%s` fails in %s%s\n%s", g.testCommand(),
			cli.Abridge(names, "; ", shownTests), withAdvice(base.Advice), unexpected[0].Output)
	case failsWhole && !mentionsRailedFile(g.repo, commit, rails, base.Output):
		failure = g.describeExit(base.Exit, base.BuildFailed, base.Output)
	default:
		return "", nil
	}
	var text strings.Builder
	for line := range strings.Lines(failure + "\n" + g.likelyCause()) {
		if line = cli.Line(strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\t", "    ")); line != "" {
			text.WriteString(line + "\n")
		}
	}
	return strings.TrimSpace(text.String()), nil
}

// mentionsRailedFile is all there is to go by where no test is reported by name,
// as when frozen tests do not compile yet.
func mentionsRailedFile(repo *git.Repo, commit string, rails []string, output string) bool {
	if len(rails) == 0 {
		return false
	}
	files, _ := repo.FilesAt(commit) // without them, the base counts as red
	return slices.ContainsFunc(files, func(file string) bool {
		return strings.Contains(output, file) && pattern.MatchesAny(rails, file, repo.IgnoreCase())
	})
}

func (g *gates) likelyCause() string {
	cause := "Check that the dependencies are installed in your checkout. If the gates pass there, " +
		`they may need files that are not committed, or one of the settings "copy", "setup" and "network".`
	if advice := g.trees.CopyAdvice(); advice != "" {
		cause += " Note that " + advice + "."
	}
	return cause
}
