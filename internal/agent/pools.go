package agent

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/gatehouse/gatehouse/internal/settings"
)

const (
	firstPause   = time.Second
	longestPause = 5 * time.Minute
)

func defaultCap(pool string) int {
	switch pool {
	case commandName:
		return math.MaxInt32
	case "gemini-flash":
		return 8
	case "gpt-oss":
		return 2
	}
	return 4
}

// A pool is the models that share a limit.
type pool struct {
	limit, running, started int
	pause                   time.Duration // the latest, doubled by each rate limit in a row
	pausedAt                time.Time
}

func (p *pool) load() float64 { return float64(p.running) / float64(p.limit) }

type pools struct {
	mu       sync.Mutex
	byName   map[string]*pool
	released chan struct{} // closed and replaced at each release
}

// A slot is room for one session.
type slot struct {
	model settings.Model
	taken time.Time
}

func newPools(caps map[string]int) *pools {
	ps := &pools{byName: map[string]*pool{}, released: make(chan struct{})}
	for name, limit := range caps {
		if limit > 0 {
			ps.byName[name] = &pool{limit: limit}
		}
	}
	return ps
}

// acquire waits for room for one of the models.
func (ps *pools) acquire(ctx context.Context, models []settings.Model) (*slot, error) {
	for ctx.Err() == nil {
		taken, released, wait := ps.take(models)
		if taken != nil {
			return taken, nil
		}
		select {
		case <-ctx.Done():
		case <-released:
		case <-time.After(wait):
		}
	}
	return nil, context.Cause(ctx)
}

// take picks the least loaded open pool, the first among equals. Failing that,
// it says when to try again.
func (ps *pools) take(models []settings.Model) (taken *slot, released <-chan struct{}, wait time.Duration) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	var best *pool
	wait = longestPause
	for _, m := range models {
		p := ps.byName[m.Pool]
		if p == nil {
			p = &pool{limit: defaultCap(m.Pool)}
			ps.byName[m.Pool] = p
		}
		if left := time.Until(p.pausedAt.Add(p.pause)); left > 0 {
			wait = min(wait, left)
		} else if p.running < p.limit && (best == nil || p.load() < best.load()) {
			best, taken = p, &slot{model: m, taken: time.Now()}
		}
	}
	if best != nil {
		best.running++
		best.started++
	}
	return taken, ps.released, wait
}

// release frees a slot and returns its pool's pause. Sessions that began before
// the latest pause tell nothing new, so a burst of refusals counts once.
func (ps *pools) release(s *slot, limited bool) time.Duration {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	p := ps.byName[s.model.Pool]
	p.running--
	switch {
	case !s.taken.After(p.pausedAt):
	case limited:
		p.pause, p.pausedAt = min(max(2*p.pause, firstPause), longestPause), time.Now()
	default:
		p.pause = 0
	}
	close(ps.released)
	ps.released = make(chan struct{})
	return p.pause
}

func (ps *pools) requests() map[string]int {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	counts := map[string]int{}
	for name, p := range ps.byName {
		if p.started > 0 {
			counts[name] = p.started
		}
	}
	return counts
}
