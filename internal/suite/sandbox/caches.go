package sandbox

import (
	"os"
	"path/filepath"
	"slices"
)

// caches lists the folders where build tools keep downloads and results. It
// creates those that the project will need, since a confined tool cannot.
// Folders of programs, such as ~/go/bin, are never among them.
func (b Box) caches(home string) []string {
	var dirs []string
	add := func(dir string, needed bool) {
		if !filepath.IsAbs(dir) {
			return
		}
		if needed {
			_ = os.MkdirAll(dir, 0o755) // the tool will say so if it misses the folder
		}
		dirs = append(dirs, dir)
	}
	setting := func(variable, fallback string) string {
		if dirs := filepath.SplitList(os.Getenv(variable)); len(dirs) > 0 {
			return dirs[0]
		}
		return filepath.Join(home, fallback)
	}

	userCache, _ := os.UserCacheDir()
	add(userCache, true)
	for _, variable := range []string{
		"GOCACHE", "GOMODCACHE", "CARGO_TARGET_DIR", "npm_config_cache", "NPM_CONFIG_CACHE",
		"YARN_CACHE_FOLDER", "PIP_CACHE_DIR", "UV_CACHE_DIR", "CCACHE_DIR", "SCCACHE_DIR",
	} {
		add(os.Getenv(variable), true)
	}
	add(filepath.Join(setting("GOPATH", "go"), "pkg"), b.uses("go.mod"))
	add(filepath.Join(home, ".npm"), b.uses("package.json"))
	add(filepath.Join(home, ".m2/repository"), b.uses("pom.xml"))
	add(setting("GRADLE_USER_HOME", ".gradle"), b.uses("gradlew"))
	cargo := setting("CARGO_HOME", ".cargo")
	for _, name := range []string{"registry", "git"} {
		add(filepath.Join(cargo, name), b.uses("Cargo.toml"))
	}
	for _, name := range []string{".package-cache", ".package-cache-mutate", ".global-cache"} {
		add(filepath.Join(cargo, name), false)
	}
	for _, name := range []string{
		".cache", ".yarn/berry", ".bun/install/cache", ".local/share/pnpm/store", "Library/pnpm/store",
		".nuget/packages", ".ivy2", ".ccache",
	} {
		add(filepath.Join(home, name), false)
	}
	return dirs
}

// uses reports whether the worktree has one of the files by which a tool is known.
func (b Box) uses(files ...string) bool {
	return slices.ContainsFunc(files, func(file string) bool { return isFile(filepath.Join(b.Worktree, file)) })
}
