package git

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// A Writer runs the low-level commands that change a repository. They outlive a
// Ctrl-C and sync what they write. The With methods return changed copies.
type Writer struct {
	repo        *Repo
	env, config []string
	dir         string
	foreground  bool
}

// Writer returns a Writer that works at the worktree's root.
func (r *Repo) Writer() Writer { return Writer{repo: r} }

// With adds NAME=value variables.
func (w Writer) With(env ...string) Writer {
	w.env = slices.Concat(w.env, env)
	return w
}

// In runs commands in another folder.
func (w Writer) In(dir string) Writer {
	w.dir = dir
	return w
}

// WithIndex uses another index file.
func (w Writer) WithIndex(file string) Writer { return w.With("GIT_INDEX_FILE=" + file) }

// WithConfig adds name=value settings.
func (w Writer) WithConfig(settings ...string) Writer {
	w.config = slices.Concat(w.config, settings)
	return w
}

// InForeground lets commands use the terminal, as a signing program may need to.
func (w Writer) InForeground() Writer {
	w.foreground = true
	return w
}

// Output returns what a command printed, without the final newline.
func (w Writer) Output(args ...string) (string, error) { return w.Feed("", args...) }

// Feed is Output with text on standard input.
func (w Writer) Feed(input string, args ...string) (string, error) {
	cmd := w.repo.Command(args...)
	cmd.Dir = cmp.Or(w.dir, cmd.Dir)
	cmd.Env = slices.Concat(cmd.Env, w.env, w.configEnv())
	if !w.foreground {
		cmd.SysProcAttr = ownProcessGroup()
	}
	return feed(cmd, input)
}

// configEnv passes the settings after any that the environment has already.
func (w Writer) configEnv() []string {
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT"))
	var env []string
	// A file monitor would leave a daemon behind for each worktree.
	for _, setting := range append([]string{"core.fsmonitor=false", "core.fsync=objects,reference"}, w.config...) {
		key, value, _ := strings.Cut(setting, "=")
		env = append(env,
			fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key),
			fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value))
		count++
	}
	return append(env, fmt.Sprint("GIT_CONFIG_COUNT=", count))
}
