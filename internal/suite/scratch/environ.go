package scratch

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/ticket"
)

// environ is what the setup command and tests both get.
func (t *Tree) environ() []string {
	env := proc.Without(proc.Environ(), ticket.EnvTicket, ticket.EnvStore, ticket.EnvStoreLegacy)
	env = append(env, "npm_config_update_notifier=false") // would have a command wait for the network
	return append(env, t.pythonEnviron(env)...)
}

// testEnviron keeps package managers from installing before a test. To them the
// tree's files look newer than what is installed.
func (t *Tree) testEnviron() []string {
	env := append(t.environ(), "pnpm_config_verify_deps_before_run=false")
	if len(t.virtualEnvs()) > 0 {
		env = append(env, "UV_NO_SYNC=1")
	}
	if !t.pool.settings.Network {
		env = append(env, "UV_OFFLINE=1")
	}
	return env
}

// virtualEnvs lists the checkout's Python environments.
func (t *Tree) virtualEnvs() (names []string) {
	for _, it := range t.pool.checkout.items {
		if it.dependency && stamp.Exists(t.pool.repo.Abs(it.name+"/pyvenv.cfg")) {
			names = append(names, it.name)
		}
	}
	return names
}

// pythonEnviron returns the variables that put the project's Python environment
// and the tree's own code first.
func (t *Tree) pythonEnviron(env []string) (added []string) {
	prepend := func(variable string, dirs ...string) {
		if len(dirs) == 0 {
			return
		}
		for _, pair := range slices.Backward(env) {
			if value, ok := strings.CutPrefix(pair, variable+"="); ok {
				dirs = append(dirs, filepath.SplitList(value)...)
				break
			}
		}
		added = append(added, variable+"="+strings.Join(dirs, string(filepath.ListSeparator)))
	}
	for _, name := range t.virtualEnvs() {
		if name == ".venv" || name == "venv" {
			prepend("PATH", filepath.Join(t.SeenAt, name, "bin"))
			break
		}
	}
	if t.SeenAt != t.pool.repo.Root {
		prepend("PYTHONPATH", t.editableFolders()...)
	}
	return added
}

// editableFolders lists the tree's folders whose like in the checkout an editable
// install would import: those that a .pth file names, and the usual ones.
func (t *Tree) editableFolders() (dirs []string) {
	repo := t.pool.repo
	for _, name := range t.virtualEnvs() {
		venv := os.DirFS(repo.Abs(name))
		unix, _ := fs.Glob(venv, "lib/*/site-packages/*.pth")
		windows, _ := fs.Glob(venv, "Lib/site-packages/*.pth")
		for _, file := range slices.Concat(unix, windows) {
			text, _ := fs.ReadFile(venv, file) // Python would skip it too
			for line := range strings.Lines(string(text)) {
				if rel, inside := repo.Rel(strings.TrimSpace(line)); inside {
					dirs = append(dirs, filepath.Join(t.Dir, rel))
				}
			}
		}
	}
	has := func(name string) bool { return stamp.Exists(filepath.Join(t.Dir, name)) }
	if has("pyproject.toml") || has("setup.py") {
		if has("src") && !has("src/__init__.py") {
			dirs = append(dirs, filepath.Join(t.Dir, "src"))
		}
		dirs = append(dirs, t.Dir)
	}
	return dirs
}
