package run

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/internal/suite/verify"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// gates runs a plan's build and test commands, as agb verify does.
type gates struct {
	commands []string // in order; the last is the one whose tests are verified
	repo     *git.Repo
	trees    *scratch.Pool
	session  *verify.Session
	// basePasses says that the commands passed before the run, so its harness is one to hold changes to.
	basePasses bool
}

func newGates(repo *git.Repo, trees *scratch.Pool, gate plancore.Gate) *gates {
	g := &gates{repo: repo, trees: trees}
	g.commands = slices.DeleteFunc([]string{gate.Build, gate.Test}, func(command string) bool { return command == "" })
	if gate.Test == "" {
		gate.Build = ""
	}
	g.session = verify.NewSession(trees, gate.Build)
	return g
}

// testCommand returns the command whose tests are verified.
func (g *gates) testCommand() string { return g.commands[len(g.commands)-1] }

func (g *gates) options(base string, own ticket.Ticket) verify.Options {
	return verify.Options{
		Session: g.session, Command: g.testCommand(), Base: base, Ticket: &own, HoldsHarness: g.basePasses,
	}
}

// test verifies a commit that holds the work of some tasks on top of base. A
// failure is that work's fault, and an error is not.
func (r *run) test(ctx context.Context, base, commit string, tasks []*task) (failure, err error) {
	var ids []string
	var own ticket.Ticket
	for _, t := range tasks {
		ids, own.Rails, own.Scope = append(ids, t.ID), append(own.Rails, t.Rails...), append(own.Scope, t.Scope...)
	}
	own.ID = strings.Join(ids, ", ")
	rails := newRails(r.repo, own.Rails, r.store.current(), ids)
	options := r.gates.options(base, own)
	options.Commit, options.Log, options.Awaits = commit, logsOf(tasks), rails.belongToOthers
	options.MayChange = func(path string) bool { return pattern.MatchesAny(own.Scope, path, r.repo.IgnoreCase()) }

	result, err := verify.Run(ctx, r.repo, options)
	if err == nil && result.Verdict == verify.Red && rails.areShared(result) {
		var before *verify.Baseline
		if before, err = verify.Alone(ctx, r.repo, options); err == nil && mendsAny(result, before) {
			options.Awaits = rails.areOthersToo
			result, err = verify.Run(ctx, r.repo, options) // The session has the results.
		}
	}
	if setup, ok := errors.AsType[*scratch.SetupError](err); ok {
		return setup, nil
	}
	if err != nil || result.Verdict == verify.Green {
		return nil, err
	}
	return errors.New(r.gates.describe(result)), nil
}

// describe says why a result is not green. Its first line sums that up.
func (g *gates) describe(result *verify.Result) string {
	var problems, causes []string
	for _, problem := range result.Problems {
		problems = append(problems, problem.String())
	}
	for _, cause := range result.Causes {
		causes = append(causes, fmt.Sprint(cause))
	}
	summary := cli.Abridge(problems, "; ", shownTests)
	switch {
	case result.Verdict == verify.Fake && len(causes) > 0:
		summary = fmt.Sprintf("not a real green: %s (%s)", summary, cli.Abridge(causes, "; ", shownTests))
	case result.Verdict == verify.Fake:
		summary = "not a real green: " + summary
	case result.Output != "" || result.Check == verify.ByStatus || result.BuildFailed || len(problems) == 0:
		return g.describeExit(result.Exit, result.BuildFailed, result.Output)
	default:
		summary = fmt.Sprintf("the gate `%s` failed: %s", g.testCommand(), summary)
	}
	advice := scratch.AdviceIn(strings.Join(result.Notes, "\n"))
	return strings.TrimSpace(cli.Line(summary+withAdvice(advice)) + "\n" + result.Explain())
}

// shownTests is how many failing tests a summary names.
const shownTests = 5

// tellsOfFailure matches the lines of output that are likely to name what failed.
var tellsOfFailure = regexp.MustCompile(`(?im)^.*(\bfail(ed|ure)?\b|\bnot ok\b|error\b).*$`)

// describeExit is for a command that failed without naming its tests.
func (g *gates) describeExit(exit int, buildFailed bool, output string) string {
	command := g.testCommand()
	if buildFailed {
		command = g.commands[0]
	}
	summary := fmt.Sprintf("the gate `%s` failed (exit %d)", command, exit)
	if line := tellsOfFailure.FindString(output); line != "" {
		summary += fmt.Sprintf(": %.200s", strings.TrimSpace(line))
	}
	return strings.TrimSpace(cli.Line(summary+withAdvice(scratch.AdviceIn(output))) + "\n" + output)
}

func withAdvice(advice []string) string { return strings.Join(append([]string{""}, advice...), "; ") }
