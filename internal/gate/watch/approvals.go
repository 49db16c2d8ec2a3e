package watch

import (
	"bytes"
	"errors"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
)

// A script can run `agb approve` on its own change. So an approval that appears during the
// very call whose change it names is disowned, and counts for nothing at later calls.

// Approvals is approval.InWorktree, less those that an agent's call made for itself.
func Approvals(repo *git.Repo, ledger override.History, v rules.Version, author decide.Author) []rules.Approval {
	return slices.DeleteFunc(approval.InWorktree(repo, ledger, v, author), func(a rules.Approval) bool {
		return isDisowned(repo, a.Entry)
	})
}

// disownedNotes returns the places of the note on an entry, which is never removed. It knows
// the entry by what stays the same when a merge chains it anew.
func disownedNotes(repo *git.Repo, e override.Entry) []string {
	return statedir.Shared(repo, filepath.Join("disowned", textfile.NameFor(e.Time.String(), string(e.Data))))
}

func isDisowned(repo *git.Repo, e override.Entry) bool {
	return slices.ContainsFunc(disownedNotes(repo, e), stamp.Exists)
}

// disown stores the notes on the approvals that the call made for itself.
func (c *comparison) disown() (err error) {
	for _, e := range c.selfApproved {
		err = errors.Join(err, statedir.Write(c.repo, func() error {
			return cachefile.ReplaceDurably(disownedNotes(c.repo, e)[0], nil)
		}))
	}
	return err
}

// wasReported reports whether the person may have been shown this very change while the call ran.
func (c *comparison) wasReported(change Change) bool {
	version, settled := change.now.version(), c.settled()[change.Path]
	isHeldSo := c.holds().on(change.Path) != nil && c.reported()[change.Path].version == version
	wasSettledSo := settled.serial > c.before.serial && settled.version == version
	return isHeldSo || wasSettledSo
}

func (c *comparison) isApproved(change Change) bool {
	if override.IsFile(change.Path) {
		return c.period == sinceHold && c.hasNewApprovalOf(change.Path)
	}
	if len(c.ledger().Files()) == 0 {
		return false
	}
	data, _ := c.forVerdict(change).After.Content() // Without it, only an approval of this very content counts.
	approvals := Approvals(c.repo, c.ledger(), rules.Version{Content: c.content(change), Data: data}, decide.Agent)
	approvals = slices.DeleteFunc(approvals, func(a rules.Approval) bool { return c.wasSlippedIn(a.Entry) })
	if len(approvals) == 0 || c.period != duringCall {
		return len(approvals) > 0
	}
	if bypass, _ := override.RailsBypass(); bypass.Covers(change.Path, c.repo.IgnoreCase()) || c.wasReported(change) {
		return true
	}
	own := slices.DeleteFunc(slices.Clone(approvals), func(a rules.Approval) bool { return !c.isNew(a.Entry) })
	if len(own) < len(approvals) {
		return true
	}
	for _, a := range own {
		c.selfApproved = append(c.selfApproved, a.Entry)
	}
	return false
}

// isNew reports whether our commands have recorded an entry since the first snapshot.
func (c *comparison) isNew(e override.Entry) bool {
	return c.receipts().HasLine(e.Line) && c.wasAdded(e)
}

// wasSlippedIn reports whether an entry came with a change to the ledger that neither git nor our commands explain.
func (c *comparison) wasSlippedIn(e override.Entry) bool {
	isUnexplained := func(change Change) bool {
		return override.IsFile(change.Path) && !c.ledgerIsHonest() && !c.isGitsWork(change)
	}
	return slices.ContainsFunc(c.changes, isUnexplained) && !c.receipts().HasLine(e.Line) && c.wasAdded(e)
}

func (c *comparison) wasAdded(e override.Entry) bool {
	return slices.ContainsFunc(c.newEntries(), func(other override.Entry) bool { return bytes.Equal(other.Line, e.Line) })
}

// hasNewApprovalOf stands in for a file of the ledger, whose content no entry can name.
func (c *comparison) hasNewApprovalOf(path string) bool {
	return slices.ContainsFunc(c.newEntries(), func(e override.Entry) bool {
		return e.Gate == override.GateRailsBypass && e.Detail("path") == path && c.receipts().HasLine(e.Line)
	})
}

// IsSelfApproved reports whether a version has approvals, and agents' calls made them all for themselves.
func IsSelfApproved(repo *git.Repo, v rules.Version) bool {
	ledger, err := override.Open(repo.Root).Read()
	return err == nil && len(rules.Approvals(ledger, v, decide.Agent)) > 0 &&
		len(Approvals(repo, ledger, v, decide.Agent)) == 0
}
