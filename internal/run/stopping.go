package run

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// This file stops a run that would spend too much, or in vain. A stopped run starts
// no more builds, lets the work under way finish and merge, and can be resumed.

// alikeFailures is how many tickets in a row may fail in one way before the run stops.
const alikeFailures = 3

var errFailingAlike = errors.New("failed in the same way")

// A brake holds what the dispatcher knows of the reasons to stop.
type brake struct {
	reason   error
	promised int                 // sessions that are spent, or that started tasks will need
	failures map[string][]string // the tickets that failed since the last success, by how they did
}

// limitSpending gives the fleet the plan's limits, or those that replace them.
func (r *run) limitSpending() error {
	r.limits = agent.Limits{
		Sessions: *cmp.Or(r.options.MaxSessions, &r.plan.MaxSessions),
		CostUSD:  *cmp.Or(r.options.MaxCost, &r.plan.MaxCost),
	}
	narrowed, err := r.fleet.Limit(r.limits)
	if narrowed {
		r.notice("only claude is used, because the other clients report no cost to hold to the limit")
	}
	return err
}

// stopsRun reports whether the other tasks would meet a task's error too.
func stopsRun(err error) bool {
	return agent.NeedsUser(err) || errors.Is(err, agent.ErrLimit) || errors.Is(err, errFailingAlike)
}

func (d *dispatcher) halt(reason error) {
	if d.brake.reason == nil {
		d.brake.reason = reason
		d.fleet.StopBuilding(reason)
	}
}

// mayStart reports whether another task may start. Sessions are kept back for the
// prosecutors of started tasks, so that a limit does not go on builds that cannot merge.
func (d *dispatcher) mayStart() bool {
	if d.slots.idle() {
		d.brake.promised = d.fleet.Sessions()
	}
	isAffordable := d.limits.Sessions == 0 || d.brake.promised+d.sessionsOfATask() <= d.limits.Sessions
	return d.brake.reason == nil && (isAffordable || d.slots.idle())
}

func (d *dispatcher) sessionsOfATask() int { return 1 + d.plan.Prosecution.Passes() }

// noteFailure halts the run at the third ticket in a row that fails in one way.
func (d *dispatcher) noteFailure(t *task) {
	if d.brake.failures == nil {
		d.brake.failures = map[string][]string{}
	}
	way := wayOfFailing(t)
	d.brake.failures[way] = append(d.brake.failures[way], t.ID)
	if ids := d.brake.failures[way]; len(ids) == alikeFailures {
		d.halt(fmt.Errorf("%s %w: %s", strings.Join(ids, ", "), errFailingAlike, t.row.Reason))
	}
}

// wayOfFailing is a ticket's refusal without its own names, and without times and other numbers.
func wayOfFailing(t *task) string {
	own := []string{`\b` + regexp.QuoteMeta(t.ID) + `\b`}
	for _, path := range t.Scope {
		own = append(own, regexp.QuoteMeta(path))
	}
	varying, err := regexp.Compile(strings.Join(own, "|") + `|\b[0-9a-f]{7,}\b|\d[\d.]*`)
	if err != nil { // a scope too long for one expression
		return t.refused
	}
	return varying.ReplaceAllString(t.refused, "#")
}

// endEarly records why tasks are left over, and returns the run's error. Tickets
// that fail alike are no error, since the report has them as failures.
func (d *dispatcher) endEarly() error {
	reason := d.brake.reason
	switch {
	case reason == nil:
		return ErrInterrupted
	case errors.Is(reason, errFailingAlike):
		d.journal.Record(runstate.Event{Stopped: reason.Error()})
		return nil
	case errors.Is(reason, agent.ErrLimit):
		d.journal.Record(runstate.Event{Stopped: "the run " + reason.Error()})
		return fmt.Errorf("the run %w\nRun the same command again to carry on", reason)
	}
	d.journal.Record(runstate.Event{Stopped: reason.Error()})
	return fmt.Errorf("%w\nThen run the same command again to carry on", reason)
}
