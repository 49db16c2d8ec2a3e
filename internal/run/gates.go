package run

import (
	"context"
	"errors"
	"io"

	"github.com/gatehouse/gatehouse/internal/suite/commands"
	"github.com/gatehouse/gatehouse/internal/suite/scratch"
)

// test runs the gate commands on a commit, in a tree that no builder has been in.
// A failure is the commit's fault, and an error is not.
func (r *run) test(ctx context.Context, commit string, log io.Writer) (failure, err error) {
	tree, err := r.trees.Open(ctx, commit)
	if err == nil {
		defer tree.Close()
		err = r.gates.Run(ctx, tree, log)
	}
	return asFailure(err)
}

// asFailure tells a command that did not pass from one that could not be run.
func asFailure(cause error) (failure, err error) {
	_, gate := errors.AsType[*commands.Failure](cause)
	_, setup := errors.AsType[*scratch.SetupError](cause)
	if gate || setup {
		return cause, nil
	}
	return nil, cause
}
