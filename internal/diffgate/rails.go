package diffgate

import (
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
)

// railsAtBase returns the rails that hold from the start of the span to its end.
func (j *judgement) railsAtBase(c git.Change, loosened *loosenings) []frozen.Rail {
	var rails []frozen.Rail
	if !j.ownRails {
		rails = slices.DeleteFunc(j.store(j.tip).railsOn(c), func(r frozen.Rail) bool {
			return loosened.thawed[r.Ticket] || !j.mergedByRun(r.Ticket, loosened).IsZero()
		})
	}
	for _, s := range j.standing {
		rails = append(rails, s.railsOn(c)...)
	}
	return j.counted(c.Path, rails)
}

// railsInCommits returns a function that gives the rails on a change in the
// i-th commit. A rail does not hold in the commit that declares it.
func (j *judgement) railsInCommits(loosened *loosenings) func(i int, c git.Change) []frozen.Rail {
	current, declared := sync.OnceValue(j.currentRails), sync.OnceValue(j.declaredRails)
	return func(i int, c git.Change) (rails []frozen.Rail) {
		if j.ownRails {
			return nil
		}
		commit := &j.commits[i]
		for _, parent := range commit.Parents {
			rails = append(rails, j.store(parent).railsOn(c)...)
		}
		rails = slices.DeleteFunc(append(rails, loosened.stillHeld(i, c)...), func(r frozen.Rail) bool {
			merged := j.mergedByRun(r.Ticket, loosened)
			return !current()[r] || !merged.IsZero() && !commit.Authored.Before(merged)
		})
		for _, r := range j.local.railsDuring(commit, c) {
			if !declared()[r] && j.local.binds(r.Ticket, commit, c) {
				rails = append(rails, r)
			}
		}
		return j.counted(c.Path, rails)
	}
}

// declaredRails returns the rails that git knows of. Any other in the working
// store is not being declared by this span: it would have to be staged.
func (j *judgement) declaredRails() map[frozen.Rail]bool {
	if j.end == workID {
		return railSet(j.local.committed(), j.store(indexID))
	}
	return railSet(j.local.committed(), j.store(j.end))
}

// currentRails returns the rails that trunk has or the span declares. Any other
// that a commit knew has since ended on trunk.
func (j *judgement) currentRails() map[frozen.Rail]bool {
	current := railSet(j.store(j.tip))
	for _, c := range j.commits {
		if storeChanges(c.Changes) == nil {
			continue
		}
		inherited := railSet(j.parentStores(&c)...)
		for _, r := range j.store(c.ID).rails.All() {
			current[r] = current[r] || !inherited[r]
		}
	}
	return current
}

func (j *judgement) parentStores(c *git.Commit) []*store {
	var stores []*store
	for _, parent := range c.Parents {
		stores = append(stores, j.store(parent))
	}
	return stores
}

// counted drops the rails that the policy leaves out. Those over the ledger
// never count, since approving a change would be one more; and where the
// store is judged by its meaning, a wide rail does not stop adding a ticket.
func (j *judgement) counted(path string, rails []frozen.Rail) []frozen.Rail {
	kind := frozen.TrustRoot(path, j.fold)
	rails = slices.DeleteFunc(rails, func(r frozen.Rail) bool { return j.ticket != "" && r.Ticket != j.ticket })
	if len(rails) == 0 || kind == frozen.Ledger || kind == frozen.Store && !j.railsOnly {
		return nil
	}
	return rails
}

// mergedPastRails returns what a merge takes from a side that forked before the
// span declared a rail on it. No commit of that side saw the rail.
func (j *judgement) mergedPastRails(c *git.Commit) (changes []git.Change) {
	if len(c.Parents) < 2 || isUncommitted(c) || j.ownRails {
		return nil
	}
	stores := j.parentStores(c)
	for i, parent := range c.Parents {
		known := railSet(append(slices.Delete(slices.Clone(stores), i, i+1), j.store(j.tip))...)
		isNew := func(r frozen.Rail) bool { return !known[r] }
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
