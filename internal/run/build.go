package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// work builds and judges a task until it is ready to merge or has failed. An
// error stops the whole run; a ticket that fails is not an error.
func (r *run) work(ctx context.Context, t *task) (err error) {
	if t.log == nil {
		if t.log, err = r.info.OpenLog(t.ID); err != nil {
			return err
		}
	}
	for {
		err := r.attempt(ctx, t)
		if err == nil {
			r.enter(t, runstate.Merging)
			return nil
		}
		if errors.Is(err, errUnchanged) {
			r.enter(t, runstate.Unchanged)
			return nil
		}
		why, refused := errors.AsType[*refusal](err)
		if !refused || ctx.Err() != nil {
			return err
		}
		if err := r.refuse(t, why); err != nil || t.row.Phase.Over() {
			return err
		}
	}
}

// attempt builds the ticket, unless a build is waiting, and judges the result.
func (r *run) attempt(ctx context.Context, t *task) error {
	if t.saved.Stage == runstate.ToBuild {
		if err := r.build(ctx, t); err != nil {
			return err
		}
	}
	return r.judge(ctx, t)
}

func (r *run) build(ctx context.Context, t *task) (err error) {
	start, files := t.saved.Start, t.saved.Work
	if !t.saved.Rework {
		if start, err = r.base.Tip(); err != nil {
			return err
		}
		files = start
	}
	tree, err := r.trees.OpenForAgent(files)
	if err != nil {
		return err
	}
	defer tree.Close()
	phase := runstate.Building
	if t.saved.Strikes > 0 {
		phase = runstate.Fixing
	}
	request := r.builder(t)
	request.Dir, request.Prompt, request.Turn, t.turn = tree.Dir, r.prompt(t), t.turn, nil
	request.Confine = tree.Confine
	request.Started = func(model settings.Model) {
		t.saved.Model, t.saved.Family = model.Name, model.Family()
		r.enter(t, phase)
	}
	fmt.Fprintf(t.log, "\n== prompt\n%s", request.Prompt)
	answer, failure := r.fleet.Ask(ctx, request)
	t.saved.CostUSD += answer.CostUSD
	if failure != nil && ctx.Err() != nil {
		return failure
	}

	// Even a builder that failed may have left work worth keeping.
	work, incomplete := r.commit(ctx, tree, start, t.change().Message())
	changed := work != start && work != ""
	if changed {
		t.saved.Start, t.saved.Work, t.saved.Prosecutors = start, work, nil
		if err := r.state.Hold(t.key, work); err != nil {
			return err
		}
	}
	switch reason, blocked := answer.Blocked(); {
	case stopsRun(failure), errors.Is(failure, agent.ErrClient): // no fault of the builder's
		if changed {
			t.saved.Rework, t.saved.Findings = true, cmp.Or(t.saved.Findings, "unfinished: its session was cut short")
		}
		if !stopsRun(failure) {
			return refusef(wait, "%v", failure)
		}
		return errors.Join(failure, r.state.Save(t.key, t.saved))
	case incomplete != nil:
		return refusef(rebuild, "the builder's files cannot be committed: %v", incomplete)
	case blocked:
		return refusef(rebuild, "the builder is blocked: %s", reason)
	case failure != nil:
		return refusef(rebuild, "%v", failure)
	case work == start && r.mayStayUnchanged(t):
		return r.keepUnchanged(t, start)
	case work == start:
		return refusef(rebuild, "empty diff: the builder made no changes")
	}
	t.saved.Stage = runstate.ToJudge
	return r.state.Save(t.key, t.saved)
}

// commit records a builder's files in one commit on top of parent. If nothing
// differs, it returns parent. If git cannot add some file, the error comes with
// a commit of the rest.
func (r *run) commit(ctx context.Context, tree *scratch.Tree, parent, message string) (string, error) {
	files, incomplete := tree.Snapshot(ctx)
	if files == "" {
		return "", incomplete
	}
	if before, err := r.repo.Output("rev-parse", parent+"^{tree}"); err != nil || before == files {
		return parent, cmp.Or(incomplete, err)
	}
	commit, err := r.repo.Writer().Draft(files, parent, message)
	return commit, cmp.Or(incomplete, err)
}

// builder says who builds a task: a tier higher after each strike.
func (r *run) builder(t *task) agent.Request {
	request, tiers := r.request(t), plancore.Tiers()
	request.Role, request.PoolHint, request.Urgency = agent.Builder, t.PoolHint, r.jobs[t.place].Ahead
	request.Tier = tiers[min(slices.Index(tiers, t.Tier)+t.saved.Strikes, len(tiers)-1)]
	return request
}

// request holds what all of a task's sessions share.
func (r *run) request(t *task) agent.Request {
	return agent.Request{
		Ticket: t.ID, Log: t.log, Env: []string{ticket.EnvStore + "=" + r.store.path},
		Paused: func(pool string, pause time.Duration) {
			r.notice(fmt.Sprintf("%s met a rate limit: the pool %s pauses for %s", t.ID, pool, pause))
			r.enter(t, runstate.Paused)
		},
	}
}

func (r *run) prompt(t *task) string {
	var text strings.Builder
	fmt.Fprintf(&text, "Build this ticket in the working folder, a git repository of your own.\n\n# Ticket %s: %s\n\n%s\n",
		t.ID, t.Title, t.Body)
	list := func(heading string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "\n%s\n- %s\n", heading, strings.Join(items, "\n- "))
		}
	}
	list("# Rules\n\nChange only files that match:", t.Scope)
	list("These are frozen. Read and run them, but do not change them:", t.Rails)
	list("These commands must pass afterwards, and not through a change to how tests are run:", r.gates.commands)
	list("Contracts with other tickets:", r.store.contracts(t.place))
	text.WriteString("\nDo not skip or weaken tests, and leave no stray files. You need not commit.\n" +
		"If the ticket cannot be done within these rules, end with the line \"TICKET-BLOCKED: <reason>\".\n")
	if r.mayStayUnchanged(t) {
		text.WriteString("If the target is already as it should be, change nothing and say so.\n")
	}
	if r.options.Note != "" {
		fmt.Fprintf(&text, "\n# A note from whoever started this run\n\n%s\n", r.options.Note)
	}
	switch {
	case t.saved.Rework:
		fmt.Fprintf(&text, "\n# Findings\n\nThe working folder holds an earlier attempt. Fix what it was refused for:\n\n"+
			"%s\n", t.saved.Findings)
	case t.saved.Findings != "":
		fmt.Fprintf(&text, "\n# Findings\n\nYou start afresh. An earlier attempt was refused:\n\n%s\n", t.saved.Findings)
	}
	return text.String()
}
