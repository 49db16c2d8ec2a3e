package diffgate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// An offence is a file's way from what it had to stay at to what it now holds.
type offence struct {
	git.Change
	rails []frozen.Rail
}

// checkFiles judges the files that rails freeze, the settings and the hooks.
// The net change answers for the base's rules, whatever merges did; the commits
// answer for the rules that begin on the way.
func (j *judgement) checkFiles(loosened *loosenings) {
	offences, settled := j.walk(loosened)
	net := byPath(j.net)
	if j.hasMerges() {
		maps.DeleteFunc(offences, func(path string, o offence) bool { return !j.survives(o, net) })
	}
	for _, c := range j.net {
		rails := j.railsAtBase(c, loosened)
		if rails != nil || !settled[c.Path] && j.weakens(c) != "" {
			offences[c.Path] = offence{c, append(rails, offences[c.Path].rails...)}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(offences)) {
		o := offences[path]
		if _, changed := net[path]; !changed && j.railsAtBase(o.Change, loosened) != nil || j.accepts(version{path, o.New}) {
			continue
		}
		if o.rails != nil {
			j.refuse(railViolation(o), o.New)
		} else {
			j.refuse(Violation{File: path, Type: TrustRoot, Message: j.weakens(o.Change)}, o.New)
		}
	}
}

// walk follows each file through the commits. An offence ends when the file is
// put back or approved; settled holds the files that were approved on the way.
func (j *judgement) walk(loosened *loosenings) (open map[string]offence, settled map[string]bool) {
	open, settled = map[string]offence{}, map[string]bool{}
	railsIn := j.railsInCommits(loosened)
	for i := range j.commits {
		for _, c := range j.commits[i].Changes {
			o, isOpen := open[c.Path]
			if !isOpen {
				o = offence{c, railsIn(i, c)}
			}
			o.New = c.New
			switch {
			case o.Old == o.New || o.rails == nil && j.weakens(o.Change) == "":
				delete(open, c.Path)
			case j.accepts(version{c.Path, c.New}):
				delete(open, c.Path)
				settled[c.Path] = true
			default:
				open[c.Path] = o
			}
		}
	}
	return open, settled
}

// survives reports whether the span ends with an offence's content, which a
// merge may have dropped for the other side's.
func (j *judgement) survives(o offence, net map[string]git.Change) bool {
	if c, changed := net[o.Path]; changed {
		return c.New == o.New
	}
	objects, err := j.objects.Get(j.base + ":" + o.Path)
	j.note(err)
	return objects[0].ID == o.New.ID
}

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

// weakens says how a change relaxes the settings or switches a hook off, or "".
func (j *judgement) weakens(c git.Change) string {
	switch kind := frozen.TrustRoot(c.Path, j.fold); {
	case j.railsOnly:
	case j.sealed && kind != frozen.None:
		return "it is part of " + string(kind)
	case kind == frozen.Settings:
		before, err := settings.Parse(j.content(c.Old))
		if err != nil {
			before = settings.Default()
		}
		after, err := settings.Parse(j.content(c.New))
		if err != nil {
			return fmt.Sprintf("it cannot be read: %v", err)
		}
		return strings.Join(settings.Relaxed(before, after), "; ")
	case hooks.IsConfig(c.Path):
		return hooks.Weakened(c.Path, j.content(c.Old), j.content(c.New))
	}
	return ""
}
