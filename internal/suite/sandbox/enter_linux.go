package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// Namespaces and Landlock restrict only a new process or the caller. So this
// program is started again for each command, with one of these first arguments.
const (
	enterArg     = "__sandbox"
	namespaceArg = "__sandbox-in-namespaces"
	probeArg     = "__sandbox-probe"
)

// self is this program, even after an upgrade has replaced its file.
const self = "/proc/self/exe"

func wrap(r *rules, argv []string) ([]string, error) {
	data, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	file := filepath.Join(r.Private, "rules.json")
	return append([]string{self, enterArg, file}, argv...), os.WriteFile(file, data, 0o600)
}

// A process that Confine described becomes the confined command before main runs.
func init() {
	if len(os.Args) < 3 {
		return
	}
	switch os.Args[1] {
	case enterArg, namespaceArg:
		fmt.Fprintln(os.Stderr, "sandbox:", enter(os.Args[2], os.Args[3:]))
		syscall.Exit(1)
	case probeArg:
		syscall.Exit(tryMounts(os.Args[2]))
	}
}

func enter(file string, argv []string) error {
	var r rules
	data, err := os.ReadFile(file)
	if err := errors.Join(err, json.Unmarshal(data, &r)); err != nil {
		return err
	}
	if r.Mounts && os.Args[1] != namespaceArg {
		return exitAs(inNamespaces(r.Reach, append([]string{namespaceArg, file}, argv...)...))
	}
	if !r.hasUsualTemp() {
		if err := os.Setenv("TMPDIR", r.temp()); err != nil {
			return err
		}
	}
	if r.Mounts {
		if err := r.furnishNamespaces(); err != nil {
			return err
		}
	}
	program, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	// Landlock forbids mounts, which a client needs for a sandbox of its own.
	if !r.Agent || !r.Mounts {
		if err := r.restrict(); err != nil {
			return err
		}
	}
	if err := dropRights(); err != nil {
		return err
	}
	return syscall.Exec(program, argv, os.Environ())
}

// hasUsualTemp reports whether the command can make files in the usual temporary folder.
func (r *rules) hasUsualTemp() bool {
	temp := resolve(os.TempDir())
	if len(temp) == 0 || liesIn(temp[0], r.SeenAt) {
		return false
	}
	return r.Mounts || !holdsAny(temp[0], r.Protected)
}

// exitAs runs a command and exits as it does. It returns only if the command cannot start.
func exitAs(cmd *exec.Cmd) error {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return err
	}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		syscall.Exit(128 + int(status.Signal()))
	}
	syscall.Exit(cmd.ProcessState.ExitCode())
	return nil
}
