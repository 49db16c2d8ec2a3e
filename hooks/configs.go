package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

// A config is a file that can switch our hooks on or off.
type config struct {
	path       string
	client     Client // empty for a git hook manager's file
	repo, home bool   // where the path is looked for
}

var configs = [...]config{
	{".claude/settings.json", Claude, true, true},
	{".claude/settings.local.json", Claude, true, true},
	{".codex/hooks.json", Codex, true, true},
	{".codex/config.toml", Codex, true, true},
	{".gemini/settings.json", Gemini, true, true},
	{".github/hooks/gatehouse.json", Copilot, true, false},
	{".github/copilot/settings.json", Copilot, true, false},
	{".github/copilot/settings.local.json", Copilot, true, false},
	{".copilot/hooks/gatehouse.json", Copilot, false, true},
	{".copilot/settings.json", Copilot, false, true},
	{".cursor/hooks.json", Cursor, true, true},
	{".agents/hooks.json", Antigravity, true, false},
	{".gemini/config/hooks.json", Antigravity, false, true},
	{".husky/pre-commit", "", true, false},
	{".husky/pre-push", "", true, false},
	{".pre-commit-config.yaml", "", true, false},
	{".lefthook/pre-commit/gatehouse.sh", "", true, false},
	{".lefthook/pre-push/gatehouse.sh", "", true, false},
	{"lefthook.yml", "", true, false},
	{"lefthook.yaml", "", true, false},
	{".lefthook.yml", "", true, false},
	{".lefthook.yaml", "", true, false},
	{".config/lefthook.yml", "", true, false},
	{"lefthook-local.yml", "", true, false},
	{".lefthook-local.yml", "", true, false},
}

// RepoConfigs lists the files that can switch our hooks on or off, relative to
// a repository's root and with slashes.
func RepoConfigs() []string {
	var paths []string
	for _, c := range configs {
		if c.repo {
			paths = append(paths, c.path)
		}
	}
	return paths
}

// UserConfigs lists such files among a user's own settings, each where
// [UserFile] puts it.
func UserConfigs(home string) []string {
	var files []string
	for _, c := range configs {
		if file := c.userFile(home); file != "" {
			files = append(files, file)
		}
	}
	return files
}

func (c config) userFile(home string) string {
	if !c.home {
		return ""
	}
	return UserFile(c.client, home, c.path)
}

// UserFile returns the place of a client's file, given as rel under the home
// folder. It follows variables such as CLAUDE_CONFIG_DIR, and returns "" if
// there is neither one of those nor a home.
func UserFile(client Client, home, rel string) string {
	if moved := os.Getenv(layoutOf(client).homeVar); moved != "" {
		home = moved
		if client != Gemini { // its variable names a new home; the others, the client's own folder
			_, rel, _ = strings.Cut(rel, "/")
		}
	}
	if home == "" {
		return ""
	}
	return filepath.Join(home, filepath.FromSlash(rel))
}

// IsConfig reports whether rel, under a repository or a home folder, is a file
// that can switch our hooks on or off. Letter case does not matter.
func IsConfig(rel string) bool {
	return slices.ContainsFunc(configs[:], func(c config) bool { return strings.EqualFold(c.path, rel) })
}

// IsCommittable reports whether rel, under a repository, is a file that can
// switch our hooks off for all who check it out: a config file, or a git hook
// in any folder that core.hooksPath could name.
func IsCommittable(rel string) bool {
	top, _, _ := strings.Cut(rel, "/")
	name := filepath.Base(rel)
	return IsConfig(rel) || (name == "pre-commit" || name == "pre-push") && filepath.IsLocal(rel) && top != ".git" && top != "~"
}

// WeakenedByCommit is [Weakened] for a file that [IsCommittable] accepts. Weakened
// leaves git's own hooks out, because a manager may replace one and still call ours.
func WeakenedByCommit(rel string, before, after []byte) string {
	if IsConfig(rel) {
		return Weakened(rel, before, after)
	}
	return config{path: rel}.lost(before, after)
}

// configAt knows a file by the end of its path, or as one of the user's own
// that a variable or a link has put elsewhere.
func configAt(file string) (config, bool) {
	spelled := "/" + strings.ToLower(filepath.ToSlash(file))
	i := slices.IndexFunc(configs[:], func(c config) bool { return strings.HasSuffix(spelled, "/"+c.path) })
	if i < 0 && filepath.IsAbs(file) {
		home, _ := os.UserHomeDir() // without one, only the variables count
		i = slices.IndexFunc(configs[:], func(c config) bool { return isSamePlace(c.userFile(home), file) })
	}
	if i < 0 {
		return config{}, false
	}
	return configs[i], true
}

// isSamePlace reports whether two paths lead to one file, which may be missing.
func isSamePlace(a, b string) bool {
	return a == b || stamp.SameFile(a, b) || filepath.Base(a) == filepath.Base(b) && stamp.SameFile(filepath.Dir(a), filepath.Dir(b))
}
