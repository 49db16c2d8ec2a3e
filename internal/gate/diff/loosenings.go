package diff

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/ticket"
)

// loosenings is what became of the rules that a span makes protect less. Its maps
// are keyed by ticket, with standingRules for the settings.
type loosenings struct {
	steps     []looseStep
	inEffect  map[string]bool
	completed map[string]bool
	excused   map[decide.Loosening]bool
}

// standingRules is the ticket of a rule that has none.
const standingRules = ""

// A looseStep is a commit with loosenings that have not taken effect.
type looseStep struct {
	commit   int
	before   *rules.InForce  // at least the loosened tickets, and their predecessors
	changes  []git.Change    // to the store's files
	loosened map[string]bool // by ticket
}

func newLoosenings() loosenings {
	return loosenings{inEffect: map[string]bool{}, completed: map[string]bool{}, excused: map[decide.Loosening]bool{}}
}

// noteLoosenings compares the i-th commit's rules with its parents'.
func (j *judgement) noteLoosenings(i int) {
	c, l := &j.commits[i], &j.loosened
	if rules.RuleChanges(c.Changes) == nil || len(c.Parents) == 0 {
		return
	}
	step := looseStep{i, j.At(c.Parents[0]), rules.StoreChanges(c.Changes), map[string]bool{}}
	note := func(id string, excused bool) {
		if excused && j.loosening == fromNextCommit {
			l.inEffect[id] = true
		} else {
			step.loosened[id] = true
		}
	}
	for _, loosening := range j.ownLoosenings(c) {
		excused := j.excuses(loosening, step, c.ID)
		l.excused[loosening] = l.excused[loosening] || excused
		l.completed[loosening.Ticket] = l.completed[loosening.Ticket] || loosening.Completed
		note(loosening.Ticket, excused)
	}
	was, is := decide.Standing(step.before.Settings.Standing), decide.Standing(j.At(c.ID).Settings.Standing)
	if change, changed := byPath(c.Changes)[settings.File]; changed && decide.Narrowed(was, is, j.Tree(j.base)) != nil {
		note(standingRules, !stands(j.verdict(change, nil)))
	}
	if len(step.loosened) > 0 {
		step.before = step.before.Only(step.loosened)
		l.steps = append(l.steps, step)
	}
}

// ownLoosenings leaves out what a merge only takes over from one side.
func (j *judgement) ownLoosenings(c *git.Commit) []decide.Loosening {
	own := j.loosenings(j.At(c.Parents[0]), c.ID)
	for _, parent := range c.Parents[1:] {
		theirs := j.loosenings(j.At(parent), c.ID)
		own = slices.DeleteFunc(own, func(l decide.Loosening) bool { return !slices.Contains(theirs, l) })
	}
	return own
}

func (j *judgement) loosenings(before *rules.InForce, commit string) []decide.Loosening {
	return decide.Loosenings(before.Tickets, j.At(commit).Tickets, j.Tree(j.base))
}

// stillHeld returns the rules on a change that earlier commits loosened to no effect.
func (l *loosenings) stillHeld(commit int, c git.Change) (held []decide.Rule) {
	for _, step := range l.steps {
		if step.commit >= commit {
			break
		}
		for _, r := range rulesOn(step.before, c) {
			if step.loosened[r.Ticket] && !l.inEffect[r.Ticket] {
				held = append(held, r)
			}
		}
	}
	return held
}

// excuses reports whether a loosening passes, as the store stands in a commit.
func (j *judgement) excuses(l decide.Loosening, step looseStep, commit string) bool {
	return !slices.ContainsFunc(j.blame(l, step, commit), func(c git.Change) bool { return stands(j.verdict(c, nil, l)) })
}

// blame returns the changes behind a loosening, as they stand in a commit.
func (j *judgement) blame(l decide.Loosening, step looseStep, commit string) []git.Change {
	changes := slices.Clone(step.changes)
	for i, c := range changes {
		changes[i].New = j.Listing(commit)[c.Path]
	}
	return j.culprits(l, changes)
}

// culprits returns those changes to a store that are behind a loosening: that of the
// ticket's own file if there is one, else all of them, since one is a new predecessor.
func (j *judgement) culprits(l decide.Loosening, changes []git.Change) (own []git.Change) {
	for _, c := range changes {
		if c.Path == ticket.SingleFile || j.HoldsTicket(c.Old, l.Ticket) || j.HoldsTicket(c.New, l.Ticket) {
			own = append(own, c)
		}
	}
	if own == nil {
		return changes
	}
	return own
}

// checkStore refuses a store that ends up broken, or loosened without a record.
func (j *judgement) checkStore() {
	if net := rules.StoreChanges(j.net); net != nil {
		if err := j.CheckStore(j.end); err != nil {
			broken := Violation{File: net[0].Path, Type: TrustRoot, Message: untrusted(err)}
			j.report.Violations = append(j.report.Violations, broken)
			return
		}
	}
	changes, behind := map[string]git.Change{}, map[string][]decide.Loosening{}
	for _, step := range j.looseSteps() {
		for _, l := range j.loosenings(step.before, j.end) {
			if !step.loosened[l.Ticket] || j.passesWithNotice(l, step) {
				continue
			}
			for _, c := range j.blame(l, step, j.end) {
				if !slices.Contains(behind[c.Path], l) {
					changes[c.Path], behind[c.Path] = c, append(behind[c.Path], l)
				}
			}
		}
	}
	for path, c := range changes {
		j.refuse(c, j.verdict(c, nil, behind[path]...))
	}
}

// looseSteps adds the span as a whole, since a merge or a rewrite can lose a rail
// without any commit removing it.
func (j *judgement) looseSteps() []looseStep {
	net := rules.StoreChanges(j.net)
	if net == nil || j.isLinear() {
		return j.loosened.steps
	}
	whole := looseStep{before: j.At(j.base), changes: net, loosened: map[string]bool{}}
	for _, t := range whole.before.Tickets {
		whole.loosened[t.ID] = !j.loosened.inEffect[t.ID]
	}
	return append(slices.Clone(j.loosened.steps), whole)
}

func (j *judgement) passesWithNotice(l decide.Loosening, step looseStep) bool {
	// What follows a completion, such as archiving, loosens no further.
	passes := j.loosened.excused[l] || j.loosened.completed[l.Ticket] || j.excuses(l, step, j.end)
	if passes && j.loosening == onceMerged {
		j.report.notice(fmt.Sprintf("%s; this takes effect once it is merged", l))
	}
	return passes
}

// isLinear reports whether the commits lead from base to end in one line.
func (s *span) isLinear() bool {
	return !s.hasMerges() && len(s.commits) > 0 && slices.Equal(s.commits[0].Parents, []string{s.base})
}
