// Package commands runs a plan's build and test commands in the sandbox, and
// tells when a change alters what those commands run.
package commands

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
	"github.com/gatehouse/gatehouse/ticket"
)

const (
	timeout = 30 * time.Minute
	// tailBytes is how much of each output stream a Failure keeps.
	tailBytes = 4000
)

// Gates are the commands that a tree must pass, in order.
type Gates struct {
	Commands []string
	Box      sandbox.Box // without its Worktree and Temp
}

// A Failure is a gate command that did not pass. Its first line sums it up.
type Failure struct {
	Command, How, Output string
}

func (f *Failure) Error() string {
	return strings.TrimSpace(fmt.Sprintf("the gate `%s` failed (%s)\n%s", f.Command, f.How, f.Output))
}

// Run runs the gate commands in a worktree. It returns a *Failure for the first that
// does not pass; any other error means that they could not be run.
func (g Gates) Run(ctx context.Context, dir string, log io.Writer) error {
	box := g.Box
	box.Worktree, box.Temp = dir, dir+".tmp"
	if err := os.MkdirAll(box.Temp, 0o700); err != nil {
		return err
	}
	defer os.RemoveAll(box.Temp)
	for _, command := range g.Commands {
		args, env, err := box.Confine(proc.Shell(command), environ(dir))
		if err != nil {
			return err
		}
		fmt.Fprintf(log, "$ %s\n", command)
		result, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: dir, Env: env, Timeout: timeout, Log: log})
		output := tail(result.Stdout) + tail(result.Stderr)
		switch {
		case errors.Is(err, proc.ErrTimeout):
			return &Failure{command, fmt.Sprint("timed out after ", timeout), output}
		case err != nil:
			return err
		case result.ExitCode != 0:
			return &Failure{command, fmt.Sprint("exit ", result.ExitCode), output}
		}
	}
	return nil
}

func tail(text string) string {
	return strings.ToValidUTF8(text[max(0, len(text)-tailBytes):], "")
}

// environ makes the worktree's own Python environment and code the ones in use:
// an editable install would otherwise import the user's checkout.
func environ(dir string) []string {
	env := proc.Without(proc.Environ(), ticket.EnvTicket, ticket.EnvStore, ticket.EnvStoreLegacy)
	env = append(env, "npm_config_update_notifier=false") // would have a gate command wait for the network
	prepend := func(variable string, dirs ...string) {
		dirs = append(dirs, filepath.SplitList(os.Getenv(variable))...)
		env = append(env, variable+"="+strings.Join(dirs, string(filepath.ListSeparator)))
	}
	has := func(name string) bool {
		_, err := os.Stat(filepath.Join(dir, name))
		return err == nil
	}
	for _, name := range []string{"venv", ".venv"} {
		if has(name + "/pyvenv.cfg") {
			prepend("PATH", filepath.Join(dir, name, "bin"))
			env = append(env, "UV_NO_SYNC=1") // uv would try to reinstall the project there
		}
	}
	if has("pyproject.toml") || has("setup.py") {
		if has("src") && !has("src/__init__.py") {
			prepend("PYTHONPATH", filepath.Join(dir, "src"), dir)
		} else {
			prepend("PYTHONPATH", dir)
		}
	}
	return env
}
