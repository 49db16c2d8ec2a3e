package cachefile

import (
	"os"
	"path/filepath"
	"time"
)

// IsOld reports whether there is something at path that has not changed for that long.
func IsOld(path string, age time.Duration) bool {
	info, err := os.Lstat(path)
	return err == nil && time.Since(info.ModTime()) > age
}

// OldEntries returns the paths of a folder's entries that have not changed for that long.
func OldEntries(dir string, age time.Duration) (paths []string) {
	entries, _ := os.ReadDir(dir) // A missing folder has none.
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); IsOld(path, age) {
			paths = append(paths, path)
		}
	}
	return paths
}

// RemoveOld removes a folder's old entries, with all that they hold. What it cannot remove only takes space.
func RemoveOld(dir string, age time.Duration) {
	for _, path := range OldEntries(dir, age) {
		_ = os.RemoveAll(path)
	}
}
