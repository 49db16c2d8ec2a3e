package agent

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gatehouse/gatehouse/internal/proc"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// ErrLimit means that a fleet starts no session, because it has spent what it may.
var ErrLimit = errors.New("reached its limit")

// Limits bound what a fleet spends. Zero is no limit.
type Limits struct {
	Sessions int
	CostUSD  float64
}

// Limit bounds the fleet's spending. It must be called before any session. Under a
// limit of cost only the clients that report a cost are used: it returns whether
// that leaves some out, and fails if it leaves none.
func (f *Fleet) Limit(limits Limits) (narrowed bool, err error) {
	f.budget.limits = limits
	if limits.CostUSD == 0 {
		return false, nil
	}
	priced := filter(f.models, func(m settings.Model) bool { return m.Agent == "claude" })
	if len(priced) == 0 {
		return false, errors.New("a limit of cost cannot be kept, because only claude reports what a session costs\n" +
			"Use claude, or give --max-sessions N with --max-cost 0")
	}
	narrowed, f.models = len(priced) < len(f.models), priced
	return narrowed, nil
}

// Sessions returns how many sessions count against the limit. One that its provider turned away does not.
func (f *Fleet) Sessions() int {
	f.budget.mu.Lock()
	defer f.budget.mu.Unlock()
	return f.budget.sessions
}

// StopBuilding makes every builder that has not started yet fail with the reason.
func (f *Fleet) StopBuilding(reason error) {
	f.budget.mu.Lock()
	defer f.budget.mu.Unlock()
	f.budget.noBuilders = reason
}

// A budget admits sessions until a limit is reached.
type budget struct {
	mu      sync.Mutex
	settled *sync.Cond // signals the end of a session
	limits  Limits

	sessions, running int
	cost, dearest     float64 // of the sessions that have ended: their sum, and the highest
	isCostUnknown     bool
	noBuilders        error
}

func newBudget() *budget {
	b := &budget{}
	b.settled = sync.NewCond(&b.mu)
	return b
}

// take admits one session. A session's cost is known only at its end, so under a
// limit of cost it waits while those at work might use up the rest.
func (b *budget) take(ctx context.Context, role Role) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	for b.limits.CostUSD > 0 && b.running > 0 && !b.affords(b.running+1) {
		b.settled.Wait() // Those sessions end with ctx too.
	}
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case role == Builder && b.noBuilders != nil:
		return b.noBuilders
	case b.limits.Sessions > 0 && b.sessions >= b.limits.Sessions:
		return fmt.Errorf("%w of sessions (%d)", ErrLimit, b.limits.Sessions)
	case b.limits.CostUSD > 0 && b.cost >= b.limits.CostUSD:
		return fmt.Errorf("%w of cost ($%.2f of $%.2f)", ErrLimit, b.cost, b.limits.CostUSD)
	case b.limits.CostUSD > 0 && b.isCostUnknown:
		return fmt.Errorf("%w of cost, for all it knows: a session reported no cost, so use --max-sessions", ErrLimit)
	}
	b.sessions++
	b.running++
	return nil
}

// affords reports whether the rest would pay for n sessions like the dearest so far.
func (b *budget) affords(n int) bool {
	return b.dearest > 0 && b.cost+float64(n)*b.dearest <= b.limits.CostUSD
}

// settle ends a session that take admitted.
func (b *budget) settle(cost float64, failure error, wasTurnedAway bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.running--
	if wasTurnedAway {
		b.sessions--
	}
	// A session that ran out of time was killed before it could report.
	didWork := failure == nil || errors.Is(failure, proc.ErrTimeout)
	b.isCostUnknown = b.isCostUnknown || didWork && cost == 0
	b.cost, b.dearest = b.cost+cost, max(b.dearest, cost)
	b.settled.Broadcast()
}

// costLeft returns what a session may still spend, or 0 if there is no limit.
func (b *budget) costLeft() float64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.limits.CostUSD == 0 {
		return 0
	}
	const cent = 0.01
	return max(b.limits.CostUSD-b.cost, cent)
}
