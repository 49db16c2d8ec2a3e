// Package scratch is the one way to test a tree: a copy of it, with the ignored
// files and dependencies of the checkout, in which commands run in the sandbox.
package scratch

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// A Tree is a scratch copy of a git tree. It runs one command at a time.
type Tree struct {
	// Dir is where the caller may read and write the tree's files. Folders of
	// dependencies may look empty there: only commands see what they hold.
	Dir string
	// SeenAt is the path at which commands see Dir.
	SeenAt string

	box sandbox.Box
}

// A Command is a line for the shell, run at the tree's root.
type Command struct {
	Shell    string
	Env      []string  // NAME=value, added to the environment
	Writable []string  // folders outside the checkout that it may write, seen at their own paths
	Output   io.Writer // gets both streams, and after a failure the setting that may help
}

// Open makes a scratch copy of a tree or a commit. The caller must close it.
func Open(_ context.Context, repo *git.Repo, treeish string, _ settings.Settings) (*Tree, error) {
	home, err := os.MkdirTemp("", "agb-scratch-")
	if err != nil {
		return nil, err
	}
	dir := filepath.Join(home, "tree")
	t := &Tree{Dir: dir, SeenAt: dir, box: sandbox.Box{Worktree: dir, Temp: filepath.Join(home, "tmp")}}
	t.box.AddCheckout(repo)
	if err := errors.Join(os.Mkdir(dir, 0o700), os.Mkdir(t.box.Temp, 0o700), t.fill(repo, treeish)); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

func (t *Tree) fill(repo *git.Repo, treeish string) error {
	writer := repo.Writer().With("GIT_DIR="+repo.GitDir, "GIT_WORK_TREE="+t.Dir).WithIndex(t.Dir + ".index")
	if _, err := writer.Output("read-tree", "--reset", "-u", "--no-recurse-submodules", treeish); err != nil {
		return err
	}
	ignored, err := repo.ListFiles("--others", "--ignored", "--exclude-standard", "--directory")
	for _, name := range ignored {
		if !strings.Contains(name, "__pycache__") {
			_ = os.Symlink(repo.Abs(name), filepath.Join(t.Dir, name)) // the tree may have its own
		}
	}
	return err
}

// Run runs a command in the sandbox, until it ends or ctx does. A non-zero exit is no error.
func (t *Tree) Run(ctx context.Context, command Command) (exit int, err error) {
	args, env, err := t.box.Confine(proc.Shell(command.Shell), proc.Environ())
	if err != nil {
		return 0, err
	}
	result, err := proc.Run(ctx, proc.Cmd{Args: args, Dir: t.Dir, Env: append(env, command.Env...), Log: command.Output})
	return result.ExitCode, err
}

// Close removes the copy.
func (t *Tree) Close() error { return os.RemoveAll(filepath.Dir(t.Dir)) }

// Protection is what this system can do to keep a command in.
type Protection struct {
	// Sandboxed says that a command writes only where it may.
	Sandboxed bool
	// Note tells a person what is lacking, and is empty if nothing is.
	Note string
}

// Isolation says what this system offers.
func Isolation() Protection {
	if err := sandbox.Check(); err != nil {
		return Protection{Note: err.Error()}
	}
	return Protection{Sandboxed: os.Getenv("AGB_SANDBOX_GATES") != "0"}
}
