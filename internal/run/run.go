// Package run builds the tickets of a plan or a sweep in parallel. Each is
// built in a scratch tree of its own, judged, and merged through a queue.
//
// A run can be killed at any point and started again. What has merged is read
// from the base's history, and what is built but not merged from checkpoints.
package run

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/run/merge"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/run/schedule"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/plancore"
)

// ErrInterrupted is returned when the context ends before the run does.
var ErrInterrupted = errors.New("interrupted: run the same command again to carry on")

// Options are the choices that are not in the plan.
type Options struct {
	Agent agent.Options
	Jobs  int // the most agent sessions at once; 0 for the default
	Shard schedule.Shard
	Into  string   // the branch to merge into instead of the base
	Only  []string // the ids of the tickets to build; none means all
	Note  string   // for the builders
	// RedBase goes on though the base fails its gates.
	RedBase bool
	// MaxSessions and MaxCost, if set, replace the plan's. Zero is no limit.
	MaxSessions *int
	MaxCost     *float64
	// Progress, if set, hears of each event, one at a time.
	Progress func(runstate.Event)

	isSweep bool
}

// Plan runs the plan in a file. Failed tickets are in the report, and are no
// error. A run that started and then stopped early returns both.
func Plan(ctx context.Context, path string, options Options) (*Report, error) {
	loaded, err := planfile.LoadPlan(path)
	if err != nil {
		return nil, err
	}
	asLoaded := func(string, map[string]string) (*plancore.Plan, []string, error) {
		return loaded.Plan, planKeys(loaded.Plan), nil
	}
	return start(ctx, loaded.Project, loaded.Plan.Header, options, asLoaded)
}

// Sweep is Plan for a sweep.
func Sweep(ctx context.Context, path string, options Options) (*Report, error) {
	sweep, err := planfile.OpenSweep(path)
	if err != nil {
		return nil, err
	}
	expand := func(tip string, history map[string]string) (*plancore.Plan, []string, error) {
		return expandSweep(sweep, tip, history)
	}
	options.isSweep = true
	return start(ctx, sweep.Project, sweep.Header, options, expand)
}

// A source gives the plan to run and the key of each ticket's work, knowing
// the keys that have merged up to tip. It deletes those that are due again.
type source func(tip string, history map[string]string) (*plancore.Plan, []string, error)

// A run is what the tickets of one run share.
type run struct {
	options Options
	project planfile.Project
	repo    *git.Repo
	plan    *plancore.Plan
	tasks   []*task // those of the shard, in the plan's order
	jobs    []schedule.Job
	merged  []string

	fleet      *agent.Fleet
	limits     agent.Limits
	gates      *gates
	state      *runstate.State
	base       *merge.Base
	trees      *scratch.Pool
	store      *store
	journal    *runstate.Journal
	info       runstate.Run
	lendSlotOf func(*task) (reclaim func()) // see slots
	early      []string                     // notices from before the journal began
}

func start(
	ctx context.Context, project planfile.Project, header plancore.Header, options Options, source source,
) (report *Report, err error) {
	if err := project.NeedRepo(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil && ctx.Err() != nil { // Ctrl-C also makes git commands fail
			err = ErrInterrupted
		}
	}()
	r := &run{options: options, project: project, repo: project.Repo, merged: []string{}}
	if here, err := git.Open("."); err == nil && here.Root != r.repo.Root {
		r.notice(fmt.Sprintf(`building in %s, which "repo" names, and not here in %s; to build here, set "repo" to "."`,
			r.repo.Root, here.Root))
	}
	if r.state, err = runstate.Acquire(r.repo); err != nil {
		return nil, err
	}
	defer r.state.Release()
	if err := r.prepare(header, source); err != nil {
		return nil, err
	}

	clearWorktrees(r.repo)
	if r.trees, err = scratch.NewPool(r.repo, project.Settings); err != nil {
		return nil, err
	}
	if note := r.trees.Isolation().Note; note != "" {
		r.notice(note)
	}
	defer func() { err = errors.Join(err, r.trees.Close()) }()
	r.gates = newGates(r.repo, r.trees, header.Gate)
	if err := r.openStore(); err != nil {
		return nil, err
	}

	if err := r.testBase(ctx); err != nil {
		return nil, err
	}

	if err := r.beginJournal(); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, r.journal.Close()) }()
	if err := r.recordStart(); err != nil {
		return nil, err
	}
	if err = r.dispatch(ctx); err == nil {
		r.journal.Record(runstate.Event{End: true})
	}
	return r.report(), err
}

// prepare finds what there is to do, and every reason not to start.
func (r *run) prepare(header plancore.Header, source source) error {
	branch, tip, err := r.target(header.Base)
	if err != nil {
		return err
	}
	history, err := merge.History(r.repo, tip)
	if err != nil {
		return err
	}
	var keys []string
	if r.plan, keys, err = source(tip, history); err != nil {
		return err
	}
	if r.fleet, err = agent.New(r.options.Agent, r.project.Settings.Models, r.plan.Caps); err != nil {
		return err
	}
	if err := errors.Join(r.fleet.CanBuild(), r.limitSpending(), sandbox.Check()); err != nil {
		return err
	}
	if r.base, err = merge.Open(r.repo, branch, tip, r.state.Dir, r.notice); err != nil {
		return err
	}
	// The last git command of a killed run may have ended only now.
	if now, err := r.base.Tip(); err != nil {
		return err
	} else if now != tip {
		return r.prepare(header, source)
	}
	return r.makeTasks(keys, history)
}

// target returns the branch to merge into, and the commit that it is at or will
// be created at. A branch that only the remote has is carried on from there.
func (r *run) target(base string) (branch, tip string, err error) {
	branch, names := base, []string{"refs/heads/" + base, "refs/remotes/origin/" + base}
	if into := r.options.Into; into != "" {
		branch = into
		names = slices.Concat([]string{"refs/heads/" + into, "refs/remotes/origin/" + into}, names, []string{base})
	}
	if name, err := r.repo.Output("check-ref-format", "--branch", branch); err != nil || name != branch {
		return "", "", fmt.Errorf("%q cannot be the name of a branch", branch)
	}
	for _, name := range names {
		if tip, err = r.repo.Commit(name); tip != "" || err != nil {
			return branch, tip, err
		}
	}
	return "", "", fmt.Errorf("the base %s is not a branch with commits in %s\n"+
		"Set \"base\" to a local branch, or start from any commit and name a branch for the result with --into", base,
		r.repo.Root)
}

func (r *run) beginJournal() (err error) {
	rows := make([]runstate.Ticket, len(r.tasks))
	for i, t := range r.tasks {
		rows[i] = t.row
	}
	if r.journal, err = r.state.Begin(r.base.Branch, rows, r.options.Progress); err != nil {
		return err
	}
	r.info = r.journal.Status().Run
	for _, text := range r.early {
		r.notice(text)
	}
	if len(r.tasks) > 0 && r.isOver() {
		r.notice("nothing is left to build; to build a ticket again, revert its commit or reword it")
	}
	return nil
}

func (r *run) notice(text string) {
	if r.journal == nil {
		r.early = append(r.early, text)
		return
	}
	r.journal.Record(runstate.Event{Notice: text})
}
