package diffgate

import (
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/override"
)

// Commit judges what git is about to commit, from within a pre-commit hook. The
// ledger entries that let it pass are staged, so they go into the same commit.
func Commit(repo *git.Repo) (*Report, error) {
	g := newGate(repo)
	defer g.close()
	staged := g.startStaged()
	l, err := g.openLocal()
	if err != nil {
		staged()
		return &Report{Violations: []Violation{{File: frozen.Dir, Type: TrustRoot, Message: untrusted(err)}}}, nil
	}
	ledger := override.Open(repo.Root)
	_, _ = ledger.PutBack() // What cannot be put back now stays pending.
	g.loadRules(g.head())
	report := g.judgeCommit(staged(), l)
	if !report.Passed() && g.entriesAreStashed(ledger) {
		report.notice("pre-commit has set unstaged ledger entries aside; stage them with `git add " + frozen.Dir + "` and commit again")
		return report, g.err
	}
	g.bypass(report, "commit")
	if report.Passed() && report.uncommittedRecords && g.stageLedger(ledger) {
		report = g.judgeCommit(g.draft(indexID), l)
	}
	g.explainUnstaged(report, l)
	return report, g.err
}

// startStaged has git compare the index with HEAD in the background.
func (g *gate) startStaged() (wait func() draft) {
	var changes []git.Change
	failure := make(chan error, 1)
	go func() {
		var err error
		changes, err = g.repo.Staged("HEAD")
		failure <- err
	}()
	return func() draft {
		if <-failure != nil { // As before the first commit.
			return g.draft(indexID)
		}
		return g.draftOf(indexID, g.head(), changes, g.repo.Staged)
	}
}

// judgeCommit compares with HEAD alone, which is all that an honest commit
// needs. Only a suspect one is judged again, with its history since trunk,
// which shows whether it puts a file back or takes trunk's own change.
func (g *gate) judgeCommit(d draft, l *local) *Report {
	head, p := d.Parents[0], policy{landed: true}
	if storeChanges(d.fromHead) != nil {
		g.forgetStores()
	}
	report := g.judge(g.spanTo(head, head, d), p, l)
	suspects := map[string]bool{}
	var lostEntries []Violation
	for _, v := range report.Violations {
		suspects[v.File] = true
		if v.Type == Ledger {
			lostEntries = append(lostEntries, v)
		}
	}
	for _, other := range d.Parents[1:] { // A merge can also undo what the other side brings.
		if fork := g.mergeBase(head, other); fork != "" {
			for _, c := range g.diff(fork, other) {
				suspects[c.Path] = true
			}
		}
	}
	if len(suspects) == 0 || !report.Guarded {
		return report
	}
	trunk := g.trunk().ID
	base := g.mergeBase(trunk, d.Parents...)
	if base == "" {
		return report
	}
	g.forgetStores()
	whole := g.judge(g.spanTo(base, trunk, d), p, l)
	whole.keepOnly(suspects)
	whole.add(&Report{Violations: lostEntries, Approved: report.Approved, uncommittedRecords: report.uncommittedRecords})
	return whole
}

// entriesAreStashed reports whether the pre-commit framework has taken entries
// out of the work tree. Writing to the ledger would keep it from restoring them.
func (g *gate) entriesAreStashed(ledger *override.Ledger) bool {
	if os.Getenv("PRE_COMMIT") == "" {
		return false
	}
	pending, err := ledger.Uncommitted()
	g.note(err)
	working, err := ledger.Read()
	g.note(err)
	return len(pending.Without(working).Entries()) > 0
}

// stageLedger reports whether there was anything to stage: git may ignore the ledger.
func (g *gate) stageLedger(ledger *override.Ledger) bool {
	working, err := ledger.Read()
	g.note(err)
	files := slices.DeleteFunc(working.Files(), func(file string) bool {
		return !g.listing(indexID)[file].Exists() && g.repo.Ignored(file, false)
	})
	g.note(g.repo.Stage(files))
	return len(files) > 0
}

// explainUnstaged points out tickets that a commit of their tests has left behind.
func (g *gate) explainUnstaged(report *Report, l *local) {
	for _, v := range report.Violations {
		for _, id := range v.Tickets {
			if !g.store(indexID).has(id) && !l.committed().has(id) && !g.repo.Ignored(frozen.Dir, true) {
				report.notice("ticket " + id + " is not staged; the commit that adds it may hold its frozen files too")
				return
			}
		}
	}
}
