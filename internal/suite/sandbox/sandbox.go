// Package sandbox confines a gate command, which runs code that a model wrote.
// The command writes only to its worktree, temporary folders and tool caches,
// and sees neither secret variables nor the usual files with credentials.
package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// envSwitch names the variable that, set to 0, runs gate commands without confinement.
const envSwitch = "AGB_SANDBOX_GATES"

// A Box is the place where one command works. Its paths are absolute.
type Box struct {
	Worktree string
	// Temp is a folder for this command alone. It becomes TMPDIR when the
	// usual one cannot be opened to it.
	Temp string
	// Protected folders stay read-only even when they lie in a temporary
	// folder or a cache. The home folder always does.
	Protected []string

	hidden, gitConfigs []string
}

// rules is a Box with every link resolved, as the kernel will see it.
type rules struct {
	temp      string
	own       []string // writable throughout
	shared    []string // writable, less what is protected beneath them
	protected []string
	hidden    []string // unreadable
	redacted  []string // replaced by their stand-ins, where the system can
}

func off() bool { return os.Getenv(envSwitch) == "0" }

// Check reports why gate commands cannot be confined on this machine, unless the user
// has switched confinement off.
func Check() error {
	if off() {
		return nil
	}
	if err := available(); err != nil {
		return fmt.Errorf("gates cannot be sandboxed: %w\nTo run them unconfined, set %s=0", err, envSwitch)
	}
	return nil
}

// Confine returns the command line and environment that run argv in the box.
// Secrets leave the environment even when confinement is off.
func (b Box) Confine(argv, env []string) (confinedArgv, confinedEnv []string, err error) {
	env = slices.DeleteFunc(slices.Clone(env), isSecret)
	if off() {
		return argv, env, nil
	}
	home, _ := os.UserHomeDir() // without a home there is none to protect
	r := rules{
		temp:      b.Temp,
		own:       resolve(b.Worktree, b.Temp),
		shared:    resolve(append(b.caches(home), os.TempDir(), "/tmp", "/var/tmp", "/dev/shm")...),
		protected: resolve(append([]string{home}, b.Protected...)...),
	}
	if err := r.withhold(b.settingsFiles(home)); err != nil {
		return nil, nil, err
	}
	r.hide(resolve(append(logins(home), b.hidden...)...))
	for _, npmrc := range resolve(filepath.Join(home, ".npmrc")) {
		if i := slices.Index(r.redacted, npmrc); i >= 0 { // npm keeps its registry on any system
			env = append(env, "npm_config_userconfig="+r.redactedCopy(i))
		}
	}
	argv, err = wrap(r, argv)
	return argv, env, err
}

// resolve follows links, and drops the paths that are relative or missing.
func resolve(paths ...string) []string {
	var found []string
	for _, path := range paths {
		target, err := filepath.EvalSymlinks(path)
		if err == nil && filepath.IsAbs(target) && !slices.Contains(found, target) {
			found = append(found, target)
		}
	}
	return found
}

// holdsAny reports whether one of paths is dir or lies beneath it.
func holdsAny(dir string, paths []string) bool {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	return slices.ContainsFunc(paths, func(path string) bool { return path == dir || strings.HasPrefix(path, prefix) })
}

// enclosed returns those of paths that lie in one of the folders.
func enclosed(paths, folders []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		return !slices.ContainsFunc(folders, func(folder string) bool { return holdsAny(folder, []string{path}) })
	})
}
