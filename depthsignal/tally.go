package depthsignal

import (
	"hash/maphash"
	"sync"
)

// A role tells apart the pieces of a conversation that share one id.
type role uint64

const (
	message role = iota
	call
	result
	roles
)

// A part is one message, tool call or result.
type part struct {
	key  uint64 // the same each time a client repeats the part; 0 if it has no id
	size uint32
	call bool
}

// A batch is what a run of lines holds.
type batch struct {
	seed   maphash.Seed
	parts  []part
	size   int64 // bytes read
	prose  Signal
	client bool // some line is a known client's record
}

// key names the nth part with this id and role. Only hashes are kept, so that
// a long session needs little memory.
func key(seed maphash.Seed, r role, id string, n int) uint64 {
	if id == "" {
		return 0
	}
	return maphash.String(seed, id) + uint64(n)*uint64(roles) + uint64(r)
}

func (b *batch) add(r role, id string, n, size int) {
	if size > 0 || r == call {
		b.parts = append(b.parts, part{key(b.seed, r, id, n), uint32(size), r == call})
	}
}

// A tally sums batches, which may arrive in any order and from any goroutine.
type tally struct {
	seed    maphash.Seed
	stop    *Thresholds // nil reads to the end
	pending uint64

	mu     sync.Mutex
	sizes  map[uint64]uint32 // the fullest version seen of each part
	sum    Signal
	size   int64
	client bool
}

func newTally(stop *Thresholds, p Pending) *tally {
	t := &tally{seed: maphash.MakeSeed(), stop: stop, sizes: map[uint64]uint32{}}
	t.pending = key(t.seed, call, p.ID, 0)
	if p.Include {
		t.sum.Depth = 1
	}
	return t
}

// take adds b and empties it. It reports whether reading can stop.
func (t *tally) take(b *batch) (done bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range b.parts {
		counted, repeated := t.sizes[p.key]
		if p.key != 0 {
			if p.key == t.pending || repeated && p.size <= counted {
				continue
			}
			t.sizes[p.key] = p.size
		}
		t.sum.Bytes += int64(p.size - counted)
		if p.call && !repeated {
			t.sum.Depth++
		}
	}
	t.sum.Depth += b.prose.Depth
	t.sum.Bytes += b.prose.Bytes
	t.size += b.size
	t.client = t.client || b.client
	*b = batch{seed: b.seed, parts: b.parts[:0]}
	return t.stop != nil && t.sum.Degraded(*t.stop)
}

func (t *tally) signal() Signal {
	if !t.client {
		return Signal{Depth: t.sum.Depth, Bytes: t.size}
	}
	return t.sum
}
