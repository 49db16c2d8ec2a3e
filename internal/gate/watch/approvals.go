package watch

import (
	"bytes"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// A script can run `agb approve` on its own change. So an approval that appears during the
// very call whose change it names is disowned, and counts for nothing at later calls.

// Approvals is rules.Approvals, less those that an agent's call made for itself.
func Approvals(repo *git.Repo, ledger override.History, v rules.Version, author decide.Author) []rules.Approval {
	return slices.DeleteFunc(rules.Approvals(ledger, v, author), func(a rules.Approval) bool {
		return stamp.Exists(disownedNote(repo, a.Entry))
	})
}

// disownedNote knows an entry by what stays the same when a merge chains it anew.
func disownedNote(repo *git.Repo, e override.Entry) string {
	return StateFile(repo, "disowned", e.Time.String(), string(e.Data))
}

// reportedNote holds the hash of a file's content from when that is held, and so shown to
// the person, until the file is restored.
func reportedNote(repo *git.Repo, path string) string {
	return StateFile(repo, "reported", repo.Root, path)
}

func (c *comparison) wasReported(change Change) bool {
	hash, err := os.ReadFile(reportedNote(c.repo, change.Path))
	return err == nil && string(hash) == change.now.sha256
}

func (c *comparison) isApproved(change Change) bool {
	if override.IsFile(change.Path) {
		return c.period == sinceHold && c.hasNewApprovalOf(change.Path)
	}
	approvals := Approvals(c.repo, c.ledger(), rules.Version{Content: c.content(change)}, decide.Agent)
	bypass, _ := override.RailsBypass()
	personsOwn := c.period != duringCall || bypass.Covers(change.Path, c.repo.IgnoreCase())
	if len(approvals) == 0 || personsOwn || c.wasReported(change) {
		return len(approvals) > 0
	}
	earlier := false
	for _, a := range approvals {
		if c.isNew(a.Entry) {
			_ = cachefile.Replace(disownedNote(c.repo, a.Entry), nil) // The change is reported all the same.
		} else {
			earlier = true
		}
	}
	return earlier
}

// isNew reports whether our commands have recorded an entry since the first snapshot.
func (c *comparison) isNew(e override.Entry) bool {
	isSame := func(other override.Entry) bool { return bytes.Equal(other.Line, e.Line) }
	return c.receipts().HasLine(e.Line) && slices.ContainsFunc(c.newEntries(), isSame)
}

// hasNewApprovalOf stands in for a file of the ledger, whose content no entry can name.
func (c *comparison) hasNewApprovalOf(path string) bool {
	return slices.ContainsFunc(c.newEntries(), func(e override.Entry) bool {
		return e.Gate == override.GateRailsBypass && e.Detail("path") == path && c.receipts().HasLine(e.Line)
	})
}
