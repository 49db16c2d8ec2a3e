package git

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/config"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// maxIncludeDepth is git's own limit.
const maxIncludeDepth = 10

// IgnoreCase reports whether the repository says that its disk ignores letter case.
func (r *Repo) IgnoreCase() bool { return r.coreFlag("ignorecase", false) }

// TrustsFileMode reports whether git tracks the executable bit here.
func (r *Repo) TrustsFileMode() bool { return r.coreFlag("filemode", true) }

func (r *Repo) coreFlag(key string, fallback bool) bool {
	core := r.localConfig().Section("core")
	if !core.HasOption(key) {
		return fallback
	}
	return !slices.Contains([]string{"false", "no", "off", "0"}, strings.ToLower(core.Option(key)))
}

// HooksDir returns the folder that git runs this worktree's hooks from.
func (r *Repo) HooksDir() string {
	return cmp.Or(r.corePath("hookspath"), filepath.Join(r.CommonDir, "hooks"))
}

// HookFiles returns the hooks through which git calls our gates, present or not.
func (r *Repo) HookFiles() []string {
	dir := r.HooksDir()
	return []string{filepath.Join(dir, "pre-commit"), filepath.Join(dir, "pre-push")}
}

// corePath returns a path that the repository or the user sets in [core], or "".
func (r *Repo) corePath(key string) string {
	path := r.localConfig().Section("core").Option(key)
	if path == "" {
		path = readConfig(userConfigFiles()...).Section("core").Option(key)
	}
	if path == "" {
		return ""
	}
	return resolve(r.Root, expandHome(path))
}

func (r *Repo) localConfig() *config.Config {
	r.configOnce.Do(func() {
		r.config = readConfig(r.localConfigFiles()...)
	})
	return r.config
}

// ConfigFiles returns the user's and the repository's config files, present or not.
func (r *Repo) ConfigFiles() []string { return append(userConfigFiles(), r.localConfigFiles()...) }

func (r *Repo) localConfigFiles() []string {
	return []string{filepath.Join(r.CommonDir, "config"), filepath.Join(r.GitDir, "config.worktree")}
}

func userConfigFiles() []string {
	if file := os.Getenv("GIT_CONFIG_GLOBAL"); file != "" {
		return []string{file}
	}
	return []string{userFile("config"), expandHome("~/.gitconfig")}
}

func userFile(name string) string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), expandHome("~/.config")), "git", name)
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		return filepath.Join(home, rest)
	}
	return path
}

// readConfig merges files and what they include; the last value wins. Git itself
// reports a file that is broken, so here it gives what could be read.
func readConfig(files ...string) *config.Config {
	merged := config.New()
	var read func(file string, depth int)
	read = func(file string, depth int) {
		text, err := textfile.Read(file)
		if err != nil || depth > maxIncludeDepth {
			return
		}
		_ = config.NewDecoder(bytes.NewReader(text)).Decode(merged)
		includes := merged.Section("include").OptionAll("path")
		merged.RemoveSection("include")
		for _, path := range includes {
			read(resolve(filepath.Dir(file), expandHome(path)), depth+1)
		}
	}
	for _, file := range files {
		read(file, 0)
	}
	return merged
}
