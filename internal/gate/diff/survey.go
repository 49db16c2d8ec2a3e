package diff

import (
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/suite/suppress"
)

// A step is a commit, with what the committed tickets of its time say about it.
type step struct {
	*git.Commit
	judged []git.Change            // its changes, and those that it merges past a rail
	rails  map[string][]rules.Rail // its parents' rails, by path
	owners map[string][]string     // the open tickets that have a source file in scope, by path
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
		j.inherit(c)
		s := step{Commit: c, judged: c.Changes}
		if !j.ownRails {
			s.judged = slices.Concat(c.Changes, j.mergedPastRails(c))
			s.rails = j.parentRails(c, s.judged)
			j.noteNewRails(c)
			j.noteLoosenings(i)
		}
		if !j.everywhere {
			s.owners = j.ownersIn(c)
		}
		j.steps = append(j.steps, s)
		for _, parent := range c.Parents {
			if lastChild[parent] == i && parent != j.base && parent != j.tip {
				delete(j.stores, parent)
				delete(j.listings, parent)
			}
		}
	}
}

// inherit gives a commit what it leaves alone of its parent's trust root, unread.
func (j *judgement) inherit(c *git.Commit) {
	if len(c.Parents) != 1 {
		return
	}
	j.listings[c.ID] = j.listing(c.Parents[0]).with(c.Changes)
	if storeChanges(c.Changes) == nil {
		j.stores[c.ID] = j.store(c.Parents[0])
	}
}

func (j *judgement) parentStores(c *git.Commit) []*store {
	var stores []*store
	for _, parent := range c.Parents {
		stores = append(stores, j.store(parent))
	}
	return stores
}

func (j *judgement) parentRails(c *git.Commit, changes []git.Change) map[string][]rules.Rail {
	rails := map[string][]rules.Rail{}
	for _, s := range j.parentStores(c) {
		for _, change := range changes {
			if found := s.railsOn(change); found != nil {
				rails[change.Path] = append(rails[change.Path], found...)
			}
		}
	}
	return rails
}

func (j *judgement) noteNewRails(c *git.Commit) {
	if storeChanges(c.Changes) == nil {
		return
	}
	inherited := railSet(j.parentStores(c)...)
	for _, r := range j.store(c.ID).rails.All() {
		if !inherited[r] {
			j.newRails[r] = true
		}
	}
}

func (j *judgement) ownersIn(c *git.Commit) map[string][]string {
	stores := append(j.parentStores(c), j.store(c.ID))
	if !j.landed {
		stores = append(stores, j.store(j.tip))
	}
	owners := map[string][]string{}
	for _, s := range slices.Compact(stores) {
		for _, change := range c.Changes {
			if !change.New.IsFile() || !suppress.Scanned(change.Path) {
				continue
			}
			for _, scope := range s.scopes().Rails(change.Path) {
				owners[change.Path] = append(owners[change.Path], scope.Ticket)
			}
		}
	}
	return owners
}

// mergedPastRails returns what a merge takes from a side that forked before the
// span declared a rail on it. No commit of that side saw the rail.
func (j *judgement) mergedPastRails(c *git.Commit) (changes []git.Change) {
	if len(c.Parents) < 2 || isUncommitted(c) {
		return nil
	}
	stores := j.parentStores(c)
	for i, parent := range c.Parents {
		known := railSet(append(slices.Delete(slices.Clone(stores), i, i+1), j.store(j.tip))...)
		isNew := func(r rules.Rail) bool { return !known[r] }
		if !slices.ContainsFunc(stores[i].rails.All(), isNew) {
			continue
		}
		for _, change := range j.diff(parent, c.ID) {
			// A file that ends as the base has it is trunk's own.
			if _, differs := j.netByPath[change.Path]; differs && slices.ContainsFunc(stores[i].railsOn(change), isNew) {
				changes = append(changes, change)
			}
		}
	}
	return changes
}
