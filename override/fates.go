package override

import (
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// fates sorts the pending copies by what has become of their entries.
type fates struct {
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

// review needs the copies as they were read before the work tree. Otherwise an
// entry appended in between would look discarded.
func (l *Ledger) review(copies, workTree History) (f fates, err error) {
	if len(copies.chains) == 0 {
		return f, nil
	}
	if f.uncommitted, err = l.notIn(copies, l.head()); err != nil {
		return f, err
	}
	missing := f.uncommitted.Without(workTree)
	if len(missing.Entries()) == 0 {
		return f, nil
	}
	// An entry that was committed before a switch of branches is not lost.
	commits := slices.Concat(
		l.revisions("rev-list", recentCommits, "--walk-reflogs", "HEAD", "--"),
		l.revisions("for-each-ref", recentBranches, "--sort=-committerdate", "--format=%(objectname)", "refs/heads", "refs/remotes"))
	nowhere, err := l.notIn(missing, commits)
	if err != nil {
		return f, err
	}
	f.uncommitted = f.uncommitted.Without(missing.Without(nowhere))
	// A stash keeps untracked files in one of its parents.
	stashes := l.revisions("rev-list", recentCommits, "--walk-reflogs", "--parents", "refs/stash", "--")
	f.discarded, err = l.notIn(nowhere, stashes)
	f.stashed = len(f.discarded.Entries()) < len(nowhere.Entries())
	return f, err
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
	return h.Without(loose(found)), nil
}
