package ticket

import "slices"

// A Graph is the edges of a list of tickets, by position in that list. Edges to
// unknown tickets are left out.
type Graph struct {
	Index      map[string]int // by id
	Next, Prev [][]int
}

// NewGraph returns the graph of tickets.
func NewGraph(tickets []Ticket) *Graph {
	g := &Graph{
		Index: make(map[string]int, len(tickets)), Next: make([][]int, len(tickets)), Prev: make([][]int, len(tickets)),
	}
	for i := range slices.Backward(tickets) {
		g.Index[tickets[i].ID] = i
	}
	for from := range tickets {
		for _, edge := range tickets[from].Edges {
			if to, known := g.Index[edge.To]; known {
				g.Next[from] = append(g.Next[from], to)
				g.Prev[to] = append(g.Prev[to], from)
			}
		}
	}
	return g
}

// Order returns the tickets with each before its successors. If there is a
// cycle, it returns one instead, as a path that ends where it starts.
func (g *Graph) Order() (order, cycle []int) {
	waiting := make([]int, len(g.Prev))
	for i, before := range g.Prev {
		if waiting[i] = len(before); waiting[i] == 0 {
			order = append(order, i)
		}
	}
	for at := 0; at < len(order); at++ {
		for _, next := range g.Next[order[at]] {
			if waiting[next]--; waiting[next] == 0 {
				order = append(order, next)
			}
		}
	}
	if len(order) == len(waiting) {
		return order, nil
	}
	return nil, g.cycleAmong(waiting)
}

// cycleAmong walks backwards through tickets that still wait, each of which has
// a predecessor that waits too, until it meets one again.
func (g *Graph) cycleAmong(waiting []int) []int {
	var path []int
	place := map[int]int{}
	for at := slices.IndexFunc(waiting, func(n int) bool { return n > 0 }); ; {
		if start, again := place[at]; again {
			cycle := path[start:]
			slices.Reverse(cycle)
			first := slices.Index(cycle, slices.Min(cycle))
			return slices.Concat(cycle[first:], cycle[:first+1])
		}
		place[at], path = len(path), append(path, at)
		at = g.Prev[at][slices.IndexFunc(g.Prev[at], func(i int) bool { return waiting[i] > 0 })]
	}
}

// Successors returns the tickets that run after any of those given, directly or not.
func (g *Graph) Successors(of ...int) map[int]bool { return reach(g.Next, of) }

// Predecessors returns the tickets that run before any of those given, directly or not.
func (g *Graph) Predecessors(of ...int) map[int]bool { return reach(g.Prev, of) }

func reach(edges [][]int, from []int) map[int]bool {
	reached := map[int]bool{}
	queue := slices.Clone(from)
	for at := 0; at < len(queue); at++ {
		for _, next := range edges[queue[at]] {
			if !reached[next] {
				reached[next], queue = true, append(queue, next)
			}
		}
	}
	return reached
}
