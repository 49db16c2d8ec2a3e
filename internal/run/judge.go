package run

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/agent/review"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/gate/diff"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
)

// judge holds a build to the rules, the gate commands and the prosecutors. The rules
// are applied again to a build that an earlier run had passed: they may differ.
func (r *run) judge(ctx context.Context, t *task) error {
	r.enter(t, runstate.Gating)
	if err := r.checkDiff(t); err != nil {
		return err
	}
	if len(t.saved.Prosecutors) == 0 {
		reclaim := r.lendSlotOf(t)
		failure, err := r.test(ctx, t.saved.Start, t.saved.Work, []*task{t})
		reclaim()
		if err != nil {
			return err
		}
		if failure != nil {
			return refusef(rework, "%v", failure)
		}
	}
	for len(t.saved.Prosecutors) < r.plan.Prosecution.Passes() {
		if err := r.prosecute(ctx, t); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) checkDiff(t *task) error {
	report, err := diff.Build(r.repo, t.saved.Start, t.saved.Work, r.store.current(), t.ID)
	if err != nil {
		return err
	}
	t.changedTests = nil
	for _, test := range report.ChangedTests {
		t.changedTests = append(t.changedTests, test.String())
	}
	var faults []string
	for _, violation := range report.Violations {
		faults = append(faults, violation.String())
	}
	if outside := outsideScope(t.Scope, report.Changed, r.repo.IgnoreCase()); len(outside) > 0 {
		faults = append(faults, "out of scope: "+summarise(outside, ", "))
	}
	if len(faults) > 0 {
		return refusef(rebuild, "%s", summarise(faults, "; "))
	}
	return nil
}

func outsideScope(scope, paths []string, fold bool) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return pattern.MatchesAny(scope, path, fold) })
}

// summarise puts the first few items on one line.
func summarise(items []string, separator string) string {
	return cli.Line(cli.Abridge(items, separator, 10))
}

// prosecute gets one verdict. Where none can be had, the build is not at fault
// and is kept for the next run.
func (r *run) prosecute(ctx context.Context, t *task) error {
	diff, err := r.repo.Output("diff-tree", "-r", "-p", "--find-renames", t.saved.Start, t.saved.Work)
	if err != nil {
		return err
	}
	tree, err := r.trees.OpenForAgent(t.saved.Work)
	if err != nil {
		return err
	}
	defer tree.Close()
	request := r.request(t)
	request.Confine = tree.Confine
	request.Dir, request.Tier, request.NotFamily = tree.Dir, prosecutorTier(t.Tier), t.saved.Family
	request.Urgency = math.Inf(1) // finished work goes before new work
	request.Started = func(model settings.Model) {
		t.row.Model = model.Name
		r.enter(t, runstate.Prosecuting)
	}
	var verdict review.Verdict
	var answer agent.Answer
	for range attempts {
		verdict, answer, err = review.Prosecute(ctx, r.fleet, request,
			review.Case{Title: t.Title, Body: t.Body, Scope: t.Scope, Diff: diff, ChangedTests: t.changedTests})
		t.saved.CostUSD += answer.CostUSD
		if err == nil {
			break
		}
		if stopsRun(err) {
			return errors.Join(err, r.state.Save(t.key, t.saved))
		}
	}
	if err != nil {
		return refusef(wait, "prosecution gave no verdict: %v", err)
	}
	if verdict.Blocks() {
		var claims, evidence []string
		for _, finding := range verdict.Findings {
			claims, evidence = append(claims, finding.String()), append(evidence, finding.String()+"\n"+finding.Evidence)
		}
		return refusef(rework, "prosecution blocks it: %s\n\n%s", summarise(claims, "; "), strings.Join(evidence, "\n\n"))
	}
	t.saved.Prosecutors = append(t.saved.Prosecutors, answer.Model.Name)
	return r.state.Save(t.key, t.saved)
}

// prosecutorTier is never the cheapest: a false alarm costs a whole build.
func prosecutorTier(tier string) string {
	if tier == plancore.Cheap {
		return plancore.Mid
	}
	return tier
}
