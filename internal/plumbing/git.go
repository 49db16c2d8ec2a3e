// Package plumbing runs the low-level git commands of a run. They start none of
// the user's commit hooks, outlive a Ctrl-C, and sync what they write.
package plumbing

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Git runs commands in one folder. Its With methods return changed copies.
type Git struct {
	Dir string

	env, config []string
	foreground  bool
}

// With adds NAME=value variables.
func (g Git) With(env ...string) Git {
	g.env = slices.Concat(g.env, env)
	return g
}

// WithIndex uses another index file.
func (g Git) WithIndex(file string) Git { return g.With("GIT_INDEX_FILE=" + file) }

// WithConfig adds name=value settings.
func (g Git) WithConfig(settings ...string) Git {
	g.config = slices.Concat(g.config, settings)
	return g
}

// InForeground lets commands use the terminal, as a signing program may need to.
func (g Git) InForeground() Git {
	g.foreground = true
	return g
}

// Run returns what a command printed, without the final newline.
func (g Git) Run(args ...string) (string, error) { return g.Feed("", args...) }

// List returns the fields that a command with -z printed.
func (g Git) List(args ...string) ([]string, error) {
	out, err := g.Run(args...)
	return git.SplitZ(out), err
}

// Feed is Run with text on standard input.
func (g Git) Feed(input string, args ...string) (string, error) {
	cmd := (&git.Repo{Root: g.Dir}).Command(args...)
	cmd.Env = slices.Concat(cmd.Env, g.env, g.configEnv())
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	if !g.foreground {
		cmd.SysProcAttr = ownProcessGroup()
	}
	out, err := git.Run(cmd)
	return strings.TrimSuffix(string(out), "\n"), err
}

// configEnv passes the settings after any that the environment has already.
func (g Git) configEnv() []string {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	// A file monitor would leave a daemon behind for each worktree.
	for _, setting := range append([]string{"core.fsmonitor=false", "core.fsync=objects,reference"}, g.config...) {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}

// CopyIndex copies an index file with its time, by which git tells the entries
// that it must check again. A missing index is an empty one.
func CopyIndex(from, to string) error {
	info, err := os.Stat(from)
	if errors.Is(err, fs.ErrNotExist) {
		return os.RemoveAll(to)
	}
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, data, info.Mode()); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
