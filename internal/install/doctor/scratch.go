package doctor

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/ticket"
)

// frozenFile is the one rail of a scratch repository. A refusal that names it
// came from the guard, and not from a hook that merely failed.
const frozenFile = "frozen-by-doctor.txt"

// A scratch is a throw-away guarded repository for hooks to judge.
type scratch struct {
	ctx context.Context
	dir string
	env []string
}

// inScratch runs a probe in a new scratch repository, and removes it.
func inScratch(ctx context.Context, probe func(*scratch) error) error {
	dir, err := os.MkdirTemp("", "agb-doctor-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	s := &scratch{ctx: ctx, dir: dir}
	s.env = slices.DeleteFunc(git.CleanEnv(os.Environ()), func(variable string) bool {
		return strings.HasPrefix(variable, "ADLC_") || strings.HasPrefix(variable, "AGB_")
	})
	s.env = append(s.env, "PWD="+dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	err = errors.Join(
		s.write(ticket.SingleFile, `{"tickets": [{"id": "probe", "title": "probe", "rails": ["`+frozenFile+`"]}]}`),
		s.write(frozenFile, "frozen\n"),
		s.git("init", "--template=", "--initial-branch=main"), s.git("add", "."), s.git("commit", "-m", "freeze"),
		s.git("checkout", "-b", "work"))
	if err != nil {
		return err
	}
	return probe(s)
}

func (s *scratch) write(rel, text string) error {
	path := filepath.Join(s.dir, rel)
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(text), 0o666))
}

func (s *scratch) git(args ...string) error {
	command := append([]string{"git", "-c", "user.name=agb", "-c", "user.email=agb@example.com"}, args...)
	result, err := s.run("", command...)
	if err == nil && result.ExitCode != 0 {
		err = errors.New("git " + args[0] + " in a scratch repository: " + said(result))
	}
	return err
}

func (s *scratch) run(stdin string, args ...string) (proc.Result, error) {
	return proc.Run(s.ctx, proc.Cmd{Args: args, Dir: s.dir, Env: s.env, Stdin: stdin, Timeout: time.Minute})
}

// said returns the first line that a program printed.
func said(result proc.Result) string {
	line, _, _ := strings.Cut(strings.TrimSpace(result.Stderr+result.Stdout), "\n")
	if line == "" {
		return "it printed nothing"
	}
	return line
}

// content returns a file's bytes. One that cannot be read holds no hook.
func content(path string) []byte {
	data, _ := textfile.ReadBytes(path)
	return data
}
