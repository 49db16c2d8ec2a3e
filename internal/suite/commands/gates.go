// Package commands runs a plan's build and test commands in the sandbox, and
// tells when a change alters what those commands run.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/suite/scratch"
)

const (
	timeout = 30 * time.Minute
	// tailBytes is how much of the output a Failure keeps.
	tailBytes = 8000
)

// Gates are the commands that a tree must pass, in order.
type Gates struct {
	Commands []string
}

// A Failure is a gate command that did not pass. Its first line sums it up.
type Failure struct {
	Command, How, Output string
}

func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the gate `%s` failed (%s)\n%s", f.Command, f.How, f.Output))
}

// Run runs the gate commands in a tree. It returns a *Failure for the first that
// does not pass; any other error means that they could not be run.
func (g Gates) Run(ctx context.Context, tree *scratch.Tree, log io.Writer) error {
	for _, command := range g.Commands {
		if err := run(ctx, tree, command, log); err != nil {
			return err
		}
	}
	return nil
}

func run(ctx context.Context, tree *scratch.Tree, command string, log io.Writer) error {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	fmt.Fprintf(log, "$ %s\n", command)
	var output strings.Builder
	exit, err := tree.Run(limited, scratch.Command{Shell: command, Output: io.MultiWriter(&output, log)})
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		return &Failure{command, fmt.Sprint("timed out after ", timeout), tail(output.String())}
	case err == nil && exit != 0:
		return &Failure{command, fmt.Sprint("exit ", exit), tail(output.String())}
	}
	return err
}

func tail(text string) string {
	return strings.ToValidUTF8(text[max(0, len(text)-tailBytes):], "")
}
