package worktree

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
)

// entryPrefix starts the name of git's record of each of our worktrees, by
// which even a half-written record is known.
const entryPrefix = "agb-run-"

// records returns the folders in which git describes the linked worktrees. They
// are read directly, since `git worktree list` fails while one is being added.
func records(repo *git.Repo) (ours, users []string) {
	dir := filepath.Join(repo.CommonDir, "worktrees")
	entries, _ := os.ReadDir(dir) // missing until there is a worktree
	for _, entry := range entries {
		if record := filepath.Join(dir, entry.Name()); strings.HasPrefix(entry.Name(), entryPrefix) {
			ours = append(ours, record)
		} else {
			users = append(users, record)
		}
	}
	return ours, users
}

// Checkouts returns the user's own worktrees of a repository.
func Checkouts(repo *git.Repo) []*git.Repo {
	roots := []string{repo.Root, filepath.Dir(repo.CommonDir)}
	_, users := records(repo)
	for _, record := range users {
		if text, err := os.ReadFile(filepath.Join(record, "gitdir")); err == nil {
			root := filepath.Dir(strings.TrimSpace(string(text)))
			if !filepath.IsAbs(root) {
				root = filepath.Join(record, root)
			}
			roots = append(roots, root)
		}
	}
	var checkouts []*git.Repo
	for _, root := range roots {
		if found, err := git.Open(root); err == nil && stamp.SameFile(found.CommonDir, repo.CommonDir) &&
			!slices.ContainsFunc(checkouts, func(known *git.Repo) bool { return known.Root == found.Root }) {
			checkouts = append(checkouts, found)
		}
	}
	return checkouts
}
