package git

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

// Checkouts returns the repository's worktrees, this one first. Git's records
// are read directly, since `git worktree list` fails while one is being added.
func (r *Repo) Checkouts() []*Repo {
	roots := []string{r.Root, filepath.Dir(r.CommonDir)}
	records, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // missing until there is a worktree
	for _, entry := range records {
		record := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		if dotGit := readLine(filepath.Join(record, "gitdir")); dotGit != "" {
			roots = append(roots, resolve(record, filepath.Dir(dotGit)))
		}
	}
	var checkouts []*Repo
	for _, root := range roots {
		found, err := Open(root)
		if err != nil || !stamp.SameFile(found.CommonDir, r.CommonDir) {
			continue
		}
		if !slices.ContainsFunc(checkouts, func(known *Repo) bool { return known.Root == found.Root }) {
			checkouts = append(checkouts, found)
		}
	}
	return checkouts
}
