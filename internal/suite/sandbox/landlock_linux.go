package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
)

// The versions of Landlock that first restrict each of these.
const (
	landlockTCP             = 4
	landlockAbstractSockets = 6
	landlockSockets         = 9
)

func available() error {
	if _, err := ll.LandlockGetABIVersion(); err != nil {
		return errors.New("this kernel has no Landlock (Linux 5.13 or later, with it enabled)")
	}
	return nil
}

// gaps lists what Landlock alone leaves open on this kernel.
func gaps() []string {
	open := []string{"it allows no user namespaces, so tests can change file modes outside their tree"}
	version, _ := ll.LandlockGetABIVersion()
	if version < landlockTCP {
		return append(open, "they keep the network")
	}
	open = append(open, "they share ports, and keep UDP and remote TCP ports above 1023")
	if version < landlockSockets {
		open = append(open, "they reach Unix sockets")
	}
	return open
}

// restrict asks for exactly what the kernel offers. The library's best-effort
// mode would enforce nothing at all on the first version of Landlock.
func (r *rules) restrict() error {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return err
	}
	fileAccess := landlock.AccessFSSet(ll.AccessFSReadFile | ll.AccessFSWriteFile)
	if version >= 3 {
		fileAccess |= ll.AccessFSTruncate
	}
	dirAccess := fileAccess | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeDir | ll.AccessFSMakeReg |
		ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeSym
	if version >= 2 {
		dirAccess |= ll.AccessFSRefer
	}

	writable := append(resolve("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"), r.Own...)
	for _, dir := range r.Shared {
		writable = append(writable, around(dir, r.Protected)...)
	}
	grants := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadFile, around("/", r.Hidden)...).IgnoreIfMissing()}
	for _, path := range writable {
		info, err := os.Lstat(path)
		if err != nil {
			continue // other programs' temporary files come and go
		}
		access := fileAccess
		if info.IsDir() {
			access = dirAccess
		}
		grants = append(grants, landlock.PathAccess(access, path).IgnoreIfMissing())
	}
	config := landlock.Config{HandledAccessFS: dirAccess | ll.AccessFSMakeChar | ll.AccessFSMakeBlock}
	if r.Reach != Everything && version >= landlockAbstractSockets {
		config.Scoped = ll.ScopeAbstractUnixSocket
	}
	if r.Reach != Everything && version >= landlockSockets {
		config.HandledAccessFS |= ll.AccessFSResolveUnix // the command's own sockets stay open
	}
	if r.Reach == Loopback && !r.Mounts && version >= landlockTCP {
		config.HandledAccessNet = ll.AccessNetConnectTCP
		grants = append(grants, freePorts()...)
	}
	return config.Restrict(grants...)
}

// freePorts opens the ports at which a test could start a server of its own.
// Landlock knows ports but not hosts. So this closes the web, and the servers
// that are running on this machine.
func freePorts() []landlock.Rule {
	const listening = 0x0A
	taken := map[int]bool{}
	for _, file := range []string{"/proc/net/tcp", "/proc/net/tcp6"} {
		table, _ := os.ReadFile(file) // missing if the kernel lacks the protocol
		for line := range strings.Lines(strings.ReplaceAll(string(table), ":", " ")) {
			var other string
			var port, state int
			if _, err := fmt.Sscanf(line, "%s %s %x %s %s %x", &other, &other, &port, &other, &other, &state); err == nil {
				taken[port] = taken[port] || state == listening
			}
		}
	}
	var grants []landlock.Rule
	for port := 1024; port <= math.MaxUint16; port++ {
		if !taken[port] {
			grants = append(grants, landlock.ConnectTCP(uint16(port)))
		}
	}
	return grants
}

// around lists the fewest paths that cover root without the holes. Landlock
// cannot take back part of a grant, so a folder that holds a hole is replaced
// by its present entries. Links are skipped: a grant would follow them.
func around(root string, holes []string) []string {
	if slices.Contains(holes, root) {
		return nil
	}
	if !holdsAny(root, holes) {
		return []string{root}
	}
	entries, _ := os.ReadDir(root) // what cannot be listed is not granted
	var paths []string
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			paths = append(paths, around(filepath.Join(root, entry.Name()), holes)...)
		}
	}
	return paths
}
