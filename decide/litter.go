package decide

import (
	"path"
	"strings"
)

// IsLitter reports whether tools leave the file at path, or a folder above it, behind by themselves:
// bytecode, the caches of test runners and linters, and the files of editors and file managers.
// Every gate treats litter that git does not track as if git ignored it.
func IsLitter(file string) bool {
	for name := range strings.SplitSeq(file, "/") {
		if isCache(name) {
			return true
		}
	}
	return isLitterName(path.Base(file))
}

// isCache leaves out __pycache__, from which a runner would collect a test.
func isCache(name string) bool {
	switch name {
	case ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis", ".nyc_output", ".phpunit.cache",
		".ipynb_checkpoints", ".gradle", ".vite", ".vitest":
		return true
	}
	return false
}

func isLitterName(name string) bool {
	switch name {
	case ".DS_Store", "Thumbs.db", "desktop.ini", ".coverage", ".eslintcache", ".phpunit.result.cache", ".rspec_status",
		".testmondata", "nohup.out":
		return true
	}
	switch path.Ext(name) {
	case ".pyc", ".pyo", ".kate-swp":
		return true
	case ".swp", ".swo", ".swn", ".swx": // Vim's.
		return name[0] == '.'
	}
	isEmacsFile := strings.HasPrefix(name, ".#") || strings.HasPrefix(name, "#") && strings.HasSuffix(name, "#")
	isResourceFork := strings.HasPrefix(name, "._")
	return isEmacsFile || isResourceFork || strings.HasSuffix(name, "~")
}
