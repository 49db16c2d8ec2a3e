package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// mostCopiedBytes limits a file that is copied because its folder takes no overlay. A larger one is read-only.
const mostCopiedBytes = 16 << 20

// lend adds the mounts of a loan. Whatever goes wrong, the real folder cannot be written.
func (t *mountTable) lend(l layer) {
	if l.ReadOnly {
		t.bind(l.Source, l.At, true)
		return
	}
	if !l.IsHome && holdsMounts(l.Source) {
		t.lendByEntry(l)
		return
	}
	mount, err := l.overlay()
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		t.add(l.At, func() (int, error) { return mount, err })
		return
	}
	if !l.IsHome { // Most commands never write there.
		fmt.Fprintf(os.Stderr, "sandbox: %s takes no overlay (%v), so it is read-only\n", l.Source, err)
	}
	t.bind(l.Source, l.At, true)
	for _, name := range l.Omit {
		t.add(filepath.Join(l.At, name), func() (int, error) { return blank(filepath.Join(l.Source, name)) })
	}
}

// holdsMounts reports whether something is mounted inside a folder. In a user namespace the kernel
// then refuses to use the folder without it, for an overlay too, since that would show what it covers.
func holdsMounts(dir string) bool {
	mount, err := unix.OpenTree(unix.AT_FDCWD, dir, unix.OPEN_TREE_CLONE|unix.OPEN_TREE_CLOEXEC)
	if err == nil {
		unix.Close(mount)
	}
	return errors.Is(err, unix.EINVAL)
}

// lendByEntry shows the box's own folder in the place of one that takes no overlay.
// It gets a copy of each file, and a loan of each folder.
func (t *mountTable) lendByEntry(l layer) {
	t.bind(l.Upper, l.At, false)
	entries, _ := os.ReadDir(l.Source) // a command could not read it either
	for _, entry := range entries {
		if slices.Contains(l.Omit, entry.Name()) {
			continue
		}
		inner, err := l.inside(entry)
		if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			t.err = errors.Join(t.err, fmt.Errorf("lending %s: %w", l.Source, err))
		}
		if inner == nil || err != nil {
			continue
		}
		if _, isTaken := t.mounts[inner.At]; !isTaken { // as by what is protected or hidden
			t.lend(*inner)
		}
	}
}

// inside puts an entry of the loan in the upper folder, unless an earlier command has it there.
// It returns the layer to mount on it, or nil if the entry is complete as it is.
func (l layer) inside(entry fs.DirEntry) (*layer, error) {
	name := entry.Name()
	inner := &layer{Loan: Loan{Source: filepath.Join(l.Source, name), At: filepath.Join(l.At, name)}}
	inner.Upper, inner.Work = filepath.Join(l.Upper, name), filepath.Join(l.Work, name)
	info, err := os.Lstat(inner.Source)
	if err != nil {
		return nil, err
	}
	there, missing := os.Lstat(inner.Upper)
	switch {
	case missing == nil && there.Mode().Type() != info.Mode().Type():
		return nil, nil
	case info.IsDir():
		for _, lower := range l.Lower {
			if info, err := os.Lstat(filepath.Join(lower, name)); err == nil && info.IsDir() {
				inner.Lower = append(inner.Lower, filepath.Join(lower, name))
			}
		}
		for _, omitted := range l.Omit {
			if rest, ok := strings.CutPrefix(omitted, name+"/"); ok {
				inner.Omit = append(inner.Omit, rest)
			}
		}
		return inner, errors.Join(os.MkdirAll(inner.Upper, 0o755), os.MkdirAll(inner.Work, 0o700))
	case info.Size() > mostCopiedBytes:
		inner.ReadOnly = true
		return inner, os.WriteFile(inner.Upper, nil, 0o600)
	case missing == nil:
		return nil, nil
	}
	return nil, copyEntry(inner.Source, inner.Upper, info.Mode())
}

// copyEntry copies a link or a regular file, and passes over anything else.
func copyEntry(from, to string, mode fs.FileMode) error {
	switch mode.Type() {
	case fs.ModeSymlink:
		target, err := os.Readlink(from)
		if err != nil {
			return err
		}
		return os.Symlink(target, to)
	case 0:
		data, err := os.ReadFile(from)
		if err != nil {
			return err
		}
		return os.WriteFile(to, data, mode.Perm())
	}
	return nil
}

func (l layer) overlay() (int, error) {
	for _, name := range l.Omit {
		if err := markDeleted(l.Upper, name); err != nil {
			return 0, err
		}
	}
	var folders []string
	for _, dir := range append([]string{l.Upper, l.Work}, l.Lower...) {
		// The options have no room for a long path, or one with a comma or a colon.
		folder, err := os.Open(dir)
		if err != nil {
			return 0, err
		}
		defer folder.Close()
		folders = append(folders, fmt.Sprint("/proc/self/fd/", folder.Fd()))
	}
	// Unless it is volatile, the mount's end waits until the whole disk is synced.
	return newMount("overlay", 0, "userxattr", "volatile",
		"upperdir="+folders[0], "workdir="+folders[1], "lowerdir="+strings.Join(folders[2:], ":"))
}

// markDeleted makes the device by which an overlay knows a deleted entry. What an earlier
// command has put in the place of that entry, or of a folder above it, covers it just as well.
func markDeleted(upper, name string) error {
	place := upper
	for folder := range strings.SplitSeq(filepath.Dir(name), "/") {
		place = filepath.Join(place, folder)
		if info, err := os.Lstat(place); err == nil && !info.IsDir() {
			return nil
		}
		if err := os.MkdirAll(place, 0o755); err != nil {
			return err
		}
	}
	if err := unix.Mknod(filepath.Join(upper, name), unix.S_IFCHR, 0); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}
