package git

import (
	"encoding/binary"
	"strings"

	"golang.org/x/sys/unix"
)

// commandLine returns a process's arguments and its parent, or zero values.
func commandLine(pid int) (args []string, parent int) {
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", pid); err == nil {
		parent = int(info.Eproc.Ppid)
	}
	// The count of arguments, the program's path, padding, the arguments, the environment.
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		return nil, parent
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	args = SplitZ(strings.TrimLeft(rest, "\x00"))
	return args[:min(len(args), int(binary.NativeEndian.Uint32(raw)))], parent
}
