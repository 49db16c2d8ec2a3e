package sandbox

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/spf13/pflag"
	"golang.org/x/sys/unix"
)

// enterArg marks a process that was started to confine itself. Landlock
// restricts only the caller, so this program is started again for each gate command.
const enterArg = "__sandbox"

// self is this program, even after an upgrade has replaced its file.
const self = "/proc/self/exe"

func available() error {
	if _, err := ll.LandlockGetABIVersion(); err != nil {
		return errors.New("this kernel has no Landlock (Linux 5.13 or later, with it enabled)")
	}
	return nil
}

func (r *rules) lists() map[string]*[]string {
	return map[string]*[]string{
		"own": &r.own, "shared": &r.shared, "protected": &r.protected, "hidden": &r.hidden, "redacted": &r.redacted,
	}
}

func wrap(r rules, argv []string) ([]string, error) {
	wrapped := []string{self, enterArg, "--temp=" + r.temp}
	for name, paths := range r.lists() {
		for _, path := range *paths {
			wrapped = append(wrapped, "--"+name+"="+path)
		}
	}
	return append(append(wrapped, "--"), argv...), nil
}

// A process that Confine described becomes the confined command before main runs.
func init() {
	if len(os.Args) < 2 || os.Args[1] != enterArg {
		return
	}
	fmt.Fprintln(os.Stderr, "sandbox:", enter(os.Args[2:]))
	os.Exit(1)
}

func enter(args []string) error {
	var r rules
	flags := pflag.NewFlagSet(enterArg, pflag.ContinueOnError)
	for name, paths := range r.lists() {
		flags.StringArrayVar(paths, name, nil, "")
	}
	flags.StringVar(&r.temp, "temp", "", "")
	inNamespace := flags.Bool("in-namespace", false, "")
	err := flags.Parse(args)
	if err == nil && *inNamespace {
		err = r.mount()
	} else if err == nil && len(enclosed(r.protected, r.shared))+len(r.redacted) > 0 {
		exitThroughNamespace(append([]string{enterArg, "--in-namespace"}, args...))
	}
	if temp := resolve(os.TempDir()); err == nil && (len(temp) == 0 || holdsAny(temp[0], r.protected)) {
		err = os.Setenv("TMPDIR", r.temp)
	}
	if err != nil {
		return err
	}
	program, err := exec.LookPath(flags.Arg(0))
	if err != nil {
		return err
	}
	if err := errors.Join(r.restrict(), dropInspectionRights()); err != nil {
		return err
	}
	return syscall.Exec(program, flags.Args(), os.Environ())
}

// restrict asks for exactly what the kernel offers. The library's best-effort
// mode would enforce nothing at all on the first version of Landlock.
func (r rules) restrict() error {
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

	writable := append(resolve("/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"), r.own...)
	for _, dir := range r.shared {
		writable = append(writable, around(dir, r.protected)...)
	}
	grants := []landlock.Rule{landlock.PathAccess(ll.AccessFSReadFile, around("/", r.hidden)...).IgnoreIfMissing()}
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
	return config.RestrictPaths(grants...)
}

// dropInspectionRights gives up root's right to read the environment of any process,
// which Landlock leaves it. The command cannot regain it.
func dropInspectionRights() error {
	header := unix.CapUserHeader{Version: unix.LINUX_CAPABILITY_VERSION_3}
	var sets [2]unix.CapUserData
	if err := unix.Capget(&header, &sets[0]); err != nil {
		return err
	}
	for _, right := range []uint{unix.CAP_SYS_ADMIN, unix.CAP_PERFMON} {
		set, bit := &sets[right/32], uint32(1)<<(right%32)
		set.Effective, set.Permitted, set.Inheritable = set.Effective&^bit, set.Permitted&^bit, set.Inheritable&^bit
	}
	return unix.Capset(&header, &sets[0])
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
