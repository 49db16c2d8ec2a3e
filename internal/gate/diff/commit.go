package diff

import (
	"cmp"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// Commit judges what git is about to commit, from within a pre-commit hook. The
// ledger entries that let it pass are staged, so they go into the same commit.
func Commit(repo *git.Repo) (*Report, error) {
	g := newGate(repo)
	defer g.Close()
	staged := g.startStaged()
	g.Fail(g.Objects.Start())
	amending := git.Amending()
	l, err := g.openLocal()
	if err != nil {
		staged()
		return &Report{Violations: []Violation{{File: adlc.Dir, Type: TrustRoot, Message: untrusted(err)}}}, nil
	}
	ledger := override.Open(repo.Root)
	_, _ = ledger.PutBack() // What cannot be put back now stays pending.
	g.UseCache(g.head())
	report := g.judgeCommit(staged(), l, amending)
	if !report.Passed() && g.entriesAreStashed(ledger) {
		report.notice("pre-commit has set unstaged ledger entries aside; " +
			"stage them with `git add " + adlc.Dir + "` and commit again")
		return report, g.Err
	}
	g.bypass(report, "commit")
	if report.Passed() && report.uncommittedRecords && g.stageLedger(ledger) {
		report = g.judgeCommit(g.indexDraft(), l, amending)
	}
	g.explainUnstaged(report, l)
	return report, g.Err
}

func (g *gate) judgeCommit(d draft, l *local, amending bool) *Report {
	if rules.RuleChanges(d.fromHead) != nil {
		g.DropCache()
	}
	if amending {
		return g.judgeAmend(d, l)
	}
	return g.judgeDraft(d, l)
}

// judgeAmend judges the commit that will replace HEAD. If trunk has HEAD, the
// rails that it declared hold already, so it stays a step of its own.
func (g *gate) judgeAmend(d draft, l *local) *Report {
	g.DropCache()
	head, parent := g.head(), g.resolve("HEAD^")
	if g.resolve("HEAD^2") != "" || slices.Contains(g.repo.ShallowEdges(), head) {
		return g.judgeDraft(d, l)
	}
	if parent == "" {
		parent = g.emptyTree()
	}
	if g.mergeBase(g.trunk().ID, head) == head {
		return g.judge(g.spanTo(parent, parent, d), atCommitOrPush(), l)
	}
	// What HEAD holds already may be older than a working ticket, so HEAD answers for that.
	replaced := g.span(parent, parent, head)
	suspects := pathsOf(d.fromHead)
	for _, v := range g.judge(replaced, atCommitOrPush(), l).Violations {
		suspects = append(suspects, v.File)
	}
	d.fromHead = git.Compose(replaced.net, d.fromHead)
	d.Parents, d.Changes = []string{parent}, d.fromHead
	report := g.judgeDraft(d, l)
	report.keepOnly(suspects)
	return report
}

// judgeDraft compares with the parent alone, which is all that an honest commit
// needs. Only a suspect one is judged again, with its history since trunk,
// which shows whether it puts a file back or takes trunk's own change.
func (g *gate) judgeDraft(d draft, l *local) *Report {
	parent := d.Parents[0]
	p := atCommitOrPush()
	p.given = g.committedElsewhere(l, parent)
	report := g.judge(g.spanTo(parent, parent, d), p, l)
	suspects := g.broughtByMerge(d.Parents)
	var lostEntries []Violation
	for _, v := range report.Violations {
		suspects = append(suspects, v.File)
		if v.Type == Ledger {
			lostEntries = append(lostEntries, v)
		}
	}
	if report.declaresRails {
		suspects = append(suspects, ticket.Directory) // The branch's earlier commits may have changed tests under them.
	}
	if suspects == nil || !report.Guarded {
		return report
	}
	trunk := g.trunk()
	base, tip := g.mergeBase(trunk.ID, d.Parents...), trunk.ID
	extendsTrunk := base == parent && tip == parent && len(d.Parents) == 1
	if extendsTrunk && !isPublished(trunk) {
		base = g.unpublishedBase(parent, "")
		tip, p.onTrunk = base, true
	}
	if base == "" {
		return report
	}
	g.DropCache()
	whole := g.judge(g.spanTo(base, tip, d), p, l)
	whole.keepOnly(suspects)
	whole.Violations = slices.DeleteFunc(whole.Violations, func(v Violation) bool { // Earlier commits' markers.
		return v.Type == Suppression &&
			!slices.ContainsFunc(report.Violations, func(own Violation) bool { return own.key() == v.key() })
	})
	whole.add(&Report{Violations: lostEntries, uncommittedRecords: report.uncommittedRecords})
	return whole
}

// broughtByMerge returns the paths that the other sides of a merge changed. The
// merge answers for them too, since it can undo them without a change of its own.
func (g *gate) broughtByMerge(parents []string) (paths []string) {
	for _, other := range parents[min(1, len(parents)):] {
		paths = append(paths, pathsOf(g.diff(cmp.Or(g.mergeBase(parents[0], other), parents[0]), other))...)
	}
	return paths
}

// entriesAreStashed reports whether the pre-commit framework has taken entries
// out of the work tree. Writing to the ledger would keep it from restoring them.
func (g *gate) entriesAreStashed(ledger *override.Ledger) bool {
	if os.Getenv("PRE_COMMIT") == "" {
		return false
	}
	pending, err := ledger.Uncommitted()
	g.Fail(err)
	working, err := ledger.Read()
	g.Fail(err)
	return len(pending.Without(working).Entries()) > 0
}

// stageLedger reports whether there was anything to stage: git may ignore the ledger.
func (g *gate) stageLedger(ledger *override.Ledger) bool {
	working, err := ledger.Read()
	g.Fail(err)
	files := slices.DeleteFunc(working.Files(), func(file string) bool {
		return !g.Listing(indexID)[file].Exists() && g.repo.Ignored(file, false)
	})
	g.Fail(g.repo.Stage(files))
	return len(files) > 0
}

// explainUnstaged points out tickets and standing rules that a commit of their files has left behind.
func (g *gate) explainUnstaged(report *Report, l *local) {
	for _, v := range report.Violations {
		isUnstaged := func(r decide.Rule) bool {
			isInGit := slices.Contains(g.At(indexID).On(v.File), r) || slices.Contains(l.committed().On(v.File), r)
			return r.Ticket == standingRules && r.Kind != decide.Tests && !isInGit
		}
		if v.Type == RailEdit && slices.ContainsFunc(l.On(v.File), isUnstaged) && !g.repo.Ignored(settings.File, false) {
			report.notice(settings.File + " is not staged; the commit that adds a rule may hold its frozen files too")
			return
		}
		for _, id := range v.Tickets {
			if l.Has(id) && !g.At(indexID).Has(id) && !l.committed().Has(id) && !g.repo.Ignored(adlc.Dir, true) {
				report.notice("ticket " + id + " is not staged; the commit that adds it may hold its frozen files too")
				return
			}
		}
	}
}
