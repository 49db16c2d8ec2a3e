package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
)

// Work is what a commit or the work tree has done since a base, for a caller that
// judges it in a way of its own. It finds the base and the approvals as Guard does.
type Work struct {
	*rules.Commits
	Base    string
	History []git.Commit // since the base, parents first, without what is uncommitted
	Changes []git.Change
	InForce *rules.InForce // at the end

	records  *records
	accepted acceptance
}

// WorkOptions say which work is meant.
type WorkOptions struct {
	Base   string // as for Guard
	Commit string // or empty for the work tree
	// Ticket moves the base back to the commit that added it, if the work is on a trunk that was never published.
	Ticket          string
	AcceptOverrides bool
}

// OpenWork gathers the facts. The caller must close the result, and check its Err after reading from it.
func OpenWork(repo *git.Repo, o WorkOptions) (*Work, error) {
	g := newGate(repo)
	w, err := g.work(o)
	if err = cmp.Or(g.Err, err); err != nil {
		g.Close()
		return nil, err
	}
	return w, nil
}

func (g *gate) work(o WorkOptions) (*Work, error) {
	w := &Work{Commits: g.Commits, accepted: anyOverride}
	if cli.InCI() && !o.AcceptOverrides {
		w.accepted = signedOverrides
	}
	var s *span
	if o.Commit != "" {
		base, end := g.resolve(o.Base), g.resolve(o.Commit)
		if base == "" || end == "" {
			return nil, fmt.Errorf("%q and %q must both be commits", o.Base, o.Commit)
		}
		s = g.span(base, base, end)
		w.InForce, w.History = g.At(end), s.commits
	} else {
		from, err := g.findBase(o.Base, findPipeline(g.repo))
		if err != nil {
			return nil, err
		}
		if o.Base == "" && o.Ticket != "" && from.base == g.head() && !isPublished(g.trunk()) {
			from.base = g.commitThatAdded(o.Ticket)
		}
		s = g.spanTo(from.base, from.tip, g.workDraft())
		w.InForce, w.History = rules.InWorktree(g.repo), s.commits[:len(s.commits)-1]
	}
	w.Base, w.Changes, w.records = s.base, s.net, g.newRecords(s)
	return w, w.InForce.Err()
}

// commitThatAdded returns the first of HEAD's first parents since which the store has had a ticket, else HEAD.
func (g *gate) commitThatAdded(id string) string {
	commits, err := g.repo.Commits("--first-parent", "HEAD", "--", adlc.Dir)
	g.Fail(err)
	added := g.head()
	for _, c := range slices.Backward(commits) {
		if !g.At(c.ID).Has(id) {
			break
		}
		added = c.ID
	}
	return added
}

// IsApproved reports whether a person has approved what a path holds.
func (w *Work) IsApproved(path string, entry git.Entry) bool {
	_, approved := w.records.approve(version{path: path, entry: entry}, w.accepted)
	return approved
}

// mayDecideTests reports whether a file is of a kind that agb verify may want approved: harness, or test support.
func (g *gate) mayDecideTests(path string) bool {
	files, err := g.repo.Files()
	g.Fail(err)
	onDisk := func(path string) []byte {
		content, _ := rules.ReadWorkFile(g.repo.Abs(path)) // A missing file has none.
		return content
	}
	command := g.At(g.head()).Settings.Suite.Command
	return harness.IsSupport(path) ||
		harness.MaySteer(harness.Change{Command: command, Files: files, Before: onDisk, After: onDisk}, path)
}
