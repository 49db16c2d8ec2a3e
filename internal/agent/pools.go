package agent

import (
	"context"
	"math"
	"slices"
	"sort"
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
	mu     sync.Mutex
	byName map[string]*pool
	line   []*Turn // the most urgent first, then the oldest
}

// A Turn is a place in the line for the pools.
type Turn struct {
	models  []settings.Model
	urgency float64
	served  chan *slot
}

// A slot is room for one session.
type slot struct {
	model settings.Model
	taken time.Time
}

func newPools(caps map[string]int) *pools {
	ps := &pools{byName: map[string]*pool{}}
	for name, limit := range caps {
		if limit > 0 {
			ps.byName[name] = &pool{limit: limit}
		}
	}
	return ps
}

// join queues a turn, which is served when the pool of one of the models has room.
func (ps *pools) join(models []settings.Model, urgency float64) *Turn {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	turn := &Turn{models, urgency, make(chan *slot, 1)}
	at := sort.Search(len(ps.line), func(i int) bool { return ps.line[i].urgency < urgency })
	ps.line = slices.Insert(ps.line, at, turn)
	ps.serve()
	return turn
}

// await returns a turn's slot, or gives the turn up when ctx ends.
func (ps *pools) await(ctx context.Context, turn *Turn) (*slot, error) {
	if ctx.Err() == nil {
		select {
		case taken := <-turn.served:
			return taken, nil
		case <-ctx.Done():
		}
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.line = slices.DeleteFunc(ps.line, func(t *Turn) bool { return t == turn })
	if len(turn.served) > 0 {
		ps.free(<-turn.served)
	}
	return nil, context.Cause(ctx)
}

// giveBack frees a slot in which no session ran.
func (ps *pools) giveBack(s *slot) {
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.free(s)
}

// free is giveBack for a caller that holds the lock.
func (ps *pools) free(s *slot) {
	p := ps.byName[s.model.Pool]
	p.running, p.started = p.running-1, p.started-1
	ps.serve()
}

// serve gives each turn in line the least loaded of its open pools, the first
// among equals. The caller holds the lock.
func (ps *pools) serve() {
	ps.line = slices.DeleteFunc(ps.line, func(turn *Turn) bool {
		var best *pool
		var model settings.Model
		for _, m := range turn.models {
			p := ps.byName[m.Pool]
			if p == nil {
				p = &pool{limit: defaultCap(m.Pool)}
				ps.byName[m.Pool] = p
			}
			isOpen := p.running < p.limit && time.Since(p.pausedAt) >= p.pause
			if isOpen && (best == nil || p.load() < best.load()) {
				best, model = p, m
			}
		}
		if best != nil {
			best.running, best.started = best.running+1, best.started+1
			turn.served <- &slot{model: model, taken: time.Now()}
		}
		return best != nil
	})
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
		time.AfterFunc(p.pause, func() {
			ps.mu.Lock()
			defer ps.mu.Unlock()
			ps.serve()
		})
	default:
		p.pause = 0
	}
	ps.serve()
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
