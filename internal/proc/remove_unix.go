//go:build linux || darwin

package proc

import (
	"os/exec"
	"syscall"
)

// RemoveAfterDeath has paths removed, in order, if this process dies before it
// calls dismiss. It is done as well as can be: the caller must cope with what is left.
func RemoveAfterDeath(paths ...string) (dismiss func()) {
	// The pause lets supervisors end the children that may still write there.
	const script = `read -r dismissed || { sleep 2; chmod -R u+rwX "$@"; rm -rf "$@"; }`
	cmd := exec.Command("/bin/sh", append([]string{"-c", script, "agb-cleaner"}, paths...)...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	lifeline, err := cmd.StdinPipe()
	if err != nil || cmd.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = lifeline.Write([]byte("\n"))
		_ = cmd.Wait()
	}
}
