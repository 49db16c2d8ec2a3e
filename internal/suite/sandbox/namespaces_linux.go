package sandbox

import (
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// inNamespaces prepares to run this program in new namespaces, as the same
// user, with the rights that it takes to furnish them.
func inNamespaces(reach Reach, args ...string) *exec.Cmd {
	cmd := exec.Command(self, args...)
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: identities("uid_map", os.Getuid()),
		GidMappings: identities("gid_map", os.Getgid()),
		AmbientCaps: []uintptr{
			unix.CAP_SYS_ADMIN, unix.CAP_NET_ADMIN, unix.CAP_DAC_OVERRIDE, unix.CAP_FOWNER, unix.CAP_CHOWN, unix.CAP_MKNOD,
		},
	}
	if groups, _ := os.ReadFile("/proc/self/setgroups"); os.Getuid() == 0 {
		cmd.SysProcAttr.GidMappingsEnableSetgroups = strings.HasPrefix(string(groups), "allow")
	}
	if reach == Loopback {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWNET
	}
	return cmd
}

// identities maps ids to themselves: a user's own, and for root all that there
// are, since root may work in a checkout that another user owns.
func identities(file string, own int) []syscall.SysProcIDMap {
	if os.Getuid() != 0 {
		return []syscall.SysProcIDMap{{ContainerID: own, HostID: own, Size: 1}}
	}
	var ranges []syscall.SysProcIDMap
	table, _ := os.ReadFile("/proc/self/" + file) // without it there are no namespaces either
	for line := range strings.Lines(string(table)) {
		var first, outside, size int64
		if _, err := fmt.Sscan(line, &first, &outside, &size); err == nil {
			id := int(first)
			ranges = append(ranges, syscall.SysProcIDMap{ContainerID: id, HostID: id, Size: int(min(size, math.MaxInt32))})
		}
	}
	return ranges
}

// The exit codes of tryMounts. They are not ones that a failing program would give.
const (
	exitNamespaces = 70
	exitLayers     = 71
)

func probe(dir string) Offer {
	cmd := inNamespaces(Loopback, probeArg, dir)
	_ = cmd.Run() // the exit code tells
	exit := cmd.ProcessState.ExitCode()
	return Offer{Confines: true, Namespaces: exit == exitNamespaces || exit == exitLayers, Layers: exit == exitLayers}
}

// tryMounts is needed because some systems give out namespaces, but no rights in them.
func tryMounts(dir string) int {
	if _, err := copyOf(dir, true); errors.Join(err, detachMounts(), raiseLoopback()) != nil {
		return 1
	}
	folder := func(name string) string {
		_ = os.Mkdir(filepath.Join(dir, name), 0o700) // the mount fails without it
		return filepath.Join(dir, name)
	}
	l := layer{Lower: []string{folder("lower")}, Upper: folder("upper"), Work: folder("work")}
	if _, err := l.overlay(); err != nil {
		return exitNamespaces
	}
	return exitLayers
}

// furnishNamespaces leaves the process in the worktree, with the mounts doing
// the work of the rules on what is protected and hidden.
func (r *rules) furnishNamespaces() error {
	if r.Reach == Loopback {
		if err := raiseLoopback(); err != nil {
			return fmt.Errorf("starting the loopback: %w", err)
		}
	}
	if err := r.mount(); err != nil {
		return err
	}
	r.Protected, r.Hidden = nil, nil
	r.Own = append(r.Own, r.SeenAt)
	for _, l := range r.Layers {
		r.Own = append(r.Own, l.At)
	}
	return errors.Join(os.Chdir(r.SeenAt), os.Setenv("PWD", r.SeenAt))
}

func raiseLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}

// dropRights gives up for good the rights to undo the mounts and to read other
// processes. Root keeps those that it needs to work on any user's files.
func dropRights() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	var kept uint32
	if os.Getuid() == 0 {
		kept = 1<<unix.CAP_CHOWN | 1<<unix.CAP_DAC_OVERRIDE | 1<<unix.CAP_FOWNER | 1<<unix.CAP_FSETID | 1<<unix.CAP_KILL |
			1<<unix.CAP_SETGID | 1<<unix.CAP_SETUID | 1<<unix.CAP_SETFCAP | 1<<unix.CAP_NET_BIND_SERVICE
	}
	kept &= sets[0].Permitted
	sets = [2]unix.CapUserData{{Effective: kept, Permitted: kept}}
	return errors.Join(unix.Capset(&header, &sets[0]), unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0))
}
