package watch

import (
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Snapshots of calls that never ended, and copies that nothing has needed, are
// kept this long.
const (
	keptFor       = 7 * 24 * time.Hour
	sweepInterval = 6 * time.Hour
)

// sweep removes old state now and then. Whatever it cannot remove only takes space.
func sweep(repo *git.Repo, now *snapshot) {
	marker := filepath.Join(repo.SharedStateDir(), "swept")
	if info, err := os.Stat(marker); err == nil && time.Since(info.ModTime()) < sweepInterval {
		return
	}
	if os.WriteFile(marker, nil, 0o666) != nil {
		return
	}
	removeOld(callsDir(repo), nil)

	needed := map[string]bool{}
	snapshots := []*snapshot{now}
	for _, dir := range []string{"gatehouse/calls", "gatehouse/calls/*", "gatehouse/watch", "worktrees/*/gatehouse/watch"} {
		names, _ := fs.Glob(os.DirFS(repo.CommonDir), dir+"/*")
		for _, name := range names {
			if s := loadSnapshot(filepath.Join(repo.CommonDir, name)); s != nil {
				snapshots = append(snapshots, s)
			}
		}
	}
	for _, s := range snapshots {
		for _, f := range s.files {
			needed[f.sha256] = true
		}
	}
	removeOld(copiesDir(repo), needed)
}

func removeOld(dir string, except map[string]bool) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && !except[entry.Name()] && time.Since(info.ModTime()) > keptFor {
			_ = os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}

func touch(path string) error { return os.Chtimes(path, time.Time{}, time.Now()) }
