package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// In its own namespace a command sees every file system read-only, which also
// stops chmod and the like. What it may write is mounted on top of that. All
// mounts are made first and attached last, since one may cover another's source.

// A mountTable holds mounts that are not attached yet, by where they belong.
// Of two for one place, the later counts.
type mountTable struct {
	mounts map[string]int
	err    error
}

func (t *mountTable) add(at string, makeMount func() (int, error)) {
	mount, err := makeMount()
	if err == nil {
		t.mounts[at] = mount
	} else if !errors.Is(err, fs.ErrNotExist) { // other programs' files come and go
		t.err = errors.Join(t.err, fmt.Errorf("mounting %s: %w", at, err))
	}
}

func (t *mountTable) bind(source, at string, readOnly bool) {
	t.add(at, func() (int, error) { return copyOf(source, readOnly) })
}

func (t *mountTable) cover(path string) { t.add(path, func() (int, error) { return blank(path) }) }

func (r *rules) mount() error {
	if err := detachMounts(); err != nil {
		return err
	}
	table := r.mountTable()
	if table.err != nil {
		return table.err
	}
	readOnly := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
	if err := unix.MountSetattr(unix.AT_FDCWD, "/", unix.AT_RECURSIVE, &readOnly); err != nil {
		return os.NewSyscallError("mount_setattr", err)
	}
	// A client's own sandbox writes there to set up its namespaces.
	_ = unix.MountSetattr(unix.AT_FDCWD, "/proc", 0, &unix.MountAttr{Attr_clr: unix.MOUNT_ATTR_RDONLY})
	for _, at := range slices.Sorted(maps.Keys(table.mounts)) { // a folder before what it holds
		err := unix.MoveMount(table.mounts[at], "", unix.AT_FDCWD, at, unix.MOVE_MOUNT_F_EMPTY_PATH)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("mounting %s: %w", at, err)
		}
	}
	return nil
}

func (r *rules) mountTable() *mountTable {
	t := &mountTable{mounts: map[string]int{}}
	for _, path := range slices.Concat(r.Shared, r.aboveProtected()) {
		t.bind(path, path, false)
	}
	for _, path := range r.Protected {
		t.bind(path, path, true)
	}
	for _, path := range r.outsideSockets() {
		if r.Reach != Everything { // Only the newest Landlock closes them by itself.
			t.cover(path)
		} else if r.isBehindHomeOverlay(path) { // No connection passes through an overlay.
			t.bind(path, path, true)
		}
	}
	for _, path := range r.Hidden {
		t.cover(path)
	}
	for i, path := range r.Redacted {
		t.bind(r.redactedCopy(i), path, true)
	}
	maps.DeleteFunc(t.mounts, func(at string, _ int) bool { return liesIn(at, r.SeenAt) })
	for _, path := range r.Own {
		t.bind(path, path, false)
	}
	t.bind(r.Worktree, r.SeenAt, false)
	for _, l := range r.Layers {
		t.lend(l)
	}
	return t
}

// aboveProtected lists the writable folders that hold something protected. As
// mounts they cannot be renamed, which would move it away.
func (r *rules) aboveProtected() []string {
	var folders []string
	for _, path := range r.Protected {
		for dir := filepath.Dir(path); dir != "/" && liesIn(dir, r.Shared...); dir = filepath.Dir(dir) {
			if !liesIn(dir, r.Protected...) && !slices.Contains(folders, dir) {
				folders = append(folders, dir)
			}
		}
	}
	return folders
}

func (r *rules) isBehindHomeOverlay(path string) bool {
	return slices.ContainsFunc(r.Layers, func(l layer) bool { return l.IsHome && liesIn(path, l.At) })
}

// outsideSockets lists the Unix sockets of other programs.
func (r *rules) outsideSockets() []string {
	table, _ := os.ReadFile(fmt.Sprintf("/proc/%d/net/unix", os.Getppid()))
	paths := []string{"/var/run/docker.sock"} // in a container, it is the host's and not in the table
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(line, " /"); ok {
			paths = append(paths, "/"+strings.TrimSuffix(path, "\n"))
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(resolve(slices.Compact(paths)...), func(path string) bool {
		info, err := os.Stat(path)
		return err != nil || info.Mode().Type() != fs.ModeSocket || liesIn(path, r.Own...)
	})
}

// detachMounts keeps our mounts and the system's from showing up in each other's namespace.
func detachMounts() error {
	return os.NewSyscallError("mount", unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""))
}

// copyOf returns a mount of what is at path.
func copyOf(path string, readOnly bool) (int, error) {
	mount, err := unix.OpenTree(unix.AT_FDCWD, path, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC|unix.AT_RECURSIVE)
	if err == nil && readOnly {
		attributes := unix.MountAttr{Attr_set: unix.MOUNT_ATTR_RDONLY}
		err = unix.MountSetattr(mount, "", unix.AT_EMPTY_PATH|unix.AT_RECURSIVE, &attributes)
	}
	return mount, err
}

// blank returns an empty folder or file to cover path with.
func blank(path string) (int, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return newMount("tmpfs", unix.MOUNT_ATTR_RDONLY)
	}
	return copyOf(os.DevNull, true)
}

// newMount takes options that are each a name, or name=value.
func newMount(kind string, attributes int, options ...string) (int, error) {
	config, err := unix.Fsopen(kind, unix.FSOPEN_CLOEXEC)
	if err != nil {
		return 0, err
	}
	defer unix.Close(config)
	for _, option := range options {
		if name, value, ok := strings.Cut(option, "="); ok {
			err = errors.Join(err, unix.FsconfigSetString(config, name, value))
		} else {
			err = errors.Join(err, unix.FsconfigSetFlag(config, name))
		}
	}
	if err := errors.Join(err, unix.FsconfigCreate(config)); err != nil {
		return 0, err
	}
	return unix.Fsmount(config, unix.FSMOUNT_CLOEXEC, attributes)
}
