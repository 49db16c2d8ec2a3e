package merge

import (
	"context"
	"errors"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Change is finished work: the difference between two commits.
type Change struct {
	Key     string // names the work in the branch's history
	Subject string // one line
	Start   string
	Work    string
}

// A Queue tests changes together on top of the base, and merges those that
// pass. An error from any of its functions stops it.
type Queue struct {
	Base *Base
	// Gates tests a commit that holds the changes.
	Gates func(ctx context.Context, commit string, changes []Change) (refusal, err error)
	// Merged gets the commit of each change, by key, once the base has moved.
	Merged func(commits map[string]string) error
	// Refused gets a git.Conflict, a *Held, or the refusal of Gates.
	Refused func(key string, cause error) error
}

// A stack is changes committed one on another.
type stack struct {
	bottom, top string
	changes     []Change
	commits     map[string]string
}

// Merge settles every change of a batch, with one run of the gate commands if all is
// well. A batch that fails is halved until the culprits stand alone, each half
// on top of whatever has merged by then.
func (q Queue) Merge(ctx context.Context, batch []Change) error {
	tip, err := q.Base.Tip()
	if err != nil {
		return err
	}
	s := stack{bottom: tip, top: tip, commits: map[string]string{}}
	var later []Change
	for _, change := range batch {
		commit, err := q.Base.apply(s.top, change)
		_, conflicts := errors.AsType[git.Conflict](err)
		switch {
		case conflicts && s.top != tip: // the conflict may be only with a change that will fail
			later, err = append(later, change), nil
		case conflicts:
			err = q.Refused(change.Key, err)
		case err == nil:
			s.top, s.changes, s.commits[change.Key] = commit, append(s.changes, change), commit
		}
		if err != nil {
			return err
		}
	}
	if len(s.changes) == 0 {
		return nil
	}
	if err := q.land(ctx, s); err != nil || len(later) == 0 {
		return err
	}
	return q.Merge(ctx, later)
}

func (q Queue) land(ctx context.Context, s stack) error {
	refusal, err := q.Gates(ctx, s.top, s.changes)
	if refusal == nil && err == nil {
		err = q.Base.advance(ctx, s.bottom, s.top)
		if held, ok := errors.AsType[*Held](err); ok {
			refusal, err = held, nil
		}
	}
	switch {
	case errors.Is(err, errMoved):
		return q.Merge(ctx, s.changes)
	case err != nil:
		return err
	case refusal == nil:
		return q.Merged(s.commits)
	case ctx.Err() != nil: // the interruption may be why it was refused
		return ctx.Err()
	case len(s.changes) == 1:
		return q.Refused(s.changes[0].Key, refusal)
	}
	half := len(s.changes) / 2
	if err := q.Merge(ctx, s.changes[:half]); err != nil {
		return err
	}
	return q.Merge(ctx, s.changes[half:])
}
