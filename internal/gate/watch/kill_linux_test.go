package watch_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A writer is a program that changes the state, with what leads up to it and what must hold once it is killed.
type writer struct {
	name          string
	event         string // for the hook, or else
	command       string
	before, after func(scene)
}

func tampered(s scene) {
	s.expect("Pre", "")
	s.Sh(tamper)
}

func held(s scene) {
	tampered(s)
	s.expect("Post", "tests/a changed")
}

func stillHeld(s scene) {
	s.expect("write", "tests/a changed")
	s.expectRestore()
}

func writers() []writer {
	return []writer{
		{name: "snapshot and copies", event: "Pre", before: func(scene) {}, after: func(s scene) {
			held(s)
			stillHeld(s)
		}},
		{name: "hold", event: "Post", before: tampered, after: stillHeld},
		{name: "hold, finished by restore", event: "Post", before: tampered, after: func(s scene) {
			if s.Sh("ls .git/gatehouse/calls/*/ | grep -c begun || :") == "0" { // Otherwise the hook had not started.
				s.expectRestore()
			}
		}},
		{name: "hold by the next event", event: "write", before: tampered, after: stillHeld},
		{
			name: "release of part of a hold", event: "write", after: stillHeld,
			before: func(s scene) { held(s); s.Sh("git checkout -q tests/c") },
		},
		{name: "restore", command: "agb restore", before: held, after: func(s scene) {
			if s.files() != personsFiles {
				s.expect("write", "stay changed")
			}
			s.expectRestore()
		}},
		{name: "approve", command: "agb approve --reason right tests/a", before: held, after: func(s scene) {
			s.expect("write", "tests/b deleted")
			s.Sh("agb approve --reason right tests/a; agb ledger verify; agb restore")
			if got, want := s.files(), strings.Replace(personsFiles, "edited", "agents-a", 1); got != want {
				s.t.Fatalf("after approving one file and restoring the rest:\n%s", got)
			}
			s.expect("write", "")
		}},
	}
}

func TestKillingAWriterAtAnyStepLosesNothingAndLetsNothingThrough(t *testing.T) {
	t.Parallel()
	template := newScene(t)
	for _, w := range writers() {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			steps := 0
			for killed := true; killed; steps++ {
				s := template.copy(t)
				w.before(s)
				killed = killAtStep(t, w.prepare(s), steps+1)
				t.Logf("step %d", steps+1)
				w.after(s)
			}
			if steps < 5 {
				t.Errorf("only %d steps were seen", steps)
			}
		})
	}
}

func (w writer) prepare(s scene) *exec.Cmd {
	args := strings.Fields(w.command)
	if w.event != "" {
		args = []string{"agb-hook", "claude"}
	}
	s.Write("../payload", s.payload(w.event))
	payload, err := os.Open(filepath.Join(s.Dir, "../payload"))
	if err != nil {
		s.t.Fatal(err)
	}
	s.t.Cleanup(func() { _ = payload.Close() })
	cmd := exec.Command(filepath.Join(testenv.Binaries(s.t), args[0]), args[1:]...)
	cmd.Dir, cmd.Env, cmd.Stdin = s.Dir, s.Env, payload
	return cmd
}
