package depthsignal

import (
	"hash/maphash"
	"math"
	"sync"
)

type role uint8

const (
	message role = iota
	call
	result
)

// A part is one message, tool call or result.
type part struct {
	key  uint64 // the same each time a client repeats the part; 0 if it has no id
	size int32
	role role
}

// A batch is what a run of lines holds.
type batch struct {
	seed   maphash.Seed
	parts  []part
	size   int64 // bytes read
	prose  Signal
	client bool // some line is a known client's record
}

// key names the nth part with this id. Only hashes are kept, so that a long
// session needs little memory.
func key(seed maphash.Seed, id string, n int) uint64 {
	if id == "" {
		return 0
	}
	return maphash.String(seed, id) + uint64(n)
}

func (b *batch) add(r role, id string, n, size int) {
	if size > 0 || r == call {
		b.parts = append(b.parts, part{key(b.seed, id, n), int32(min(size, math.MaxInt32-1)), r})
	}
}

// counted is the most that has been seen under one key. A call shares its key
// with its result, and an Antigravity step with its first call.
type counted struct {
	call int32 // the size of the input plus one, so that 0 means no call
	text int32 // the size of the message or result
}

// A tally sums batches, which may arrive in any order and from any goroutine.
type tally struct {
	seed maphash.Seed
	stop *Thresholds // nil reads to the end

	mu     sync.Mutex
	seen   map[uint64]counted
	sum    Signal
	size   int64
	client bool
}

func newTally(stop *Thresholds) *tally {
	return &tally{seed: maphash.MakeSeed(), stop: stop, seen: map[uint64]counted{}}
}

// take adds b and empties it. It reports whether reading can stop.
func (t *tally) take(b *batch) (done bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range b.parts {
		t.count(p)
	}
	t.sum.Depth += b.prose.Depth
	t.sum.Bytes += b.prose.Bytes
	t.size += b.size
	t.client = t.client || b.client
	*b = batch{seed: b.seed, parts: b.parts[:0]}
	return t.stop != nil && t.sum.Degraded(*t.stop)
}

// count adds what p holds beyond the versions of it that came before.
func (t *tally) count(p part) {
	c := t.seen[p.key]
	if p.role == call {
		if c.call == 0 {
			t.sum.Depth++
			c.call = 1
		}
		t.grow(&c.call, p.size+1)
	} else {
		t.grow(&c.text, p.size)
	}
	if p.key != 0 {
		t.seen[p.key] = c
	}
}

func (t *tally) grow(size *int32, to int32) {
	if to > *size {
		t.sum.Bytes += int64(to - *size)
		*size = to
	}
}

func (t *tally) signal() Signal {
	if !t.client {
		return Signal{Depth: t.sum.Depth, Bytes: t.size}
	}
	return t.sum
}
