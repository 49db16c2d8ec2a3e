package run

import (
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// attempts is how many builds a ticket gets in one run.
const attempts = 2

// freeRebuilds is how often a ticket is built again, at no cost in attempts, after a conflict.
const freeRebuilds = 2

// keptPrefix starts the name of a branch that holds the work of a failure.
const keptPrefix = "agb/"

// A remedy is what can follow a refusal.
type remedy int

const (
	rebuild remedy = iota // build again from the base as it then is
	rework                // build again from the refused work
	catchUp               // rebuild, for a conflict with the base, which is not the builder's fault
	wait                  // the work is not at fault: keep it for the next run
)

// A refusal says why a ticket's work cannot merge. Its first line sums it up.
type refusal struct {
	remedy   remedy
	findings string
}

func refusef(remedy remedy, format string, args ...any) *refusal {
	return &refusal{remedy, fmt.Sprintf(format, args...)}
}

func (r *refusal) Error() string { return r.findings }

// refuse leaves the task either pending another build, or failed.
func (r *run) refuse(t *task, why *refusal) error {
	t.row.Reason, t.refused = firstLine(why.findings), why.findings
	fmt.Fprintf(t.log, "\n== refused\n%v\n", why)
	if why.remedy == wait {
		if t.saved.Work != "" {
			t.row.Reason += "; the next run takes this build up again"
		}
		return r.fail(t)
	}
	if why.remedy == catchUp && t.conflicts < freeRebuilds {
		t.conflicts++
	} else {
		t.saved.Strikes++
	}
	t.saved.Stage, t.saved.Findings, t.saved.Rework = runstate.ToBuild, why.findings, why.remedy == rework
	if t.saved.Strikes >= attempts {
		t.saved.Stage = runstate.GivenUp
		return r.fail(t)
	}
	r.enter(t, runstate.Pending)
	return r.state.Save(t.key, t.saved)
}

func (r *run) fail(t *task) error {
	if err := r.keepOnBranch(t); err != nil {
		return err
	}
	if t.saved.Stage == runstate.GivenUp {
		t.saved.Work = "" // the branch holds it now
	}
	if err := r.state.Save(t.key, t.saved); err != nil {
		return err
	}
	if t.saved.Stage == runstate.GivenUp {
		if err := r.state.Drop(t.key); err != nil {
			return err
		}
	}
	t.row.Branch = t.saved.Branch
	r.enter(t, runstate.Failed)
	activity.Record(r.repo, r.event(activity.RunFailed, t, t.row.Reason))
	return nil
}

// keepOnBranch names the work of a failure. The commit is in the name, so no
// other branch is ever overwritten.
func (r *run) keepOnBranch(t *task) error {
	if t.saved.Work == "" {
		return nil
	}
	branch := fmt.Sprintf("%s%s-%.8s", keptPrefix, t.ID, t.saved.Work)
	if clash, _ := r.repo.Commit("refs/heads/agb"); clash != "" {
		branch = strings.Replace(branch, "/", "-", 1)
	}
	tip, err := r.repo.Commit("refs/heads/" + branch)
	if err == nil && tip == "" {
		_, err = r.repo.Writer().Output("update-ref", "refs/heads/"+branch, t.saved.Work)
	}
	if err != nil {
		return err
	}
	if branch != t.saved.Branch {
		r.dropBranch(t)
	}
	t.saved.Branch, t.saved.Kept = branch, t.saved.Work
	return nil
}

// dropBranch deletes the branch of an earlier failure, unless the user has
// committed on it or has it checked out.
func (r *run) dropBranch(t *task) {
	if t.saved.Branch == "" {
		return
	}
	if tip, _ := r.repo.Commit("refs/heads/" + t.saved.Branch); tip == t.saved.Kept {
		_, _ = r.repo.Writer().Output("branch", "--delete", "--force", t.saved.Branch)
	}
}
