//go:build unix && !linux

package stamp

import "golang.org/x/sys/unix"

const forLookups = unix.O_RDONLY | unix.O_DIRECTORY | unix.O_CLOEXEC
