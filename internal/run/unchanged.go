package run

import (
	"errors"
	"fmt"

	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// errUnchanged is the outcome of a build that finds a sweep's target as it should be.
var errUnchanged = errors.New("the target needs no change")

// mayStayUnchanged reports whether an empty diff is a success. After a refusal it is
// not: the builder has already found that there is something to do.
func (r *run) mayStayUnchanged(t *task) bool { return r.options.isSweep && t.saved.Strikes == 0 }

// keepUnchanged notes the commit at which a target needed no change. The base's
// history cannot tell, because nothing is merged.
func (r *run) keepUnchanged(t *task, commit string) error {
	r.dropBranch(t)
	t.saved = runstate.Checkpoint{
		Stage: runstate.NeedsNoChange, Start: commit, Model: t.saved.Model, CostUSD: t.saved.CostUSD,
	}
	if err := r.state.Save(t.key, t.saved); err != nil {
		return err
	}
	return errUnchanged
}

// resumeUnchanged counts as done the targets that needed no change, unless their
// files have changed since.
func (r *run) resumeUnchanged() error {
	changedSince := map[string][]string{}
	for _, t := range r.tasks {
		if t.saved.Stage != runstate.NeedsNoChange || t.row.Phase.Over() {
			continue
		}
		since := t.saved.Start
		t.saved = runstate.Checkpoint{}
		if _, known := changedSince[since]; !known {
			if r.isLost(since) {
				continue
			}
			paths, err := r.changedSince(since)
			if err != nil {
				return fmt.Errorf("%s: %w", t.ID, err)
			}
			changedSince[since] = paths
		}
		if paths := changedSince[since]; len(outsideScope(t.Scope, paths, r.repo.IgnoreCase())) == len(paths) {
			t.row.Phase = runstate.Unchanged
		}
	}
	return nil
}

func (r *run) changedSince(commit string) (paths []string, err error) {
	tip, err := r.base.Tip()
	if err != nil {
		return nil, err
	}
	changes, err := r.repo.Diff(commit, tip)
	for _, change := range changes {
		paths = append(paths, change.Path)
	}
	return paths, err
}
