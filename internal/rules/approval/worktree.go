package approval

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// InWorktree returns the approvals that let a worktree's file take a version now. It follows
// clean merges with trunk, and leaves out an approval that is spent: trunk has had the
// approved content, or another, and has moved on.
func InWorktree(repo *git.Repo, ledger override.History, v rules.Version, author decide.Author) []rules.Approval {
	found := rules.Approvals(ledger, v, author)
	candidates := ByPath(ledger.Mentioning(string(override.Data(v.Path))))[v.Path]
	if len(candidates) == 0 {
		return found
	}
	fork, files, err := AtFork(repo, []Change{{Content: v.Content}})
	if err != nil {
		return nil
	}
	atFork := []git.Entry{files[v.Path]}
	found = slices.DeleteFunc(found, func(a rules.Approval) bool {
		isSpent := a.Detail(keyFork) != "" && !StartsFrom(a.Entry, atFork) && !holds(repo, atFork[0], v)
		return isSpent && !liesAfter(repo, a.Detail(keyFork), fork)
	})
	if len(found) > 0 {
		return found
	}
	return Merged(repo, candidates, v, atFork)
}

// liesAfter reports whether a commit is one of the branch's since it left trunk at fork.
// An approval starts from such a commit if it is for another branch than trunk.
func liesAfter(repo *git.Repo, commit, fork string) bool {
	return repo.IsAncestor(commit, "HEAD") && !repo.IsAncestor(commit, fork)
}

// holds reports whether an entry of git's is that version.
func holds(repo *git.Repo, entry git.Entry, v rules.Version) bool {
	if v.Missing || !entry.Exists() || entry.ID == v.Blob {
		return v.Missing != entry.Exists()
	}
	blobs, err := repo.Blobs([]string{entry.ID})
	return err == nil && override.Hash(blobs[0]) == v.SHA256
}
