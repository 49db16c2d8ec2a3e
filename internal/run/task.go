package run

import (
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/run/merge"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/plancore"
)

// A task is one ticket in a run. One goroutine has it at a time.
type task struct {
	plancore.Ticket
	place int // in the plan
	key   string
	saved runstate.Checkpoint
	row   runstate.Ticket
	log   *os.File    // open from its start until it is over
	turn  *agent.Turn // of its next build, if reserved

	refused      string   // the findings of its latest refusal in this run
	changedTests []string // by its latest build, for the prosecutor
	conflicts    int      // with the base, in this run
}

// makeTasks takes the shard's tickets up where earlier runs left them.
func (r *run) makeTasks(keys []string, history map[string]string) error {
	checkpoints, err := r.state.Checkpoints()
	if err != nil {
		return err
	}
	r.jobs = makeJobs(r.plan, r.project.Tree(), r.notice)
	members := r.options.Shard.Members(r.jobs)
	for i, ticket := range r.plan.Tickets {
		if !members[i] {
			continue
		}
		t := &task{Ticket: ticket, place: i, key: keys[i], saved: checkpoints[keys[i]]}
		t.row = runstate.Ticket{ID: t.ID, Title: t.Title, Phase: runstate.Pending, Commit: history[t.key]}
		if t.row.Commit != "" {
			t.row.Phase = runstate.Merged
			r.merged = append(r.merged, t.ID)
		} else if t.saved.Stage == runstate.GivenUp || r.isLost(t.saved.Work) { // a new run is a new chance
			t.saved = runstate.Checkpoint{Findings: t.saved.Findings, Branch: t.saved.Branch, Kept: t.saved.Kept}
		}
		r.tasks = append(r.tasks, t)
	}
	if err := r.resumeUnchanged(); err != nil {
		return err
	}
	return r.keepOnlyChosen()
}

// isLost reports whether someone has removed a build from the repository.
func (r *run) isLost(work string) bool {
	if work == "" {
		return false
	}
	commit, err := r.repo.Commit(work)
	return err == nil && commit == ""
}

func (t *task) change() merge.Change {
	return merge.Change{Key: t.key, Subject: cli.Line(t.ID + ": " + t.Title), Start: t.saved.Start, Work: t.saved.Work}
}

// enter moves a task to a phase, and tells the journal and the task's log.
func (r *run) enter(t *task, phase runstate.Phase) {
	now := time.Now().UTC()
	if t.row.StartedAt.IsZero() && phase != runstate.Blocked {
		t.row.StartedAt = now
	}
	t.row.Phase, t.row.UpdatedAt = phase, now
	t.row.Strikes, t.row.CostUSD = t.saved.Strikes, t.saved.CostUSD
	if phase != runstate.Prosecuting {
		t.row.Model = t.saved.Model
	}
	row := t.row
	r.journal.Record(runstate.Event{Ticket: &row})
	if t.log != nil {
		fmt.Fprintf(t.log, "\n== %s %s\n", now.Format(time.RFC3339), phase)
	}
	if phase.Over() && t.log != nil {
		_ = t.log.Close() // a log is not worth a failed run
		t.log = nil
	}
}

func logsOf(tasks []*task) io.Writer {
	logs := make([]io.Writer, len(tasks))
	for i, t := range tasks {
		logs[i] = t.log
	}
	return io.MultiWriter(logs...)
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}
