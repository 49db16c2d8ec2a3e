package bootstrap

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

const (
	extendPath = "Put %s on your PATH. Until then, the hooks cannot run."
	useLinks   = `To type agb without its folder, add this to your shell's profile: ` +
		`export PATH="$HOME/.local/bin:$PATH"`
)

// binDir returns the folder of the running program, or "".
func binDir() string {
	self, err := os.Executable()
	if err != nil {
		return ""
	}
	return filepath.Dir(self)
}

// links plans a link in ~/.local/bin for each program that is not on the PATH.
// Our hooks look there, so the guard works before the PATH is mended.
func (p *plan) links() {
	dir := filepath.Join(p.home, ".local", "bin")
	var linked bool
	for _, name := range []string{"agb", "agb-hook"} {
		source, link := filepath.Join(binDir(), name), filepath.Join(dir, name)
		switch {
		case onPath(name):
		case runtime.GOOS == "windows" || p.home == "":
			p.advise(extendPath, binDir())
			return
		case stamp.Exists(source):
			p.link(source, link)
			linked = true
		case !stamp.Exists(link):
			p.advise("Install %s, which is neither on your PATH nor beside agb. %s", name, program.InstallStep)
		}
	}
	if linked && !slices.Contains(filepath.SplitList(os.Getenv("PATH")), dir) {
		p.advise(useLinks)
	}
}

func (p *plan) link(source, link string) {
	want, _ := filepath.EvalSymlinks(source)
	if have, err := filepath.EvalSymlinks(link); err == nil && have == want {
		return
	}
	action := "create"
	if stamp.Exists(link) {
		action = "update"
		if !isLink(link) && !p.Force {
			p.advise("%s is another copy, and was left alone. Pass --force to replace it with a link to %s.",
				p.show(link), source)
			return
		}
	}
	p.add(action, link, "link to "+source, func() error {
		_ = os.Remove(link) // if it is still there, Symlink says so
		err := cmp.Or(os.MkdirAll(filepath.Dir(link), 0o777), os.Symlink(source, link))
		if err == nil {
			return nil
		}
		p.next = slices.DeleteFunc(p.next, func(advice string) bool { return advice == useLinks })
		p.advise("%s could not be linked (%v). "+extendPath, p.show(link), err, binDir())
		return errLeftToPerson
	})
}
