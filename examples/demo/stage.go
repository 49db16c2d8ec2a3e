package main

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

const exitRefused = 2

// A stage is the scratch repository. After the first error, its steps do nothing.
type stage struct {
	out        io.Writer
	home, repo string
	env        []string
	programs   map[string]string // the paths of those that may not be on our own PATH
	session    string
	calls      int // the tool calls that the session has made
	edits      int
	err        error
}

func newStage(dir string, out io.Writer) (*stage, error) {
	bin, err := testenv.Build()
	if err != nil {
		return nil, err
	}
	places, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	if err != nil {
		return nil, err
	}
	goRoot, goCache, _ := strings.Cut(strings.TrimSpace(string(places)), "\n")
	goBin := filepath.Join(goRoot, "bin")
	s := &stage{
		out: out, home: filepath.Join(dir, "home"), repo: filepath.Join(dir, "login"), session: "first",
		programs: map[string]string{
			"agb":      filepath.Join(bin, "agb"),
			"agb-hook": filepath.Join(bin, "agb-hook"),
			"go":       filepath.Join(goBin, "go"),
		},
	}
	// Your build cache is shared, so that Go's library is not compiled again.
	s.env = append(testenv.Env(s.home, bin+string(filepath.ListSeparator)+goBin), "GOCACHE="+goCache, "CGO_ENABLED=0")
	if err := os.Mkdir(s.home, 0o777); err != nil {
		return nil, err
	}
	s.err = os.CopyFS(s.repo, os.DirFS(filepath.Join(testenv.Root(), "examples", "demo", "testdata", "login")))
	s.write("go.mod", "module login\n\ngo 1.21\n")
	s.run("", 0, "git", "init", "-q", "-b", "main")
	s.commit("Add a failing test")
	return s, s.err
}

func (s *stage) say(text string) {
	if s.err == nil {
		fmt.Fprintf(s.out, "\n%s\n", text)
	}
}

func (s *stage) quote(text string) {
	for line := range strings.Lines(text) {
		fmt.Fprintln(s.out, strings.TrimRight("    "+line, " \n"))
	}
}

// show runs a command, and prints it with its output.
func (s *stage) show(exit int, program string, args ...string) {
	line := "  $ " + program
	for _, arg := range args {
		line += " " + cli.ShellQuote(arg)
	}
	s.say(line)
	s.quote(s.run("", exit, program, args...))
}

func (s *stage) commit(message string) {
	s.run("", 0, "git", "add", ".")
	s.run("", 0, "git", "commit", "-q", "-m", message)
}

// write puts text in a file of the repository.
func (s *stage) write(file, text string) {
	if s.err == nil {
		s.err = os.WriteFile(filepath.Join(s.repo, file), []byte(text), 0o666)
	}
}

// run returns what a program prints, and requires its exit code.
func (s *stage) run(stdin string, exit int, program string, args ...string) string {
	if s.err != nil {
		return ""
	}
	if path, ok := s.programs[program]; ok {
		program = path
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.repo, s.env, strings.NewReader(stdin)
	output, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		s.err = err
	} else if code := cmd.ProcessState.ExitCode(); code != exit {
		s.err = fmt.Errorf("%s %s: exit %d, want %d\n%s", filepath.Base(program), args[0], code, exit, output)
		return ""
	}
	return string(output)
}
