package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
	"github.com/gatehouse/gatehouse/ticket"
)

// checkNewRails refuses a change that declares a rail and also changes trunk's tests under it.
// A rail holds only from the next commit, so a squash would otherwise hide what was done to them.
func (j *judgement) checkNewRails() {
	switch {
	case !j.readsRules():
	case j.onTrunk:
		for _, c := range j.firstParents() {
			j.checkDeclaringCommit(c)
		}
	case rules.StoreChanges(j.net) != nil:
		for _, o := range j.testsChangedUnder(j.newRails(j.tip, j.end), j.net) {
			j.refuseTests(o.Change, o.tests, o.rules...)
		}
	}
}

// checkDeclaringCommit holds one of trunk's own commits to that rule. The commits before it may
// be another person's work, or the same pull request's after a rebase. So a file is refused
// only if both the commit and the span as a whole change its tests.
func (j *judgement) checkDeclaringCommit(c *git.Commit) {
	changes := c.Changes
	if len(c.Parents) > 1 && !isUncommitted(c) {
		changes = j.diff(c.Parents[0], c.ID)
	}
	if len(c.Parents) == 0 || rules.StoreChanges(changes) == nil {
		return
	}
	defer j.forgetUnlessNeeded(c.Parents[0], c.ID)
	rails := j.newRails(c.Parents[0], c.ID)
	found := j.testsChangedUnder(rails, changes)
	if len(found) > 0 && !isUncommitted(c) {
		inCommit := map[string]bool{}
		for _, o := range found {
			inCommit[o.Path] = true
		}
		found = nil
		for _, o := range j.testsChangedUnder(rails, j.net) {
			if inCommit[o.Path] {
				found = append(found, o)
			}
		}
	}
	for _, o := range found {
		j.refuseTests(o.Change, o.tests, o.rules...)
	}
}

// firstParents returns the commits of the span that lie on the line of first parents, newest first.
func (s *span) firstParents() (line []*git.Commit) {
	next := s.end
	for i := range slices.Backward(s.commits) {
		if c := &s.commits[i]; c.ID == next {
			if line = append(line, c); len(c.Parents) > 0 {
				next = c.Parents[0]
			}
		}
	}
	return line
}

func (j *judgement) forgetUnlessNeeded(commits ...string) {
	for _, id := range commits {
		if id != j.base && id != j.tip && id != j.end {
			j.Forget(id)
		}
	}
}

// newRails returns the rails that one commit has and an earlier one has not. A ticket that
// is completed on the way may still have written the tests of its successors.
func (j *judgement) newRails(earlier, later string) *rules.InForce {
	var tickets []ticket.Ticket
	for _, t := range j.At(later).Tickets {
		old, _ := j.At(earlier).Find(t.ID)
		if old.Completed && t.Completed {
			continue
		}
		t.Rails = slices.DeleteFunc(slices.Clone(t.Rails), func(rail string) bool {
			heldAlready := !old.Completed && slices.Contains(old.Rails, rail)
			hasEnded := t.Completed && j.loosening == fromNextCommit
			return heldAlready || hasEnded
		})
		t.Completed = false
		tickets = append(tickets, t)
	}
	return rules.Unguarded().WithTickets(tickets)
}

// A testOffence is a change to the tests of a file, and the new rails on it.
type testOffence struct {
	offence
	tests []ChangedTest
}

// testsChangedUnder returns those of some changes that change tests under the given rails, with no excuse.
func (j *judgement) testsChangedUnder(rails *rules.InForce, changes []git.Change) (found []testOffence) {
	if rails.IsEmpty() {
		return nil
	}
	j.report.declaresRails = true
	railsOn := func(c git.Change) []decide.Rule { return j.counted(rulesOn(rails, c)) }
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return railsOn(c) == nil })
	protecting := j.rulesOnTests()
	for i, tests := range j.changedTests(changes) {
		c := changes[i]
		if len(tests) == 0 || protecting(c.Path) == nil && !testcode.HasTests(c.Path, j.Content(c.Old)) {
			continue // A rail may also freeze a file that is no test, such as a schema.
		}
		if stands(j.verdict(c, railsOn(c))) {
			found = append(found, testOffence{offence{c, railsOn(c)}, tests})
		}
	}
	return found
}
