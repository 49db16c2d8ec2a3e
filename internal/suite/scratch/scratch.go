// Package scratch is the one way to test a tree: a copy of it, with the ignored
// files and dependencies of the checkout, in which commands run in the sandbox.
//
// Where the system allows, commands see the copy at the checkout's own path.
// Whatever points into the checkout, such as an editable install, then means the
// copy, and builds that are cached by path are warm.
package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// A Tree is a scratch copy of a git tree, in a repository of its own. It runs
// one command at a time.
type Tree struct {
	// Dir is where the caller may read and write the tree's files. Folders of
	// dependencies may look empty there: only commands see what they hold.
	Dir string
	// SeenAt is the path at which commands see Dir.
	SeenAt string

	pool     *Pool
	ownsPool bool
	closed   bool
	place    string // holds Dir, and our files about it
	indexed  string // the id of the git tree that our index holds
	box      sandbox.Box
	// leftOut lists what the checkout has and the tree lacks, for want of the copy setting.
	leftOut    []string
	submodules map[string]lentSubmodule // by name, in a tree for an agent
	// hasNewSubmodule says that git could not clean the tree for another use.
	hasNewSubmodule bool
}

// A Command is a line for the shell, run at the tree's root.
type Command struct {
	Shell    string
	Env      []string  // NAME=value, added to the environment
	Writable []string  // folders outside the checkout that it may write, seen at their own paths
	Output   io.Writer // gets both streams, and after a failure the setting that may help
}

// Open makes a scratch copy of a tree or a commit. The caller must close it.
// If the setup command fails, the error is a *SetupError.
func Open(ctx context.Context, repo *git.Repo, treeish string, configured settings.Settings) (*Tree, error) {
	pool, err := NewPool(repo, configured)
	if err != nil {
		return nil, err
	}
	tree, err := pool.Open(ctx, treeish)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	tree.ownsPool = true
	return tree, nil
}

// Run runs a command in the sandbox, until it ends or ctx does. A non-zero exit is no error.
func (t *Tree) Run(ctx context.Context, command Command) (exit int, err error) {
	reach := sandbox.Loopback
	if t.pool.settings.Network {
		reach = sandbox.Everything
	}
	result, err := t.run(ctx, command, reach, t.testEnviron())
	if err == nil && result.ExitCode != 0 && command.Output != nil {
		for _, advice := range t.Advise(result.Stdout + result.Stderr) {
			fmt.Fprintf(command.Output, "\n%s%s\n", AdvicePrefix, advice)
		}
	}
	return result.ExitCode, err
}

func (t *Tree) run(ctx context.Context, command Command, reach sandbox.Reach, env []string) (proc.Result, error) {
	box := t.box
	box.Reach, box.Writable = reach, command.Writable
	args, env, err := box.Confine(t.pool.offer, proc.Shell(command.Shell), env)
	if err != nil {
		return proc.Result{}, err
	}
	return proc.Run(ctx, proc.Cmd{Args: args, Dir: t.Dir, Env: append(env, command.Env...), Log: command.Output})
}

// Confine changes the command of an agent's session so that it runs in the
// sandbox, with the network. An empty client stands for a user's own command.
func (t *Tree) Confine(client string, cmd *proc.Cmd) (err error) {
	box := t.box
	box.Reach, box.Client = sandbox.Everything, cmp.Or(client, sandbox.AnyClient)
	cmd.Args, cmd.Env, err = box.Confine(t.pool.offer, cmd.Args, slices.Concat(cmd.Env, t.pythonEnviron(cmd.Env)))
	return err
}

// Close ends the use of the copy. Closing it again does nothing.
func (t *Tree) Close() error {
	if t.closed {
		return nil
	}
	t.closed = true
	if t.ownsPool {
		return t.pool.Close()
	}
	return t.pool.takeBack(t)
}

// CloseAndShare closes a tree, and starts the pool's later trees with what its
// commands built and cached. It is for a tree whose code is trusted.
func (t *Tree) CloseAndShare() error {
	warm := t.place + "-warm"
	err := os.Rename(t.box.Private, warm)
	if err == nil {
		t.pool.mu.Lock()
		t.pool.box.Warm = warm
		t.pool.mu.Unlock()
	}
	return errors.Join(err, t.Close())
}

func (t *Tree) path(name string) string { return filepath.Join(t.place, name) }
