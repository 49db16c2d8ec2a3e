package git

import (
	"errors"
	"os"
	"path/filepath"
)

// maxLinks is how many links Linux follows in one path.
const maxLinks = 40

// RealPath follows every link in an absolute path, even if what it leads to does not exist.
func RealPath(path string) string {
	for range maxLinks {
		if resolved, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
			return resolved
		}
		dir := RealPath(filepath.Dir(path))
		path = filepath.Join(dir, filepath.Base(path))
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = target; !filepath.IsAbs(target) {
			path = filepath.Join(dir, target)
		}
		if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) && err != nil {
			break // The links form a loop.
		}
	}
	return path
}

// RealEntry is RealPath for all but the last segment: a link there stays itself.
func RealEntry(path string) string {
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}
