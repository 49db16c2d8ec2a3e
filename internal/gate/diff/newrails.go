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
	if !j.readsRules() {
		return
	}
	if !j.onTrunk {
		if rules.StoreChanges(j.net) != nil {
			j.checkUnder(j.newRails(j.tip, j.end), j.net)
		}
		return
	}
	// On trunk, what came before a commit was trunk's already, and may be another person's work.
	for _, c := range j.firstParents() {
		if len(c.Parents) == 0 {
			continue
		}
		changes := c.Changes
		if len(c.Parents) > 1 && !isUncommitted(c) {
			changes = j.diff(c.Parents[0], c.ID)
		}
		if rules.StoreChanges(changes) != nil {
			j.checkUnder(j.newRails(c.Parents[0], c.ID), changes)
			j.forgetUnlessNeeded(c.Parents[0], c.ID)
		}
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
			return !old.Completed && slices.Contains(old.Rails, rail) || t.Completed && j.loosening == fromNextCommit
		})
		t.Completed = false
		tickets = append(tickets, t)
	}
	return rules.Unguarded().WithTickets(tickets)
}

// checkUnder refuses those of some changes that change tests under the given rails.
func (j *judgement) checkUnder(rails *rules.InForce, changes []git.Change) {
	if rails.IsEmpty() {
		return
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
		if !stands(j.verdict(c, railsOn(c))) {
			continue
		}
		if now := j.atEnd(c.Path); now != c.New { // A later commit may have put the tests back.
			c.New = now
			if tests = j.changedTests([]git.Change{c})[0]; len(tests) == 0 {
				continue
			}
		}
		j.refuseTests(c, tests, railsOn(c)...)
	}
}

// atEnd returns what a path holds at the end of the span.
func (j *judgement) atEnd(path string) git.Entry {
	if c, changed := j.netByPath[path]; changed {
		return c.New
	}
	return j.Entry(j.base, path)
}
