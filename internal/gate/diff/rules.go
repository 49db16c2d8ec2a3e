package diff

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/sets"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// rulesAtBase returns the rules on a change that hold from the start of the span to its end.
func (j *judgement) rulesAtBase(c git.Change) []decide.Rule {
	var found []decide.Rule
	if j.readsRules() {
		found = slices.DeleteFunc(rulesOn(j.At(j.tip), c), func(r decide.Rule) bool {
			return j.loosened.inEffect[r.Ticket] || j.isCompleted(r.Ticket) && len(j.runCommits()) > 0
		})
	}
	for _, given := range j.given {
		found = append(found, rulesOn(given, c)...)
	}
	return j.counted(found)
}

// rulesInStep returns the rules on a change in the i-th commit: those of its parents, and those
// of the work tree that git does not know. So a rule does not hold in the commit that declares it.
func (j *judgement) rulesInStep(i int, c git.Change) []decide.Rule {
	if !j.readsRules() {
		return nil
	}
	s := j.steps[i]
	found := slices.DeleteFunc(append(j.loosened.stillHeld(i, c), s.rules[c.Path]...), func(r decide.Rule) bool {
		endedOnTrunk := !j.atTip()[r] && !j.declared[r]
		// A run builds on a ticket as soon as it has merged it. The completion is committed later.
		return endedOnTrunk || j.isCompleted(r.Ticket) && j.runCommits()[s.ID]
	})
	for _, r := range j.local.rulesDuring(s.Commit, c) {
		if !j.knownToGit()[r] && j.bindsUncommitted(r, s.Commit, c) {
			found = append(found, r)
		}
	}
	return j.counted(found)
}

// rulesInGit returns the rules that git knows of. Any other in the work tree is
// not being declared by this span: it would have to be staged.
func (j *judgement) rulesInGit() map[decide.Rule]bool {
	if j.end == workID {
		return rules.SetOf(j.local.committed(), j.At(indexID))
	}
	return rules.SetOf(j.local.committed(), j.At(j.end))
}

// isCompleted reports whether a ticket is completed by the end of the span, or in the
// work tree, in a way that can take effect within the span.
func (j *judgement) isCompleted(id string) bool {
	if j.loosening != fromNextCommit {
		return false
	}
	committed, _ := j.At(j.end).Find(id)
	working, _ := j.local.Find(id)
	return committed.Completed || working.Completed
}

// findRunCommits returns the commits of the span that a run made.
func (j *judgement) findRunCommits() map[string]bool {
	made := slices.DeleteFunc(slices.Clone(j.commits), func(c git.Commit) bool { return isUncommitted(&c) })
	if len(made) == 0 {
		return nil
	}
	var ids strings.Builder
	for _, c := range made {
		ids.WriteString(c.ID + "\n")
	}
	out, err := j.repo.Feed(ids.String(),
		"rev-list", "--no-walk", "--stdin", "--fixed-strings", "--grep="+rules.RunTrailer)
	j.Fail(err)
	return sets.Of(strings.Fields(out))
}

// counted keeps the rules that the focus takes in. Those on tests are left to checkTests.
func (j *judgement) counted(found []decide.Rule) []decide.Rule {
	isLeftOut := func(r decide.Rule) bool { return !j.counts(r) || r.Kind == decide.Tests }
	if found = slices.DeleteFunc(found, isLeftOut); len(found) == 0 {
		return nil
	}
	return found
}
