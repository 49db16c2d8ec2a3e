//go:build linux || darwin

package proc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"
)

// A child runs under a supervisor: this same program, started again under
// another name. The supervisor holds one end of a pipe, the lifeline, and ends
// the tree when the other end closes. The kernel closes it however we die.
const (
	supervisorName = "agb-supervisor"
	lifelineFD     = 3
	grace          = time.Second // between SIGTERM and SIGKILL
	poll           = 5 * time.Millisecond
)

func init() {
	if len(os.Args) > 2 && os.Args[0] == supervisorName {
		// Not os.Exit, whose hooks for coverage and race reports would write and wait.
		syscall.Exit(supervise(os.Args[1], os.Args[2:]))
	}
}

// Shell returns the arguments that run a command line through the system's shell.
func Shell(line string) []string { return []string{"/bin/sh", "-c", line} }

func runTree(cmd *exec.Cmd) error {
	self, err := executable()
	if err != nil {
		return err
	}
	theirs, ours, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirs.Close()
	defer ours.Close()
	cmd.Path, cmd.Args = self, append([]string{supervisorName, cmd.Path}, cmd.Args...)
	cmd.ExtraFiles = []*os.File{theirs}
	// Its own session keeps Ctrl-C for us, and the terminal away from the child.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = ours.Close
	return cmd.Run()
}

// supervise runs a program, ends what it leaves, and returns its exit code.
func supervise(path string, args []string) int {
	syscall.CloseOnExec(lifelineFD)
	adoptOrphans()
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	child, err := syscall.ForkExec(path, args,
		&syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: childAttributes()})
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s: %v\n", path, err)
		return 127
	}
	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1))
		stop <- syscall.SIGHUP
	}()
	exited := make(chan int, 1)
	go func() { exited <- wait(child) }()
	select {
	case code := <-exited:
		endTree(child)
		return code
	case <-stop:
		endTree(child)
		return 128 + int(syscall.SIGTERM)
	}
}

// wait reaps adopted orphans until the child itself exits.
func wait(child int) int {
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return 1
		case pid == child && status.Signaled():
			return 128 + int(status.Signal())
		case pid == child:
			return status.ExitStatus()
		}
	}
}

// endTree asks the child's process group and our descendants to end, and then kills what is left.
func endTree(group int) {
	if !anyLeft(group) {
		return
	}
	signalTree(group, syscall.SIGTERM)
	for start := time.Now(); anyLeft(group) && time.Since(start) < grace; {
		time.Sleep(poll)
	}
	// Repeat, because a process may fork meanwhile. Stop in the end, because some cannot be killed.
	for tries := 0; anyLeft(group) && tries < 100; tries++ {
		signalTree(group, syscall.SIGKILL)
		time.Sleep(poll)
	}
}

func anyLeft(group int) bool {
	for {
		pid, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
		if pid <= 0 {
			return !errors.Is(err, syscall.ECHILD) || syscall.Kill(-group, 0) == nil
		}
	}
}

func signalTree(group int, sig syscall.Signal) {
	children := childrenByParent()
	for queue := children[os.Getpid()]; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		_ = syscall.Kill(queue[0], sig)
	}
	_ = syscall.Kill(-group, sig)
}
