package gatehouse_test

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// TestScripts runs testdata/scripts/<area>/*.txtar against the real binaries.
//
// A script starts in $WORK with HOME at $WORK/.home, and finds the samples in
// $TESTDATA and the examples in $EXAMPLES. Besides testscript's own commands:
//
//	exits N PROGRAM ARGS...   run a program and require its exit code
//	expand FILE...            replace $VARIABLES in files
//	unpack ARCHIVE            lay out a project of testdata/released in $WORK
//	[git:2.45]                true if git is at least that version
func TestScripts(t *testing.T) {
	bin := testenv.Binaries(t)
	commands := map[string]func(*testscript.TestScript, bool, []string){
		"exits": exits, "expand": expand, "unpack": unpack,
	}
	areas, err := filepath.Glob("testdata/scripts/*")
	if err != nil {
		t.Fatal(err)
	}
	for _, area := range areas {
		t.Run(filepath.Base(area), func(t *testing.T) {
			t.Parallel()
			testscript.Run(t, testscript.Params{
				Dir:                 area,
				Setup:               func(env *testscript.Env) error { return setUp(env, bin) },
				Cmds:                commands,
				Condition:           condition,
				RequireExplicitExec: true,
			})
		})
	}
}

func setUp(env *testscript.Env, bin string) error {
	home := filepath.Join(env.WorkDir, ".home")
	env.Vars = append(env.Vars, testenv.Env(home, bin)...)
	env.Setenv("TESTDATA", filepath.Join(testenv.Root(), "testdata"))
	env.Setenv("EXAMPLES", filepath.Join(testenv.Root(), "examples"))
	env.Setenv("GATEHOUSE_CLIENTS", os.Getenv("GATEHOUSE_CLIENTS"))
	return os.MkdirAll(home, 0o777)
}

func exits(ts *testscript.TestScript, negated bool, args []string) {
	if negated || len(args) < 2 {
		ts.Fatalf("usage: exits N program [args...]")
	}
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

func expand(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.WriteFile(ts.MkAbs(file), []byte(os.Expand(ts.ReadFile(file), ts.Getenv)), 0o666))
	}
}

func condition(name string) (bool, error) {
	var wantMinor, major, minor int
	if _, err := fmt.Sscanf(name, "git:2.%d", &wantMinor); err != nil {
		return false, fmt.Errorf("unknown condition %q", name)
	}
	out, err := exec.Command("git", "version").Output()
	if err != nil {
		return false, err
	}
	_, err = fmt.Sscanf(strings.TrimPrefix(string(out), "git version "), "%d.%d", &major, &minor)
	return major > 2 || minor >= wantMinor, err
}
