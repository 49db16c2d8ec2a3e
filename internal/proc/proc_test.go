//go:build linux || darwin

package proc

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestResult(t *testing.T) {
	var log strings.Builder
	got, err := Run(t.Context(), Cmd{Args: Shell(`cat; printf "$X" >&2; exit 3`), Stdin: "in", Env: append(Environ(), "X=err"), Log: &log})
	if want := (Result{Stdout: "in", Stderr: "err", ExitCode: 3}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
	if log.Len() != len("inerr") {
		t.Errorf("log is %q", log.String())
	}
	if got, _ := Run(t.Context(), Cmd{Args: Shell("kill -9 $$")}); got.ExitCode != 137 {
		t.Errorf("a killed child gave %+v", got)
	}
	if _, err := Run(t.Context(), Cmd{Args: []string{"no-such-program"}}); !errors.Is(err, exec.ErrNotFound) {
		t.Errorf("a missing program gave %v", err)
	}
}

func TestUnreadInputAndEndlessOutput(t *testing.T) {
	got, err := Run(t.Context(), Cmd{Args: Shell("head -c 40000000 /dev/zero; printf end"), Stdin: strings.Repeat("x", 1<<20)})
	if err != nil || got.ExitCode != 0 || len(got.Stdout) != keptBytes || !strings.HasSuffix(got.Stdout, "end") {
		t.Errorf("kept %d bytes, exit %d, %v", len(got.Stdout), got.ExitCode, err)
	}
}

func TestEnvironDropsKeysAndOverrides(t *testing.T) {
	for _, name := range []string{"ADLC_MANIFEST_KEY", "ADLC_RAILS_BYPASS", "ADLC_BUILD_GATE_BYPASS", "GIT_DIR", "GIT_INDEX_FILE"} {
		t.Setenv(name, "leaked")
	}
	t.Setenv("OTHER", "kept")
	got, _ := Run(t.Context(), Cmd{Args: []string{"env"}})
	if strings.Contains(got.Stdout, "=leaked") || !strings.Contains(got.Stdout, "OTHER=kept") {
		t.Error("the child's environment is wrong")
	}
}

func TestTimeout(t *testing.T) {
	if _, err := Run(t.Context(), Cmd{Args: Shell("sleep 60"), Timeout: 50 * time.Millisecond}); !errors.Is(err, ErrTimeout) {
		t.Errorf("got %v", err)
	}
}

// stubborn starts a grandchild that holds our pipes, ignores SIGTERM and, on
// Linux, leaves the session. It writes the grandchild's id to the file pid.
const stubborn = `$(command -v setsid) sh -c 'trap "" TERM; echo $$ >pid.new; mv pid.new pid; exec sleep 60' &
until [ -f pid ]; do sleep 0.01; done; `

func TestTreeEnds(t *testing.T) {
	t.Run("when the child exits", func(t *testing.T) {
		t.Parallel()
		dir := t.TempDir()
		if got, err := Run(t.Context(), Cmd{Args: Shell(stubborn + "echo ok"), Dir: dir}); err != nil || got.Stdout != "ok\n" {
			t.Errorf("got %+v, %v", got, err)
		}
		awaitDeath(t, awaitPID(t, dir))
	})
	t.Run("on cancellation", func(t *testing.T) {
		t.Parallel()
		dir, done := t.TempDir(), make(chan error)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			_, err := Run(ctx, Cmd{Args: Shell(stubborn + "sleep 60"), Dir: dir})
			done <- err
		}()
		pid := awaitPID(t, dir)
		cancel()
		if err := <-done; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		awaitDeath(t, pid)
	})
	t.Run("when we are killed", func(t *testing.T) {
		if dir := os.Getenv("VICTIM_DIR"); dir != "" {
			_, _ = Run(t.Context(), Cmd{Args: Shell(stubborn + "sleep 60"), Dir: dir})
			return
		}
		t.Parallel()
		dir := t.TempDir()
		victim := exec.Command(os.Args[0], "-test.run=TestTreeEnds/killed")
		victim.Env = append(os.Environ(), "VICTIM_DIR="+dir)
		if err := victim.Start(); err != nil {
			t.Fatal(err)
		}
		pid := awaitPID(t, dir)
		_ = victim.Process.Kill()
		_ = victim.Wait()
		awaitDeath(t, pid)
	})
}

func awaitPID(t *testing.T, dir string) (pid int) {
	await(t, "the grandchild did not start", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, "pid"))
		pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
		return pid > 0
	})
	return pid
}

func awaitDeath(t *testing.T, pid int) {
	await(t, "the grandchild lives on", func() bool { return syscall.Kill(pid, 0) != nil })
}

func await(t *testing.T, failure string, done func() bool) {
	t.Helper()
	for start := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > 30*time.Second {
			t.Fatal(failure)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if _, err := Run(b.Context(), Cmd{Args: Shell(":")}); err != nil {
			b.Fatal(err)
		}
	}
}
