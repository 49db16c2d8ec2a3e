package diff

import (
	"errors"

	"github.com/gatehouse/gatehouse/internal/git"
)

// MergeCommit judges the commit that `git merge` is about to make, from within a pre-merge-commit hook.
func MergeCommit(repo *git.Repo) (*Report, error) {
	repo.ExpectMerge()
	merged, err := repo.Output("write-tree")
	if err != nil {
		return nil, err
	}
	report, err := Commit(repo)
	if err != nil || !report.Passed() {
		return report, err
	}
	// Git has settled the merge's tree already, so an entry that was staged just now would be left out of it.
	staged, err := repo.Output("write-tree")
	if err == nil && staged != merged {
		err = errors.New("this merge needs the override that is now staged: `git commit` makes it with that entry")
	}
	return report, err
}
