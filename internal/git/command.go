package git

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// repositoryVariables point git at one repository, as `git rev-parse
// --local-env-vars` lists them, less those that only carry configuration.
var repositoryVariables = []string{
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
	"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE",
}

// CleanEnv returns env without the variables that point git at one repository.
func CleanEnv(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(repositoryVariables, name)
	})
}

// Command prepares git to run at the worktree's root. It sees true history
// rather than replacement objects, and takes no lock that it can do without.
func (r *Repo) Command(args ...string) *exec.Cmd {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = r.Root, os.Environ()
	if !r.inHook {
		cmd.Env = CleanEnv(cmd.Env)
	}
	if r.withoutGit { // Git must not find a repository further up.
		cmd.Env = append(cmd.Env, "GIT_DIR="+r.GitDir)
	}
	cmd.Env = append(cmd.Env, "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1")
	return cmd
}

// Output runs git and returns what it printed, without the final newline.
func (r *Repo) Output(args ...string) (string, error) { return r.Feed("", args...) }

// Feed is Output with text on git's standard input.
func (r *Repo) Feed(input string, args ...string) (string, error) {
	return feed(r.Command(args...), input)
}

func feed(cmd *exec.Cmd, input string) (string, error) {
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	out, err := Run(cmd)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Run runs a prepared command. Its error quotes what git said.
func Run(cmd *exec.Cmd) ([]byte, error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return out, fmt.Errorf("%.120s: %w: %s", strings.Join(cmd.Args, " "), err, bytes.TrimSpace(stderr.Bytes()))
	}
	return out, nil
}

// ExitCode returns the exit code behind an error of Run, or -1.
func ExitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return -1
}

// SplitZ splits the output of a command that was given -z.
func SplitZ(out string) []string {
	if out == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
}
