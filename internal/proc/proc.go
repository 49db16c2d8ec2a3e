// Package proc runs child programs that cannot be trusted to end or to stay quiet.
//
// A child's whole process tree ends when the child exits, when its time is up,
// when the caller cancels, and when the calling process dies, even by kill -9.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// ErrTimeout reports that a child ran past Cmd.Timeout.
var ErrTimeout = errors.New("timed out")

// pipeDelay is how long to wait for a tree to end, or for the output of a
// process that escaped it.
const pipeDelay = 5 * time.Second

// Cmd describes a child.
type Cmd struct {
	Args    []string      // the program, looked up in PATH, and its arguments
	Dir     string        // empty means the current folder
	Env     []string      // nil means Environ(); of two values for a name, the last wins
	Stdin   string        // all that the child can read
	Timeout time.Duration // zero means none
	Log     io.Writer     // if set, gets both output streams as they come
}

// Result is what a child left. Of a very long stream it holds the end.
type Result struct {
	Stdout, Stderr string
	ExitCode       int // 128 plus the signal's number if one ended the child
}

// Run runs a child to its end. A non-zero exit is a Result, not an error.
// After a time-out or cancellation, the Result holds the output so far.
func Run(ctx context.Context, c Cmd) (Result, error) {
	if c.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("%w after %s", ErrTimeout, c.Timeout))
		defer cancel()
	}
	if c.Env == nil {
		c.Env = Environ()
	}
	dir, err := filepath.Abs(c.Dir)
	if err == nil {
		_, err = os.Stat(dir) // Otherwise a missing folder would be reported as a missing program.
	}
	if err != nil {
		return Result{}, err
	}
	log := &sharedLog{to: c.Log}
	stdout, stderr := &tail{log: log}, &tail{log: log}
	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = dir, append(slices.Clip(c.Env), "PWD="+dir)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(c.Stdin), stdout, stderr
	cmd.WaitDelay = pipeDelay

	err = runTree(cmd)
	result := Result{Stdout: stdout.String(), Stderr: stderr.String(), ExitCode: cmd.ProcessState.ExitCode()}
	switch {
	case ctx.Err() != nil && err != nil:
		return result, context.Cause(ctx)
	case cmd.ProcessState == nil:
		return result, err
	}
	return result, nil
}

// Environ returns our environment without what a child must not inherit: the
// ledger's signing key, a person's overrides, and git's choice of repository.
func Environ() []string {
	return Without(git.CleanEnv(os.Environ()), override.EnvKey, override.EnvRailsBypass, override.EnvBuildGateBypass)
}

// Without removes the named variables from env, in place.
func Without(env []string, names ...string) []string {
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(names, strings.ToUpper(name))
	})
}
