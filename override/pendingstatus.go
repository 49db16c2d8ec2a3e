package override

import (
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A pendingStatus sorts the pending copies by where their entries now are.
type pendingStatus struct {
	uncommitted History
	discarded   History // Those of the uncommitted that are neither in the work tree nor stashed.
	stashed     bool    // Some of the uncommitted are only in a stash.
}

// A missing entry is looked for where HEAD has lately been, and at the tips of
// branches: a ledger only grows, so a tip has the entries of all its commits.
const (
	recentCommits  = "--max-count=50"
	recentBranches = "--count=200"
)

// statusOf finds out where the entries of the copies are. The copies must have
// been read before the work tree, or an entry appended in between would look discarded.
func (l *Ledger) statusOf(copies, workTree History) (status pendingStatus, err error) {
	if len(copies.chains) == 0 {
		return status, nil
	}
	if status.uncommitted, err = l.notIn(copies, l.head()); err != nil {
		return status, err
	}
	missing := status.uncommitted.Without(workTree)
	if len(missing.Entries()) == 0 {
		return status, nil
	}
	// An entry that was committed before a switch of branches is not lost.
	commits := slices.Concat(
		l.revisions("rev-list", recentCommits, "--walk-reflogs", "HEAD", "--"),
		l.revisions("for-each-ref", recentBranches, "--sort=-committerdate", "--format=%(objectname)",
			"refs/heads", "refs/remotes"))
	nowhere, err := l.notIn(missing, commits)
	if err != nil {
		return status, err
	}
	status.uncommitted = status.uncommitted.Without(missing.Without(nowhere))
	// A stash keeps untracked files in one of its parents.
	stashes := l.revisions("rev-list", recentCommits, "--walk-reflogs", "--parents", "refs/stash", "--")
	status.discarded, err = l.notIn(nowhere, stashes)
	status.stashed = len(status.discarded.Entries()) < len(nowhere.Entries())
	return status, err
}

func (l *Ledger) head() []string { return l.revisions("rev-parse", "--quiet", "--verify", "HEAD") }

// revisions returns the object ids that a git command prints. Git fails for a
// branch without commits and for an empty stash, which both have none.
func (l *Ledger) revisions(args ...string) []string {
	out, _ := l.repo.Output(args...)
	return strings.Fields(out)
}

// notIn returns the entries of h that none of the commits holds. Git searches
// the commits for lines from the same hours, so no ledger is loaded whole.
func (l *Ledger) notIn(h History, commits []string) (History, error) {
	hours := map[string]bool{}
	for _, e := range h.Entries() {
		hours[e.Time.UTC().Format("2006-01-02T15:")] = true
	}
	if len(hours) == 0 || len(commits) == 0 {
		return h, nil
	}
	grep := l.repo.Command(slices.Concat(
		[]string{"grep", "-h", "--text", "--no-color", "--no-line-number", "--no-column", "--fixed-strings", "-f", "-"},
		slices.Compact(slices.Sorted(slices.Values(commits))), []string{"--", RootFile, SegmentDir})...)
	grep.Stdin = strings.NewReader(strings.Join(slices.Collect(maps.Keys(hours)), "\n") + "\n")
	found, err := git.Run(grep)
	if err != nil && git.ExitCode(err) != 1 {
		return History{}, err
	}
	return h.Without(historyOfLines(found)), nil
}
