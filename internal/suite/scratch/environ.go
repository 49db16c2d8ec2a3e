package scratch

import (
	_ "embed"
	"errors"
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
		prepend("PYTHONPATH", t.pool.pythonSite())
		added = append(added, "AGB_CHECKOUT="+t.pool.repo.Root, "AGB_TREE="+t.Dir, "AGB_SITE="+t.pool.pythonSite())
	}
	return added
}

// sitecustomize makes Python import the tree's code where commands still see the checkout.
//
//go:embed sitecustomize.py
var sitecustomize []byte

func (p *Pool) pythonSite() string { return filepath.Join(p.Dir, "python") }

func (p *Pool) writePythonSite() error {
	return errors.Join(os.Mkdir(p.pythonSite(), 0o755),
		os.WriteFile(filepath.Join(p.pythonSite(), "sitecustomize.py"), sitecustomize, 0o644))
}
