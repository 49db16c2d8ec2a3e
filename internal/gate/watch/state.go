package watch

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// spareDir stands in for a git directory that cannot be written, as in a container
// that mounts it read-only. It is in use once it exists.
func spareDir(repo *git.Repo) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "gatehouse", textfile.Hash([]byte(repo.CommonDir))[:32])
}

// stateHome returns the folder that holds the state of all the repository's worktrees.
func stateHome(repo *git.Repo) string {
	if spare := spareDir(repo); stamp.Exists(spare) {
		return spare
	}
	return repo.CommonDir
}

// WriteState runs write, and gives it a second try: somewhere else if
// the git directory is closed to it.
func WriteState(repo *git.Repo, write func() error) error {
	err := write()
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR) {
		_ = os.MkdirAll(spareDir(repo), 0o700) // Without it, the second try fails like the first.
	}
	return write()
}

func stateDir(repo *git.Repo) string {
	rel, _ := filepath.Rel(repo.CommonDir, repo.StateDir())
	return filepath.Join(stateHome(repo), rel, "watch")
}

func latestFile(repo *git.Repo) string { return filepath.Join(stateDir(repo), "latest") }

func sharedDir(repo *git.Repo, name string) string {
	return filepath.Join(stateHome(repo), "gatehouse", name)
}

// callsDir is shared by all worktrees, since a call can end in another one.
func callsDir(repo *git.Repo) string { return sharedDir(repo, "calls") }

// copiesDir holds content by its hash.
func copiesDir(repo *git.Repo) string { return sharedDir(repo, "copies") }

// StateFile returns the place for one call's or session's state, named by any
// texts. It is removed some days after its last change; its folder may not exist.
func StateFile(repo *git.Repo, name ...string) string {
	return filepath.Join(callsDir(repo), textfile.Hash([]byte(strings.Join(name, "\x00")))[:32])
}

// Snapshots of calls that never ended, and copies that nothing has needed, are
// kept this long.
const (
	keptFor       = 7 * 24 * time.Hour
	sweepInterval = 6 * time.Hour
)

// clearOldState does its work only now and then. What it cannot remove only takes space.
func clearOldState(repo *git.Repo, now *snapshot) {
	marker := sharedDir(repo, "swept")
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
		names, _ := fs.Glob(os.DirFS(stateHome(repo)), dir+"/*")
		for _, name := range names {
			if s := loadSnapshot(filepath.Join(stateHome(repo), name)); s != nil {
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
