package plancore

import (
	"slices"

	"github.com/gatehouse/gatehouse/ticket"
)

// A reach answers whether one ticket must finish before another starts.
// Tickets are named by their place in a topological order, so edges only
// lead to higher numbers.
type reach struct {
	place []int32 // by position in the plan
	next  [][]int32
	// chain splits the graph into paths. Tickets on one path are ordered,
	// which settles most questions about long plans at once.
	chain []int32
	// alone marks the tickets that nothing runs beside.
	alone []bool
	// blocks[b][v] has a bit for each of the tickets 64b to 64b+63 that v
	// reaches. A block is computed when it is first asked about.
	blocks [][]uint64
}

func newReach(graph *ticket.Graph) *reach {
	n := len(graph.Next)
	r := &reach{
		place: make([]int32, n), next: make([][]int32, n), chain: make([]int32, n), blocks: make([][]uint64, n/64+1),
	}
	order, _ := graph.Order()
	for place, at := range order {
		r.place[at] = int32(place)
	}
	for place, at := range order {
		for _, to := range graph.Next[at] {
			r.next[place] = append(r.next[place], r.place[to])
		}
	}
	r.findChains()
	r.findAlone()
	return r
}

// findChains extends each path to the free successor with the longest way to go.
func (r *reach) findChains() {
	next, n := r.next, len(r.next)
	height := make([]int32, n)
	for v := n - 1; v >= 0; v-- {
		r.chain[v] = int32(v)
		for _, w := range next[v] {
			height[v] = max(height[v], height[w]+1)
		}
	}
	for v := range next {
		best := int32(-1)
		for _, w := range next[v] {
			if free := r.chain[w] == w; free && (best < 0 || height[w] > height[best]) {
				best = w
			}
		}
		if best >= 0 {
			r.chain[best] = r.chain[v]
		}
	}
}

// findAlone marks the tickets that nothing runs beside, from two facts. All earlier
// tickets reach v if each has a successor no later than v. And v reaches all
// later tickets if each has a predecessor no earlier than v.
func (r *reach) findAlone() {
	n := int32(len(r.next))
	r.alone = make([]bool, n)
	lastPredecessor := slices.Repeat([]int32{-1}, int(n))
	var bound int32
	for v := range n {
		r.alone[v] = bound <= v
		firstSuccessor := n
		for _, w := range r.next[v] {
			firstSuccessor, lastPredecessor[w] = min(firstSuccessor, w), v
		}
		bound = max(bound, firstSuccessor)
	}
	bound = n
	for v := n - 1; v >= 0; v-- {
		r.alone[v] = r.alone[v] && bound >= v
		bound = min(bound, lastPredecessor[v])
	}
}

// parallel reports whether two different tickets can run at the same time.
func (r *reach) parallel(a, b int32) bool {
	if a > b {
		a, b = b, a
	}
	if r.chain[a] == r.chain[b] {
		return false
	}
	return len(r.next[a]) == 0 || r.block(b / 64)[a]&(1<<(b%64)) == 0
}

func (r *reach) block(b int32) []uint64 {
	if r.blocks[b] != nil {
		return r.blocks[b]
	}
	end := min(int32(len(r.next)), b*64+64)
	masks := make([]uint64, end)
	for v := end - 1; v >= 0; v-- {
		for _, w := range r.next[v] {
			if w >= end {
				continue
			}
			masks[v] |= masks[w]
			if w/64 == b {
				masks[v] |= 1 << (w % 64)
			}
		}
	}
	r.blocks[b] = masks
	return masks
}
