// Package verify proves that the protected tests ran on some code, passed, and could have failed.
//
// An exit status and a report can both be forged. So it compares the tests with the
// base's by name, plants a failing test in each protected file, and, if the change
// touches the harness, also runs the tests under the base's.
package verify

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
	"github.com/gatehouse/gatehouse/ticket"
)

// ErrNoCommand is returned if neither the settings nor the project's files tell how to run the tests.
var ErrNoCommand = errors.New(`no test command is known; set "test" in ` + settings.File)

// Options say what to verify.
type Options struct {
	// Base is what to compare with. For the work tree it is a ref whose merge base counts, by
	// default the pipeline's target or trunk. For a Commit it is the very commit, and is required.
	Base   string
	Commit string // empty for the work tree, with all that is uncommitted
	// Ticket is the one whose rails must pass. Without one, those that the change completes count.
	Ticket *ticket.Ticket
	// Command takes the place of the setting "test".
	Command string
	// Session, if set, is the run that this is a part of, and Log gets the output of its commands.
	Session *Session
	Log     io.Writer
	// MayChange reports whether test code counts as approved, as that in a run's scope does. Harness files never do.
	MayChange func(path string) bool
	// Awaits reports whether a file's tests wait for other work, and may fail unless they passed on the base.
	Awaits func(path string) bool
	// HoldsHarness holds the change to the base's harness even if the base has no test files.
	HoldsHarness    bool
	AcceptOverrides bool // in CI, approvals count though they are not signed
	Fresh           bool // no earlier run is reused
	NoRetry         bool // no run is repeated, for a failing test or to narrow down a cause
	Progress        func(message string)
}

// Run verifies a change, and records the verdict in the private log. An error means that there is no verdict.
func Run(ctx context.Context, repo *git.Repo, o Options) (*Result, error) {
	v, err := open(ctx, repo, o)
	if err != nil {
		return nil, err
	}
	defer v.work.Close()
	defer func(start time.Time) { v.forgetSlowness(time.Since(start)) }(time.Now())
	return v.conclude()
}

func (v *verifier) conclude() (*Result, error) {
	result := v.verify()
	if err := cmp.Or(v.err, v.work.Err); err != nil {
		return nil, err
	}
	activity.Record(v.repo, activity.Event{
		Kind: activity.Verified, Ticket: result.Ticket, Paths: result.causePaths(),
		Text: string(result.Verdict) + ": " + result.Summary(), Command: result.Command,
	})
	return result, nil
}

// A Baseline is how the tests fare on a commit by itself.
type Baseline struct {
	ByName      bool     // if not, only Exit is known
	Exit        int      // with ByName it tells of the rest of the command, not of failed tests
	Output      string   // the tail
	BuildFailed bool     // the session's build command, so no test ran
	Advice      []string // on the settings that may explain failed tests
	Failing     []Test   // one without a Name is a file that cannot be loaded, or the whole run if File is empty too
}

// Alone runs the tests of Options.Base, which a later Run need not do again.
// A failing test is marked Frozen if it is under the rails of Options.Ticket.
func Alone(ctx context.Context, repo *git.Repo, o Options) (*Baseline, error) {
	o.Commit = o.Base
	v, err := open(ctx, repo, o)
	if err != nil {
		return nil, err
	}
	defer v.work.Close()
	result := v.run(v.onBase(), nil)
	report := result.First
	failing := slices.DeleteFunc(v.describe(report), func(t Test) bool { return t.Outcome != Failed })
	return &Baseline{
		ByName: len(report.Runners) > 0, Exit: report.Exit, Output: report.Output, Failing: failing,
		BuildFailed: report.BuildFailed, Advice: result.Advice,
	}, cmp.Or(v.err, v.work.Err)
}

// A verifier holds the facts of one change. Its first failure sticks, and later runs report nothing.
type verifier struct {
	*subject
	ctx   context.Context
	cache *cache
	err   error
	ran   bool // some run was not taken from the cache
}

func open(ctx context.Context, repo *git.Repo, o Options) (*verifier, error) {
	var cache *cache
	ignored := listIgnored(repo)
	if o.Session != nil {
		cache = o.Session.cache()
	} else {
		cache = openCache(repo, o.Fresh, ignored) // It looks at the disk while git works.
	}
	s, err := newSubject(repo, o, ignored)
	if err != nil {
		return nil, err
	}
	return &verifier{subject: s, ctx: ctx, cache: cache}, nil
}

func (v *verifier) verify() *Result {
	r := v.newResult()
	base, now := v.runBaseAndPresent(r)
	j := judge{subject: v.subject, base: base, now: now}
	var old *results // under the base's harness
	if len(v.harness) > 0 && j.looksGreen() {
		old = index(v.run(v.underBaseHarness(), v.needsRetry(base)).merged())
	}
	if j.isByName() || old != nil && len(old.Runners) > 0 {
		v.judgeByName(r, j, old)
	} else {
		v.judgeByStatus(r, j, old)
	}
	if len(v.harness) > 0 && now.Exit == 0 && (len(r.Problems) == 0 || j.isRed()) {
		v.checkCommandCanFail(r, j)
	}
	if r.Check == ByName && r.Verdict == Green && len(r.Problems) == 0 {
		v.checkWithoutPlants(r, j)
	}
	r.settle(v.subject)
	r.Exit, r.BuildFailed = now.Exit, now.BuildFailed
	if r.Cached = !v.ran; v.ran && scratch.Isolation().Note != "" {
		r.Notes = append(r.Notes, scratch.Isolation().Note)
	}
	return r
}

func (v *verifier) runBaseAndPresent(r *Result) (base, now *results) {
	var present trialResult
	if len(v.changed)+len(v.harness) == 0 {
		present = v.run(v.present(), v.needsRetry(nil))
		base = index(present.merged())
	} else {
		base = index(v.run(v.onBase(), nil).First)
		present = v.run(v.present(), v.needsRetry(base))
	}
	now = index(present.merged())
	r.Tests = v.describe(now.Report)
	r.Flaky = v.describe(present.flaky())
	for _, advice := range present.Advice {
		r.Notes = append(r.Notes, scratch.AdvicePrefix+advice)
	}
	return base, now
}
