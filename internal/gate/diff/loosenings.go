package diff

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// loosenings is what became of the tickets that a span makes protect less.
type loosenings struct {
	steps   []looseStep
	thawed  map[string]bool // tickets whose loosening has taken effect
	excused map[rules.Loosening]bool
	done    map[string]bool      // tickets whose completion is excused
	merged  map[string]time.Time // what mergedByRun has answered
}

// A looseStep is a commit with loosenings that have not taken effect.
type looseStep struct {
	commit  int
	before  *store          // at least the loosened tickets, and their predecessors
	changes []git.Change    // to the store's files
	tickets map[string]bool // the loosened ones
}

func newLoosenings() loosenings {
	return loosenings{thawed: map[string]bool{}, excused: map[rules.Loosening]bool{}, done: map[string]bool{}, merged: map[string]time.Time{}}
}

// noteLoosenings compares the i-th commit's store with its parents'.
func (j *judgement) noteLoosenings(i int) {
	c, l := &j.commits[i], &j.loosened
	changes := storeChanges(c.Changes)
	if changes == nil || len(c.Parents) == 0 {
		return
	}
	step := looseStep{i, j.store(c.Parents[0]), changes, map[string]bool{}}
	for _, loosening := range j.ownLoosenings(c) {
		excused := j.excuses(loosening, step, c.ID)
		l.excused[loosening] = l.excused[loosening] || excused
		l.done[loosening.Ticket] = l.done[loosening.Ticket] || excused && loosening.Completed
		if excused && j.landed {
			l.thawed[loosening.Ticket] = true
		} else {
			step.tickets[loosening.Ticket] = true
		}
	}
	if len(step.tickets) > 0 {
		step.before = j.newStore(true, step.before.withPredecessors(step.tickets))
		l.steps = append(l.steps, step)
	}
}

// ownLoosenings leaves out what a merge only takes over from one side.
func (j *judgement) ownLoosenings(c *git.Commit) []rules.Loosening {
	after := j.store(c.ID).tickets
	own := rules.Loosenings(j.store(c.Parents[0]).tickets, after)
	for _, parent := range c.Parents[1:] {
		theirs := rules.Loosenings(j.store(parent).tickets, after)
		own = slices.DeleteFunc(own, func(l rules.Loosening) bool { return !slices.Contains(theirs, l) })
	}
	return own
}

// stillHeld returns the rails on a change that earlier commits loosened to no effect.
func (l *loosenings) stillHeld(commit int, c git.Change) (rails []rules.Rail) {
	for _, step := range l.steps {
		if step.commit >= commit {
			break
		}
		for _, r := range step.before.railsOn(c) {
			if step.tickets[r.Ticket] && !l.thawed[r.Ticket] {
				rails = append(rails, r)
			}
		}
	}
	return rails
}

// mergedByRun returns when a run merged a ticket that it then completed, or the
// zero time. A run builds on at once, and the completion is committed later.
func (j *judgement) mergedByRun(id string) time.Time {
	at, known := j.loosened.merged[id]
	if known || !j.landed {
		return at
	}
	committed, _ := j.store(j.end).find(id)
	working, _ := j.local.find(id)
	if committed.Completed || working.Completed {
		working, _ = j.local.whole().find(id)
		if entry, found := j.records.lastMerge(id); found && j.records.completes(committed, working) {
			at = entry.Time.Truncate(time.Second) // Dates outlast a rebase; the commit's id does not.
			commit := entry.Detail("commit")
			if i := slices.IndexFunc(j.commits, func(c git.Commit) bool { return c.ID == commit }); i >= 0 {
				at = j.commits[i].Authored
			}
		}
	}
	j.loosened.merged[id] = at
	return at
}

// excuses reports whether a loosening is on record, as the store stands in a commit.
func (j *judgement) excuses(l rules.Loosening, step looseStep, commit string) bool {
	was, _ := step.before.find(l.Ticket)
	is, _ := j.store(commit).find(l.Ticket)
	if l.Completed && j.records.completes(was, is) {
		return true
	}
	return !slices.ContainsFunc(j.blame(l, step, commit), func(v version) bool { return !j.accepts(v) })
}

// blame returns the files behind a loosening: the ticket's own if that changed,
// else all that did, one of which is a new predecessor.
func (j *judgement) blame(l rules.Loosening, step looseStep, commit string) []version {
	var own, all []version
	for _, c := range step.changes {
		v := version{c.Path, j.listing(commit)[c.Path]}
		all = append(all, v)
		if c.Path == ticket.SingleFile || j.holds(c.Old, l.Ticket) || j.holds(v.entry, l.Ticket) {
			own = append(own, v)
		}
	}
	if own == nil {
		return all
	}
	return own
}

// checkStore refuses a store that ends up broken, or loosened without a record.
func (j *judgement) checkStore() {
	net := storeChanges(j.net)
	if net != nil {
		if err := j.storeFault(j.end); err != nil {
			j.report.Violations = append(j.report.Violations, Violation{File: net[0].Path, Type: TrustRoot, Message: untrusted(err)})
			return
		}
	}
	steps := j.loosened.steps
	if net != nil && !j.isLinear() {
		// A merge or a rewrite can lose a rail without any commit removing it.
		whole := looseStep{before: j.store(j.base), changes: net, tickets: map[string]bool{}}
		for _, t := range whole.before.tickets {
			whole.tickets[t.ID] = !j.loosened.thawed[t.ID]
		}
		steps = append(slices.Clone(steps), whole)
	}
	faults := map[version][]string{}
	for _, step := range steps {
		for _, l := range rules.Loosenings(step.before.tickets, j.store(j.end).tickets) {
			if step.tickets[l.Ticket] {
				j.checkLoosening(l, step, faults)
			}
		}
	}
	for v, ways := range faults {
		j.refuse(Violation{File: v.path, Type: TrustRoot, Message: strings.Join(ways, "; ")}, v.entry)
	}
}

func (j *judgement) checkLoosening(l rules.Loosening, step looseStep, faults map[version][]string) {
	// What follows a completion, such as archiving, loosens no further.
	if j.loosened.excused[l] || j.loosened.done[l.Ticket] || j.excuses(l, step, j.end) {
		if !j.landed {
			j.report.notice(fmt.Sprintf("%s; this takes effect once it is merged", l))
		}
		return
	}
	way := l.String()
	if l.Completed {
		way += ", but not by `agb ticket done`"
	}
	for _, v := range j.blame(l, step, j.end) {
		if !j.accepts(v) && !slices.Contains(faults[v], way) {
			faults[v] = append(faults[v], way)
		}
	}
}

// isLinear reports whether the commits lead from base to end in one line.
func (s *span) isLinear() bool {
	return !s.hasMerges() && len(s.commits) > 0 && slices.Equal(s.commits[0].Parents, []string{s.base})
}
