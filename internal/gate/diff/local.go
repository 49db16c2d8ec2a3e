package diff

import (
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/sets"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/ticket"
)

// A local is what the work tree knows and history may not: rules that are
// uncommitted or ignored, and the active ticket.
type local struct {
	*rules.InForce
	committed func() *rules.InForce // HEAD's
	whole     func() *rules.InForce // with the tickets' bodies
	earlier   func() *rules.InForce // as if no predecessor had been completed yet

	active string
	since  func() map[string]string   // see rules.Since
	before map[string]map[string]bool // what isMadeSince has found: the commits that each of those has
}

// openLocal reads the work tree's rules. With an error, the result has no tickets.
func (g *gate) openLocal() (*local, error) {
	l := g.newLocal(rules.InWorktree(g.repo))
	return l, l.StoreErr
}

func (g *gate) newLocal(inForce *rules.InForce) *local {
	l := &local{InForce: inForce, before: map[string]map[string]bool{}}
	l.committed = sync.OnceValue(func() *rules.InForce { return g.At(g.head()) })
	l.since = sync.OnceValue(func() map[string]string { return rules.Since(g.repo) })
	l.whole = sync.OnceValue(func() *rules.InForce {
		if l.Store == nil {
			return inForce
		}
		whole, err := ticket.OpenPath(l.Store.Path)
		if g.Fail(err); err != nil {
			return inForce
		}
		return l.WithTickets(whole.Tickets)
	})
	l.earlier = sync.OnceValue(func() *rules.InForce {
		tickets := slices.Clone(l.Tickets)
		for i, t := range tickets {
			if t.Completed {
				tickets[i] = ticket.Ticket{ID: t.ID, Edges: t.Edges, Scope: t.Scope}
			}
		}
		return l.WithTickets(tickets)
	})
	if l.Store != nil {
		// A pointer left over from another branch must not hold up a person's commit.
		if active, err := l.Store.Active(g.repo.Root); err == nil && active != nil {
			l.active = active.ID
		}
	}
	return l
}

// rulesDuring returns the work tree's rules on a change. A commit that is
// already made may have written a successor's tests while that was allowed.
func (l *local) rulesDuring(commit *git.Commit, c git.Change) []decide.Rule {
	if found := rulesOn(l.InForce, c); len(found) == 0 || isUncommitted(commit) {
		return found
	}
	return rulesOn(l.earlier(), c)
}

// bindsUncommitted reports whether a rule that is not committed holds for a change.
func (j *judgement) bindsUncommitted(r decide.Rule, commit *git.Commit, c git.Change) bool {
	if r.Ticket == standingRules {
		return isUncommitted(commit) || j.local.IsBrought(r) && j.Entry(j.base, c.Path).Exists()
	}
	if _, isNoted := j.local.since()[r.Ticket]; !isNoted && j.Entry(j.base, c.Path).Exists() {
		return true // The ticket was written by hand. It may be meant for the files that the span adds, and no others.
	}
	return j.isMadeSince(r.Ticket, commit, c)
}

// wasActive reports whether the active ticket was so when a change was made.
func (j *judgement) wasActive(commit *git.Commit, c git.Change) bool {
	return j.local.active != "" && (os.Getenv(ticket.EnvTicket) != "" || j.isMadeSince(rules.ActiveTicket, commit, c))
}

// isMadeSince reports whether a change was made after our commands added or chose a ticket.
// Of a ticket that was written by hand, that is known only for what is not committed.
func (j *judgement) isMadeSince(id string, commit *git.Commit, c git.Change) bool {
	if isUncommitted(commit) {
		return true
	}
	since := j.resolve(j.local.since()[id])
	if since == "" {
		return false
	}
	if _, listed := j.local.before[since]; !listed {
		commits, err := j.repo.Output("rev-list", since)
		j.Fail(err)
		j.local.before[since] = sets.Of(strings.Fields(commits))
	}
	// A rebase gives an earlier commit a new id, but leaves its content.
	return !j.local.before[since][commit.ID] && j.Entry(since, c.Path) != c.New
}
