package sandbox

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// Landlock cannot open a folder and close part of it. So where something
// protected lies in a temporary folder, it is mounted read-only in a namespace
// of the command's own. Without namespaces it is still protected, but then
// nothing new can be made beside it; see around. A redacted file is replaced
// in that namespace too.

// exitThroughNamespace runs this program with args in new namespaces, as the
// same user, and exits as it does. It returns only if that is not allowed.
func exitThroughNamespace(args []string) {
	cmd := exec.Command(self, args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_ADMIN},
	}
	_ = cmd.Run() // ProcessState tells whether it started, and how it ended
	if cmd.ProcessState != nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
}

// mount protects by mounts what lies in a shared folder, and takes it off the
// rules. It then gives up the right to undo that.
func (r *rules) mount() error {
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	// Some systems give out namespaces, but no mounts in them.
	if unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") == nil {
		isRedacted := func(path string) bool { return slices.Contains(r.redacted, path) }
		r.protected, r.hidden = slices.DeleteFunc(r.protected, isRedacted), slices.DeleteFunc(r.hidden, isRedacted)
		for i, path := range r.redacted {
			err = errors.Join(err, os.NewSyscallError("mount "+path, bind(r.redactedCopy(i), path, readOnly)))
		}
		holes := enclosed(r.protected, r.shared)
		// In this order a folder comes before what it holds.
		for _, path := range slices.Sorted(slices.Values(enclosed(slices.Concat(holes, r.own, r.shared), holes))) {
			err = errors.Join(err, os.NewSyscallError("mount "+path, r.mountOne(path)))
		}
		isMounted := func(path string) bool { return slices.Contains(holes, path) && !slices.Contains(r.shared, path) }
		r.protected, r.hidden = slices.DeleteFunc(r.protected, isMounted), slices.DeleteFunc(r.hidden, isMounted)
	}
	var none [2]unix.CapUserData
	return errors.Join(err, os.Chdir(dir),
		unix.Capset(&unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}, &none[0]))
}

func (r *rules) mountOne(path string) error {
	switch {
	case !slices.Contains(r.protected, path):
		return bind(path, path, unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	case !slices.Contains(r.hidden, path):
		return bind(path, path, readOnly)
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return unix.Mount("none", path, "tmpfs", unix.MS_RDONLY, "")
	}
	return bind(os.DevNull, path, readOnly)
}

var readOnly = unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}

func bind(source, path string, attributes unix.MountAttr) error {
	if err := unix.Mount(source, path, "", unix.MS_BIND|unix.MS_REC, ""); err != nil {
		return err
	}
	return unix.MountSetattr(unix.AT_FDCWD, path, 0, &attributes)
}
