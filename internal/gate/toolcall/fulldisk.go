package toolcall

import (
	"errors"
	"os"
	"runtime"
	"syscall"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/gate/toolcall/shell"
	"github.com/gatehouse/gatehouse/internal/gate/watch"
)

// refuseForState refuses a call because our state cannot be stored.
func (c *call) refuseForState(what string, cause error) {
	switch {
	case !isDiskFull(cause):
		c.refuse(what+": "+cause.Error(), tellUser+" Reading still works.")
	case !c.onlyRemoves():
		c.refuse(what+": "+cause.Error(), "Make room with a plain `rm` of what you no longer need, or tell the user.")
	}
}

// makesRoom reports whether the call only removes files, and the disk is full. A hold does not
// stop such a call, since nothing can be restored until it has run.
func (c *call) makesRoom() bool {
	p := c.home()
	if p == nil || c.dryRun || c.Phase != hooks.Before || !c.onlyRemoves() {
		return false
	}
	probe := watch.StateFile(p.Repo, "room")
	defer os.Remove(probe)
	return isDiskFull(cachefile.Replace(probe, make([]byte, 1<<20)))
}

func (c *call) onlyRemoves() bool { return c.Kind == hooks.Shell && shell.OnlyRemoves(c.Command) }

func isDiskFull(err error) bool {
	const onWindows = syscall.Errno(112)
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) ||
		runtime.GOOS == "windows" && errors.Is(err, onWindows)
}
