package git

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// IgnoreCase reports whether the repository says that its disk ignores letter case.
func (r *Repo) IgnoreCase() bool { return r.readConfig().flag("core.ignorecase", false) }

// TrustsFileMode reports whether git tracks the executable bit here.
func (r *Repo) TrustsFileMode() bool { return r.readConfig().flag("core.filemode", true) }

// HooksDir returns the folder that git runs this worktree's hooks from.
func (r *Repo) HooksDir() string {
	return cmp.Or(r.SettingPath("core.hookspath"), filepath.Join(r.CommonDir, "hooks"))
}

// HookFiles returns the hooks through which git calls our gates, present or not.
func (r *Repo) HookFiles() []string {
	dir := r.HooksDir()
	return []string{
		filepath.Join(dir, "pre-commit"), filepath.Join(dir, "pre-merge-commit"), filepath.Join(dir, "pre-push"),
	}
}

// ConfigFiles returns the config files that apply to this worktree, present or not, with those that they include.
func (r *Repo) ConfigFiles() []string { return slices.Clone(r.readConfig().files) }

// DecidesHooks reports whether the setting with this key can decide which hooks git runs. An included file may
// set core.hooksPath, now or later.
func DecidesHooks(key string) bool {
	key = strings.ToLower(key)
	section, _, _ := strings.Cut(key, ".")
	return key == "core.hookspath" || key == "include.path" || section == "includeif" || section == "hook"
}

// SameHookSettings reports whether two versions of a config file agree on all that decides which hooks git runs.
// If either cannot be read to its end, they do not.
func SameHookSettings(a, b []byte) bool {
	isOther := func(s setting) bool { return !DecidesHooks(s.key) }
	first, firstErr := parseConfig(a)
	second, secondErr := parseConfig(b)
	if firstErr != nil || secondErr != nil {
		return false
	}
	return slices.Equal(slices.DeleteFunc(first, isOther), slices.DeleteFunc(second, isOther))
}
