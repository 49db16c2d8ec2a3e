//go:build unix

package stamp

import (
	"io/fs"

	"golang.org/x/sys/unix"
)

// A folder is where relative paths start. The zero folder is the current one.
type folder struct {
	fd   int
	open bool
}

func openFolder(dir string) folder {
	fd, _ := unix.Open(dir, forLookups, 0) // On failure every stamp is zero.
	return folder{fd, true}
}

// openSub returns the zero folder if it fails.
func (f folder) openSub(path string) folder {
	fd, err := unix.Openat(f.fd, path, forLookups, 0)
	return folder{fd, err == nil}
}

func (f folder) isOpen() bool { return f.open }

func (f folder) close() {
	if f.open {
		_ = unix.Close(f.fd)
	}
}

func (f folder) stamp(path string, follow bool) Stamp {
	fd, flags := unix.AT_FDCWD, unix.AT_SYMLINK_NOFOLLOW
	if f.open {
		fd = f.fd
	}
	if follow {
		flags = 0
	}
	var st unix.Stat_t
	err := unix.Fstatat(fd, path, &st, flags)
	for err == unix.EINTR {
		err = unix.Fstatat(fd, path, &st, flags)
	}
	if err != nil {
		return Stamp{}
	}
	mode := fs.FileMode(st.Mode) & fs.ModePerm
	switch st.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	case unix.S_IFCHR:
		mode |= fs.ModeDevice | fs.ModeCharDevice
	default:
		mode |= fs.ModeIrregular
	}
	s := newStamp(mode, st.Ctim.Nano(), st.Mtim.Nano(), st.Size, st.Ino)
	s.HardLinked = mode.IsRegular() && st.Nlink > 1
	return s
}
