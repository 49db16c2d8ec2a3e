package watch

import (
	"errors"
	"slices"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
)

// A period is what lies between two snapshots.
type period int

const (
	duringCall   period = iota // whatever happens is the agent's doing
	betweenCalls               // a person may have used our commands
	sinceHold                  // a call is to blame, and a person may have approved since
)

// A result is what a check found.
type result struct {
	repo    *git.Repo // nil if the worktree is gone
	changes []Change  // to report
	newer   *snapshot // nil if the snapshot still holds
}

// advance makes the next check of a snapshot start where this one ended.
func (r result) advance(p pending) error {
	if r.newer == nil || !stamp.Exists(p.path()) {
		return nil
	}
	return r.newer.save(p.path())
}

// check compares a worktree with a snapshot, and holds what has changed.
func (s Session) check(p pending, during period) (result, error) {
	if repo := stillHolds(p.path(), p.repo); repo != nil {
		return result{repo: repo}, nil
	}
	before := loadSnapshot(p.path())
	if before == nil {
		return holdForLostSnapshot(p)
	}
	repo, err := git.FindCheckout(before.root)
	if err != nil || repo.Root != before.root {
		return result{}, nil // The worktree has been removed, which changes no other.
	}
	last := before
	if before.isExpected() {
		if before, err = s.asMade(repo, before); err != nil {
			return result{}, err
		}
		last = loadSnapshot(latestFile(repo))
	} else if !stamp.SameFile(p.path(), latestFile(repo)) {
		if latest := loadSnapshot(latestFile(repo)); latest != nil && latest.serial >= before.serial {
			last = latest
		}
	}
	for deadline, tries := time.Now().Add(gitPatience), 1; ; tries++ {
		gitStood := checkoutStamp(repo)
		_, _ = override.Open(repo.Root).PutBack() // What it cannot put back shows below.
		if last = current(repo, last); last.isSame(before) {
			return result{repo: repo}, nil
		}
		c := newComparison(repo, before, last, during, s.ID)
		c.client, c.began = s.Client, timeIn(p.order)
		left := c.unexcused(c.differences())
		if len(left) == 0 || tries == maxTries || !gitWasAtWork(repo, gitStood, left, deadline) {
			defer c.commits.Close()
			changes, err := c.store(left)
			return result{repo, changes, last}, err
		}
		c.commits.Close()
	}
}

// store keeps all that follows from the verdicts, and returns the changes to report.
func (c *comparison) store(left []Change) ([]Change, error) {
	if len(c.changes) == 0 {
		return nil, nil
	}
	c.noteStashed()
	c.notePicked()
	c.tellSession()
	if len(left) == 0 {
		return nil, nil
	}
	defer lockHolds(c.repo)() // Parallel calls see the same change, and one of them records it.
	disownErr := c.disown()
	left, bypassErr := c.recordBypasses(left)
	left, holdErr := c.hold(left)
	return left, errors.Join(disownErr, bypassErr, holdErr)
}

// recordBypasses records the changes that ADLC_RAILS_BYPASS covers, and returns the rest.
func (c *comparison) recordBypasses(changes []Change) ([]Change, error) {
	_, err := override.RailsBypass()
	if !slices.ContainsFunc(changes, func(change Change) bool { return change.bypassed }) {
		return changes, err
	}
	recorded, _ := override.Open(c.repo.Root).Read() // A parallel call may have been quicker.
	var entries []override.Entry
	rest := slices.DeleteFunc(slices.Clone(changes), func(change Change) bool {
		if change.bypassed && !recorded.Approves(c.content(change)) {
			entry := override.RailEntry(change.Ticket, c.content(change), change.Why)
			entries = append(entries, approval.InSession(entry, c.client, c.session))
		}
		return change.bypassed
	})
	if len(entries) > 0 {
		err = override.Open(c.repo.Root).Append(entries...)
	}
	if err != nil {
		return changes, err
	}
	return rest, nil
}
