package run

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/run/schedule"
)

// defaultJobs is the number of sessions at once, unless the plan's caps allow more.
const defaultJobs = 8

// A dispatcher starts tasks and merges, and is the only one to touch the
// schedule and the slots. Its goroutines report back by sending it a function to call.
type dispatcher struct {
	*run
	schedule *schedule.Schedule
	byPlace  map[int]*task
	reports  chan func()
	stop     context.CancelFunc
	failure  error
	brake    brake

	slots   slots
	merging bool
	retries []*task // refused by the merge queue, and waiting for a free job
	ready   []*task // waiting for the merge queue
}

func (r *run) jobLimit() int {
	limit := max(0, r.options.Jobs)
	if limit == 0 {
		for _, sessions := range r.plan.Caps {
			limit += sessions
		}
		limit = max(limit, defaultJobs, r.plan.ConcurrencyCap)
	}
	if r.plan.ConcurrencyCap > 0 {
		return min(limit, r.plan.ConcurrencyCap)
	}
	return limit
}

// dispatch runs until every task is over. After an error, or when ctx ends, it
// starts nothing more and waits for what is under way to stop.
func (r *run) dispatch(ctx context.Context) error {
	d := &dispatcher{run: r, byPlace: map[int]*task{}, reports: make(chan func()), slots: slots{limit: r.jobLimit()}}
	for _, t := range r.tasks {
		d.byPlace[t.place] = t
	}
	d.schedule = schedule.New(r.jobs, func(place int) bool {
		return d.byPlace[place] == nil || d.byPlace[place].row.Phase.Over()
	})
	r.lendSlotOf = d.lendSlot
	ctx, d.stop = context.WithCancel(ctx)
	defer d.stop()
	for {
		if ctx.Err() == nil {
			d.startMerge(ctx)
			d.startTasks(ctx)
		}
		if d.slots.idle() && !d.merging {
			break
		}
		report := <-d.reports
		report()
	}
	if d.failure == nil && !r.isOver() {
		d.failure = d.endEarly()
	}
	for _, t := range r.tasks {
		if t.log != nil {
			_ = t.log.Close() // a log is not worth a failed run
		}
	}
	return d.failure
}

// isOver reports whether no task is left to build, judge or merge.
func (r *run) isOver() bool {
	return !slices.ContainsFunc(r.tasks, func(t *task) bool { return !t.row.Phase.Over() })
}

// abort stops the run at its first error.
func (d *dispatcher) abort(err error) {
	if err != nil {
		d.failure = cmp.Or(d.failure, err)
		d.stop()
	}
}

func (d *dispatcher) startTasks(ctx context.Context) {
	for ; d.slots.hasRoom() && d.mayStart(); d.slots.take() {
		var t *task
		if len(d.retries) > 0 {
			t, d.retries = d.retries[0], d.retries[1:]
		} else if place, ok := d.schedule.Start(); ok {
			t = d.byPlace[place]
		} else {
			return
		}
		d.brake.promised += d.sessionsOfATask()
		if t.saved.Stage == runstate.ToBuild {
			t.turn = d.fleet.Reserve(d.builder(t))
		}
		go func() {
			err := d.work(ctx, t)
			d.reports <- func() {
				d.slots.release()
				d.route(t, err)
			}
		}()
	}
}

// lendSlot frees a task's slot until the function that it returns is called. A
// task that others wait for keeps its slot, and so never queues for one.
func (d *dispatcher) lendSlot(t *task) (reclaim func()) {
	if job := d.jobs[t.place]; len(job.Next)+len(job.Excludes) > 0 {
		return func() {}
	}
	d.reports <- d.slots.lend
	return func() {
		granted := make(chan struct{})
		d.reports <- func() { d.slots.reclaim(granted) }
		<-granted
	}
}

// startMerge hands the queue whatever became ready while it was busy.
func (d *dispatcher) startMerge(ctx context.Context) {
	if d.merging || len(d.ready) == 0 {
		return
	}
	batch := d.ready
	d.merging, d.ready = true, nil
	go func() {
		err := d.merge(ctx, batch, func(t *task) {
			d.reports <- func() { d.route(t, nil) }
		})
		d.reports <- func() {
			d.merging = false
			d.abort(err)
		}
	}()
}

// route takes back a task from a goroutine, and sends it where it is due.
func (d *dispatcher) route(t *task, err error) {
	if stopsRun(err) {
		d.halt(err)
		d.enter(t, runstate.Pending)
		return
	}
	if err != nil {
		d.abort(fmt.Errorf("%s: %w", t.ID, err))
		return
	}
	switch t.row.Phase {
	case runstate.Merging:
		d.ready = append(d.ready, t)
	case runstate.Merged:
		d.merged = append(d.merged, t.ID)
		fallthrough
	case runstate.Unchanged:
		d.schedule.Succeed(t.place)
		clear(d.brake.failures)
	case runstate.Failed:
		d.noteFailure(t)
		for _, place := range d.schedule.Fail(t.place) {
			d.byPlace[place].row.Reason = "blocked by failed predecessor " + t.ID
			d.enter(d.byPlace[place], runstate.Blocked)
		}
	default:
		d.retries = append(d.retries, t)
	}
}
