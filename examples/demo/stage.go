package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A stage is the scratch repository. After the first error, its steps do nothing.
type stage struct {
	out             io.Writer
	bin, home, repo string
	env             []string
	calls           int // the tool calls that the session has made
	edits           int
	err             error
}

func newStage(dir string, out io.Writer) (*stage, error) {
	bin, err := testenv.Build()
	if err != nil {
		return nil, err
	}
	s := &stage{out: out, bin: bin, home: dir, repo: filepath.Join(dir, "login"), env: testenv.Env(dir, bin)}
	s.err = os.CopyFS(s.repo, os.DirFS(filepath.Join(testenv.Root(), "examples", "login")))
	s.run("", 0, "git", "init", "-q", "-b", "main")
	s.run("", 0, "git", "add", ".")
	s.run("", 0, "git", "commit", "-q", "-m", "Add a failing test")
	return s, s.err
}

func (s *stage) say(text string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n%s\n", text)
	}
}

// agb shows a person's command and its output.
func (s *stage) agb(args ...string) {
	line := "  $ agb"
	for _, arg := range args {
		line += " " + cli.ShellQuote(arg)
	}
	s.say(line)
	s.run("", 0, filepath.Join(s.bin, "agb"), args...)
}

type edit struct{ file, from, to string }

// edit asks the hook about an Edit, requires this exit code, and makes the edit if it may.
func (s *stage) edit(e edit, exit int) {
	s.say(fmt.Sprintf("  Edit %s: %s -> %s", e.file, e.from, e.to))
	s.edits++
	path, transcript := filepath.Join(s.repo, e.file), filepath.Join(s.home, "session.jsonl")
	s.write(transcript, strings.Repeat(`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read",`+
		`"input":{}}]}}`+"\n", s.calls))
	payload := fmt.Sprintf(`{"session_id":"demo","transcript_path":%s,"cwd":%s,"hook_event_name":"PreToolUse",`+
		`"tool_use_id":"edit-%d",`+
		`"tool_name":"Edit","tool_input":{"file_path":%s,"old_string":%q,"new_string":%q}}`,
		canonjson.Quote(transcript), canonjson.Quote(s.repo), s.edits, canonjson.Quote(path), e.from, e.to)
	s.run(payload, exit, filepath.Join(s.bin, "agb-hook"), "claude")
	if s.err != nil || exit == refused {
		return
	}
	fmt.Fprintln(s.out, "    Allowed: the hook says nothing.")
	var text []byte
	text, s.err = os.ReadFile(path)
	s.write(path, strings.Replace(string(text), e.from, e.to, 1))
}

func (s *stage) write(path, text string) {
	if s.err == nil {
		s.err = os.WriteFile(path, []byte(text), 0o666)
	}
}

// run shows what a program prints, and requires its exit code.
func (s *stage) run(stdin string, exit int, program string, args ...string) {
	if s.err != nil {
		return
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.repo, s.env, strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		fmt.Fprint(s.out, "    ", line)
	}
	if cmd.ProcessState == nil {
		s.err = err
	} else if code := cmd.ProcessState.ExitCode(); code != exit {
		s.err = fmt.Errorf("%s %s: exit %d, want %d", filepath.Base(program), args[0], code, exit)
	}
}
