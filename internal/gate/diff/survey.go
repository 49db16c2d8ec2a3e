package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/diff/suppress"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// A step is a commit, with what the committed tickets of its time say about it.
type step struct {
	*git.Commit
	judged []git.Change             // its changes, and those that it merges past a rail
	rules  map[string][]decide.Rule // its parents' rules, by path
	owners map[string][]string      // the open tickets that have a source file in scope, by path
}

// survey goes through the commits once, and notes all that their stores say.
// A store is dropped after its last child, so memory does not grow with history.
func (j *judgement) survey() {
	lastChild := map[string]int{}
	for i, c := range j.commits {
		for _, parent := range c.Parents {
			lastChild[parent] = i
		}
	}
	for i := range j.commits {
		c := &j.commits[i]
		if len(c.Parents) == 1 {
			j.At(c.Parents[0]) // Loaded first, so that the commit can inherit it.
			j.Derive(c.ID, c.Parents[0], c.Changes)
		}
		s := step{Commit: c, judged: c.Changes}
		if j.readsRules() {
			s.judged = slices.Concat(c.Changes, j.mergedPastRails(c))
			s.rules = j.parentRules(c, s.judged)
			j.noteDeclared(c)
			j.noteLoosenings(i)
		}
		if j.focus == nil {
			s.owners = j.ownersIn(c)
		}
		j.steps = append(j.steps, s)
		for _, parent := range c.Parents {
			if lastChild[parent] == i && parent != j.base && parent != j.tip {
				j.Forget(parent)
			}
		}
	}
}

func (j *judgement) inParents(c *git.Commit) []*rules.InForce {
	var stores []*rules.InForce
	for _, parent := range c.Parents {
		stores = append(stores, j.At(parent))
	}
	return stores
}

func (j *judgement) parentRules(c *git.Commit, changes []git.Change) map[string][]decide.Rule {
	rails := map[string][]decide.Rule{}
	for _, s := range j.inParents(c) {
		for _, change := range changes {
			if found := rulesOn(s, change); found != nil {
				rails[change.Path] = append(rails[change.Path], found...)
			}
		}
	}
	return rails
}

func (j *judgement) noteDeclared(c *git.Commit) {
	if rules.RuleChanges(c.Changes) == nil {
		return
	}
	inherited := rules.SetOf(j.inParents(c)...)
	for _, r := range j.At(c.ID).All() {
		if !inherited[r] {
			j.declared[r] = true
		}
	}
}

func (j *judgement) ownersIn(c *git.Commit) map[string][]string {
	stores := append(j.inParents(c), j.At(c.ID))
	if j.loosening == onceMerged {
		stores = append(stores, j.At(j.tip))
	}
	owners := map[string][]string{}
	for _, s := range slices.Compact(stores) {
		for _, change := range c.Changes {
			if !change.New.IsFile() || !suppress.Scanned(change.Path) {
				continue
			}
			owners[change.Path] = append(owners[change.Path], s.Owners(change.Path)...)
		}
	}
	return owners
}

// mergedPastRails returns what a merge takes from a side that forked before the
// span declared a rail on it. No commit of that side saw the rail.
func (j *judgement) mergedPastRails(c *git.Commit) (changes []git.Change) {
	if len(c.Parents) < 2 {
		return nil
	}
	stores := j.inParents(c)
	for i, parent := range c.Parents {
		known := rules.SetOf(append(slices.Delete(slices.Clone(stores), i, i+1), j.At(j.tip))...)
		isNew := func(r decide.Rule) bool { return !known[r] }
		if !slices.ContainsFunc(stores[i].All(), isNew) {
			continue
		}
		for _, change := range j.changesTo(c, parent) {
			// A file that ends as the base has it is trunk's own.
			if _, differs := j.netByPath[change.Path]; differs && slices.ContainsFunc(rulesOn(stores[i], change), isNew) {
				changes = append(changes, change)
			}
		}
	}
	return changes
}
