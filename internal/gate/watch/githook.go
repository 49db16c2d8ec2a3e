package watch

import (
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/git"
)

// Git's hooks let a changed test through, since a person may have changed it. Where an agent started git,
// they ask here first. Nothing is stored: the check after the call does that.

// MayBeCalling reports whether a call of the session to a repository has begun, and its end has not been reported.
func (s Session) MayBeCalling(repo *git.Repo) bool { return len(s.pending([]*git.Repo{repo})) > 0 }

// LastCaller returns that session of a client whose call in a worktree began last, of the calls that have not ended.
func LastCaller(repo *git.Repo, client string) (last Session) {
	latest := ""
	for _, place := range inState(repo, "calls/*/*."+shortHash(repo.Root)+".*") {
		if s := sessionOf(place); s.Client == client && filepath.Base(place) > latest {
			last, latest = s, filepath.Base(place)
		}
	}
	return last
}

// Unsettled returns the changes that keep an agent from committing or pushing in a worktree: those that are held,
// and those that the running call has made to tests.
func (s Session) Unsettled(inHook *git.Repo) (changes []Change) {
	repo, err := git.Find(inHook.Root) // This one does not go by the index that git has named to its hook.
	if err != nil {
		return nil
	}
	calls, held := s.underWay(repo), loadHolds(repo)
	if len(calls)+len(held) == 0 {
		return nil
	}
	// Git holds its locks for as long as its hook runs, so this must not wait for them.
	look := func() *snapshot {
		now := scanOnce(repo, loadSnapshot(latestFile(repo)))
		now.history.merging = inHook.MergeHeads() // Before a merge commit, only the hook knows them.
		return now
	}
	if len(held) > 0 {
		now := look()
		for _, h := range held {
			changes = append(changes, h.outstanding(repo, held.pathsOf(h), now, notes{})...)
		}
	}
	for _, p := range calls {
		changes = append(changes, without(s.changedTests(p, repo, look), changes)...)
	}
	return changes
}

// underWay returns the snapshots of the session's calls that may be running in a worktree.
func (s Session) underWay(repo *git.Repo) []pending {
	worktree := shortHash(repo.Root)
	return slices.DeleteFunc(s.pending([]*git.Repo{repo}), func(p pending) bool {
		return p.worktree != worktree || p.stage == dormant
	})
}

// changedTests returns what a call has done to tests so far, without the person's yes.
func (s Session) changedTests(p pending, repo *git.Repo, look func() *snapshot) []Change {
	before := loadSnapshot(p.path())
	if before != nil && before.isExpected() {
		before, _ = s.asMade(repo, before) // The check after the call reports a failure.
	}
	if before == nil {
		return nil
	}
	during := duringCall
	if p.stage == running {
		during = betweenCalls
	}
	c := newComparison(repo, before, look(), during, s.ID)
	c.began = timeIn(p.order)
	defer c.commits.Close()
	asked := c.state().AskedBefore(func(call string) bool { return shortHash(call) == p.key }) // It runs, so: yes.
	return slices.DeleteFunc(c.unexcused(c.differences()), func(change Change) bool {
		return len(change.Tests) == 0 || change.bypassed || slices.Contains(asked, change.Path) ||
			c.holds().on(change.Path) != nil || c.wasReported(change) || c.mayBeSetAside(change)
	})
}

// mayBeSetAside reports whether a file may have lost only unstaged edits, which hook managers take away while
// they run. That is so unless the call has changed a test that was as the last commit has it.
func (c *comparison) mayBeSetAside(change Change) bool {
	committed := c.contentAt(c.before.history.head, change.Path)
	if committed == nil {
		return false
	}
	sides := c.forVerdict(change)
	changedUpTo := func(version decide.File) (names []string) {
		sinceCommit := decide.Change{Path: sides.Path, Before: decide.Holding(committed), After: version}
		for _, t := range decide.ChangedTests(sinceCommit, nil) {
			names = append(names, t.Test)
		}
		return names
	}
	before, now := changedUpTo(sides.Before), changedUpTo(sides.After)
	return !slices.ContainsFunc(change.Tests, func(t decide.ChangedTest) bool {
		return slices.Contains(now, t.Test) && !slices.Contains(before, t.Test)
	})
}

// StillStaged returns the files that were held and have been put back, but whose change git's index still has.
// It leaves out those that the session has since been allowed to change.
func (s Session) StillStaged(repo *git.Repo) []string {
	return s.stillIn(repo, func() ([]git.Change, error) { return repo.Staged("HEAD") })
}

// StillCommitted is StillStaged for the commits of the branch.
func (s Session) StillCommitted(repo *git.Repo) []string {
	return s.stillIn(repo, func() ([]git.Change, error) {
		trunk, _ := repo.Trunk()
		fork, _ := repo.MergeBase(trunk.ID, "HEAD")
		return repo.Diff(fork, "HEAD")
	})
}

func (s Session) stillIn(repo *git.Repo, list func() ([]git.Change, error)) (paths []string) {
	reported, settled := loadNotes(repo, reportedNotes), loadNotes(repo, settledNotes)
	if len(reported) == 0 {
		return nil
	}
	changes, _ := list() // With no commit to compare with, no test can have changed.
	for _, change := range changes {
		version := change.New.Mode + change.New.ID
		held, wasHeld := reported[change.Path]
		wasKept := settled[change.Path].version == version
		if wasHeld && held.version == version && !wasKept && !session.Open(repo, s.ID).Allows(change.Path) &&
			look(repo, change.Path, max(len(change.Old.ID), len(change.New.ID))).version() != version {
			paths = append(paths, change.Path)
		}
	}
	return paths
}
