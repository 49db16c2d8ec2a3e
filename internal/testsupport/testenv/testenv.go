// Package testenv gives tests the real binaries, an environment of their own
// and scratch repositories.
package testenv

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/lockedfile"
)

// Root returns the module's root folder.
var Root = sync.OnceValue(func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
	}
	panic("testenv: not inside the module")
})

// These are read before any test has changed the environment.
var (
	startEnv      = os.Environ()
	goProgram, _  = exec.LookPath("go")
	gitProgram, _ = exec.LookPath("git")

	// coverDir is where the binaries write their coverage, if it is measured. See .ci/cover.
	coverDir = os.Getenv("GATEHOUSE_COVER")
)

// Build compiles the four binaries as they are released and returns their folder.
// The folder is kept between runs, so that the go command relinks only on change.
var Build = sync.OnceValues(func() (string, error) {
	dir := filepath.Join(Root(), ".cache", "bin")
	args := []string{"build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w"}
	if coverDir != "" {
		dir += "-cover"
		args = append(args, "-cover", "-coverpkg=./...")
	}
	cmd := exec.Command(goProgram, append(args, "-o", dir+string(filepath.Separator), "./cmd/...")...)
	cmd.Dir, cmd.Env = Root(), slices.Concat(startEnv, []string{"CGO_ENABLED=0"})
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return "", err
	}
	unlock, err := lockedfile.MutexAt(dir + ".lock").Lock() // Packages are tested in parallel.
	if err != nil {
		return "", err
	}
	defer unlock()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("go build: %w\n%s", err, out)
	}
	return dir, dependOnSources()
})

// dependOnSources looks at every source folder, which tells the test cache that
// a result depends on them.
func dependOnSources() error {
	return filepath.WalkDir(Root(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != Root() && (entry.Name()[0] == '.' || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
}

// Binaries returns the folder that holds the four binaries.
func Binaries(t testing.TB) string {
	t.Helper()
	dir, err := Build()
	if err != nil {
		t.Fatal(err)
	}
	return dir
}

// Env returns a whole environment for a child. Its PATH has bin, the git that
// the tests were started with, and the system's own programs, less any agent client.
func Env(home, bin string) []string {
	path := append([]string{bin}, systemPath()...)
	env := []string{
		"HOME=" + home, "USERPROFILE=" + home, "LANG=C.UTF-8", "TZ=UTC",
		"PATH=" + strings.Join(path, string(filepath.ListSeparator)),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
		"GIT_AUTHOR_NAME=dev", "GIT_AUTHOR_EMAIL=dev@example.com",
		"GIT_COMMITTER_NAME=dev", "GIT_COMMITTER_EMAIL=dev@example.com",
	}
	if coverDir != "" {
		env = append(env, "GOCOVERDIR="+coverDir)
	}
	return env
}

// Isolate gives the test process itself the environment of Env, for tests that
// call packages which run git. Such a test cannot be parallel.
func Isolate(t testing.TB) {
	t.Helper()
	env := Env(t.TempDir(), t.TempDir())
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); name != "" && name != "TMPDIR" && name != "SYSTEMROOT" {
			t.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		t.Setenv(name, value)
	}
}

// A Repo is a scratch repository, and the environment of what runs in it.
type Repo struct {
	t    testing.TB
	Dir  string
	Home string
	Env  []string
}

// NewRepo returns an empty repository on branch main, with the binaries on its PATH.
func NewRepo(t testing.TB) *Repo {
	t.Helper()
	r := newFolders(t)
	r.Sh("git init -q -b main")
	return r
}

// Copy returns a copy of the repository and of the folders beside it, such as its
// home and a remote at ../origin.git. That is quicker than setting them up again.
func (r *Repo) Copy(t testing.TB) *Repo {
	t.Helper()
	copied := newFolders(t)
	cp := exec.Command("cp", "-Rp", filepath.Dir(r.Dir)+"/.", filepath.Dir(copied.Dir))
	if out, err := cp.CombinedOutput(); err != nil {
		t.Fatalf("cp: %v: %s", err, out)
	}
	return copied
}

func newFolders(t testing.TB) *Repo {
	t.Helper()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{t: t, Dir: filepath.Join(base, "repo"), Home: filepath.Join(base, "home")}
	r.Env = Env(r.Home, Binaries(t))
	for _, dir := range []string{r.Dir, r.Home} {
		if err := os.Mkdir(dir, 0o777); err != nil {
			t.Fatal(err)
		}
	}
	return r
}

// Write creates a file and its folder.
func (r *Repo) Write(rel, content string) {
	r.t.Helper()
	path := filepath.Join(r.Dir, rel)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		r.t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		r.t.Fatal(err)
	}
}

// Read returns a file's content.
func (r *Repo) Read(rel string) string {
	r.t.Helper()
	data, err := os.ReadFile(filepath.Join(r.Dir, rel))
	if err != nil {
		r.t.Fatal(err)
	}
	return string(data)
}

// A Result is how a script ended.
type Result struct {
	Exit           int
	Stdout, Stderr string
}

// Run runs a shell script in the repository with stdin as its input.
func (r *Repo) Run(script, stdin string) Result {
	r.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := exec.Command("sh", "-c", script)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		r.t.Fatal(err)
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Sh runs a shell script that must succeed, and returns its trimmed output.
func (r *Repo) Sh(script string) string {
	r.t.Helper()
	result := r.Run("set -e\n"+script, "")
	if result.Exit != 0 {
		r.t.Fatalf("%s\nexit %d: %s%s", script, result.Exit, result.Stdout, result.Stderr)
	}
	return strings.TrimSpace(result.Stdout)
}
