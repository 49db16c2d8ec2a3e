package diff

import (
	"errors"
	"slices"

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
	if err != nil {
		return nil, err
	}
	// Two honest ledgers may not fit together. A push is refused until that is mended.
	isMendable := func(v Violation) bool { return v.mendable }
	if i := slices.IndexFunc(report.Violations, isMendable); i >= 0 {
		report.notice(report.Violations[i].Message)
		report.Violations = slices.DeleteFunc(report.Violations, isMendable)
	}
	if !report.Passed() {
		return report, nil
	}
	// Git has settled the merge's tree already, so an entry that was staged just now would be left out of it.
	staged, err := repo.Output("write-tree")
	if err == nil && staged != merged {
		err = errors.New("this merge needs the override that is now staged: `git commit` makes it with that entry")
	}
	return report, err
}
