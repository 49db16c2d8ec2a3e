package stamp

import "golang.org/x/sys/unix"

// forLookups opens a folder only to look up names in it, which is quicker than opening it for reading.
const forLookups = unix.O_PATH | unix.O_DIRECTORY | unix.O_CLOEXEC
