package run

import (
	"context"
	"errors"
	"fmt"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/run/merge"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// merge puts a batch through the merge queue, and hands each task back as soon
// as it has merged or been refused.
func (r *run) merge(ctx context.Context, batch []*task, handBack func(*task)) error {
	byKey, changes := map[string]*task{}, make([]merge.Change, len(batch))
	for i, t := range batch {
		byKey[t.key], changes[i] = t, t.change()
	}
	return merge.Queue{
		Base: r.base,
		Gates: func(ctx context.Context, commit string, changes []merge.Change) (refusal, err error) {
			tasks := make([]*task, len(changes))
			for i, change := range changes {
				tasks[i] = byKey[change.Key]
			}
			return r.testTogether(ctx, commit, tasks)
		},
		Merged: func(commits map[string]string) error {
			var tasks []*task
			for _, t := range batch {
				if commit := commits[t.key]; commit != "" {
					t.row.Commit, t.row.Reason, tasks = commit, "", append(tasks, t)
				}
			}
			err := errors.Join(r.store.complete(tasks), r.recordMerges(tasks))
			for _, t := range tasks {
				r.enter(t, runstate.Merged)
				handBack(t)
			}
			return err
		},
		Refused: func(key string, cause error) error {
			if err := r.refuse(byKey[key], r.explain(cause)); err != nil {
				return err
			}
			handBack(byKey[key])
			return nil
		},
	}.Merge(ctx, changes)
}

// testTogether tests a commit that holds the work of several tasks.
func (r *run) testTogether(ctx context.Context, commit string, tasks []*task) (refusal, err error) {
	fmt.Fprintf(logsOf(tasks), "\n== gates on top of %s, in a batch of %d\n", r.base.Branch, len(tasks))
	return r.test(ctx, fmt.Sprint(commit, "~", len(tasks)), commit, tasks)
}

func (r *run) explain(cause error) *refusal {
	if _, ok := errors.AsType[*merge.Held](cause); ok {
		return refusef(wait, "%v: commit or stash it", cause)
	}
	if _, ok := errors.AsType[git.Conflict](cause); ok {
		return refusef(catchUp, "%s has moved on: %v", r.base.Branch, cause)
	}
	return refusef(rebuild, "it passed alone, but on top of %s %v", r.base.Branch, cause)
}
