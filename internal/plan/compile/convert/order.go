package convert

import (
	"cmp"
	"slices"

	"github.com/gatehouse/gatehouse/plancore"
)

// order adds the edges that a document implies. Phases follow each other, unless
// it states an order between them. If it states none at all, numbered tasks follow
// each other too, except neighbours marked [P], and tests follow code.
func (l *list) order(tickets []*task) error {
	ordersPhases := l.statesOrder && slices.ContainsFunc(tickets, func(t *task) bool {
		return slices.ContainsFunc(t.next, func(next *task) bool { return next.phase != t.phase })
	})
	var previous, current []*task
	for i, t := range tickets {
		if i > 0 {
			last := tickets[i-1]
			isNumbered := l.isSequence || t.isNumbered && last.isNumbered
			areParallel := t.isParallel && last.isParallel
			testsAfterCode := t.onlyTests() && !last.onlyTests()
			follows := isNumbered && !areParallel || testsAfterCode
			startsPhase := t.phase != last.lastPhase
			if startsPhase && !ordersPhases || follows && !l.statesOrder {
				previous, current = current, nil
			}
		}
		for _, earlier := range previous {
			if err := l.precede(earlier, t); err != nil {
				return err
			}
		}
		current = append(current, t)
	}
	return nil
}

// orderOverlaps lets tickets that share a file run one after the other, and
// returns the number of edges that this took.
func orderOverlaps(plan *plancore.Plan, tree plancore.Tree) (added int) {
	for round := 0; ; round++ {
		graph := plan.Graph()
		order, cycle := graph.Order()
		if cycle != nil || len(graph.Index) < len(plan.Tickets) {
			return added // Validation reports it.
		}
		overlaps, more := plan.FirstOverlaps(tree)
		if len(overlaps) == 0 {
			return added
		}
		r := earlierOverlaps{rank: ranks(graph.Next, order), latest: map[int]int{}}
		if more && round == 0 {
			r.addEqualScopes(plan, order)
		} else {
			for overlap := range plan.Overlaps(tree) {
				r.add(graph.Index[overlap.A], graph.Index[overlap.B])
			}
		}
		for second, t := range plan.Tickets {
			if first, ok := r.latest[second]; ok && !slices.Contains(graph.Next[first], second) {
				plan.Tickets[first].Edges = append(plan.Tickets[first].Edges, plancore.Edge{To: t.ID})
				added++
			}
		}
	}
}

// earlierOverlaps holds for each ticket the latest one before it that shares a file.
// Waiting for that one often orders the others too.
type earlierOverlaps struct {
	rank   []int
	latest map[int]int
}

func (r earlierOverlaps) add(first, second int) {
	if r.rank[first] > r.rank[second] {
		first, second = second, first
	}
	if rival, ok := r.latest[second]; first != second && (!ok || r.rank[first] > r.rank[rival]) {
		r.latest[second] = first
	}
}

// addEqualScopes spares listing every pair when very many tickets name one file.
func (r earlierOverlaps) addEqualScopes(plan *plancore.Plan, order []int) {
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(r.rank[a], r.rank[b]) })
	last := map[string]int{}
	for _, at := range order {
		for _, text := range plan.Tickets[at].Scope {
			if earlier, ok := last[text]; ok {
				r.add(earlier, at)
			}
			last[text] = at
		}
	}
}

// ranks numbers the tickets in the document's order, except that one comes after
// its predecessors wherever those stand.
func ranks(next [][]int, order []int) []int {
	n := len(order)
	earliest, rank := make([]int, n), make([]int, n)
	for place, at := range order {
		earliest[at] = max(earliest[at], at)
		rank[at] = earliest[at]*n + place
		for _, to := range next[at] {
			earliest[to] = max(earliest[to], earliest[at])
		}
	}
	return rank
}
