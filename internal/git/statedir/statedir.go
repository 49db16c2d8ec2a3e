// Package statedir says where the state of the hooks lies. That is the git directory
// or, where it cannot be written, a spare folder in the user's cache.
package statedir

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// spare is in use once it exists.
func spare(repo *git.Repo) string {
	cache, err := os.UserCacheDir()
	if err != nil {
		return ""
	}
	return filepath.Join(cache, "gatehouse", textfile.NameFor(repo.CommonDir))
}

// Homes returns what stands for the git directory that all worktrees share. The first
// is written to. A second one holds what was written before the first came into use.
func Homes(repo *git.Repo) []string {
	if dir := spare(repo); stamp.Exists(dir) {
		return []string{dir, repo.CommonDir}
	}
	return []string{repo.CommonDir}
}

// Shared returns the places of a name in the state of all worktrees, in the order of Homes.
func Shared(repo *git.Repo, name string) []string {
	return inHomes(repo, filepath.Join(repo.SharedStateDir(), name))
}

// Workspaces is the folder in the shared state for checkouts that have no place in the git directory, as Jujutsu's.
const Workspaces = "workspaces"

// Own is Shared for the state of one worktree.
func Own(repo *git.Repo, name string) []string {
	if _, inside := git.Within(repo.CommonDir, repo.GitDir); !inside {
		return Shared(repo, filepath.Join(Workspaces, textfile.Hash([]byte(repo.Root))[:16], name))
	}
	return inHomes(repo, filepath.Join(repo.StateDir(), name))
}

func inHomes(repo *git.Repo, place string) []string {
	rel, _ := filepath.Rel(repo.CommonDir, place)
	places := Homes(repo)
	for i, home := range places {
		places[i] = filepath.Join(home, rel)
	}
	return places
}

// Write runs write, and gives it a second try: in the spare folder if the git
// directory is closed to it. So write must ask for its place itself.
func Write(repo *git.Repo, write func() error) error {
	err := write()
	if err == nil {
		return nil
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) || errors.Is(err, syscall.ENOTDIR) {
		_ = os.MkdirAll(spare(repo), 0o700) // Without it, the second try fails like the first.
	}
	return write()
}
