package watch_test

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"unsafe"

	"golang.org/x/sys/unix"
)

// killAtStep runs a program, and kills it just before its nth change to the disk, counting from 1.
// It reports false if the program ended first. The programs that it starts are not traced.
func killAtStep(t *testing.T, cmd *exec.Cmd, n int) (killed bool) {
	runtime.LockOSThread() // Only the thread that started the program may trace it.
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true, Setpgid: true}
	if err := cmd.Start(); err != nil {
		t.Skipf("programs cannot be traced here: %v", err)
	}
	defer func() { _ = cmd.Process.Release() }()
	pid := cmd.Process.Pid
	for {
		var status unix.WaitStatus
		thread, err := unix.Wait4(-pid, &status, unix.WALL, nil)
		signal := 0
		switch {
		case err == unix.EINTR:
			continue
		case err != nil:
			t.Fatal(err)
		case !status.Stopped() && thread == pid:
			return killed
		case !status.Stopped():
			continue
		case status.StopSignal() == unix.SIGTRAP|0x80:
			if changesDisk(thread) {
				if n--; n == 0 {
					killed = unix.Kill(pid, unix.SIGKILL) == nil
				}
			}
		case status.StopSignal() == unix.SIGTRAP:
			_ = unix.PtraceSetOptions(thread, unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_EXITKILL)
		case status.StopSignal() != unix.SIGSTOP: // Each new thread starts with that one.
			signal = int(status.StopSignal())
		}
		_ = unix.PtraceSyscall(thread, signal) // The thread may be gone.
	}
}

// changesDisk reports whether a stopped thread is entering a system call that changes a file.
func changesDisk(thread int) bool {
	var call struct { // struct ptrace_syscall_info
		op     uint8
		_      [23]byte
		number uint64
		args   [6]uint64
	}
	_, _, errno := unix.Syscall6(unix.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread),
		unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if errno != 0 || call.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false
	}
	switch call.number {
	case unix.SYS_OPENAT:
		return call.args[2]&(unix.O_CREAT|unix.O_TRUNC) != 0
	case unix.SYS_WRITE, unix.SYS_PWRITE64:
		file, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.args[0]))
		return strings.HasPrefix(file, "/") && file != os.DevNull
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_LINKAT, unix.SYS_UNLINKAT, unix.SYS_MKDIRAT,
		unix.SYS_SYMLINKAT, unix.SYS_FCHMODAT, unix.SYS_FTRUNCATE:
		return true
	}
	return false
}
