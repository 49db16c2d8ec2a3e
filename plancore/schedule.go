package plancore

import (
	"cmp"
	"slices"

	"github.com/gatehouse/gatehouse/ticket"
)

// Graph returns the plan's edges, by each ticket's position in Tickets.
func (p *Plan) Graph() *ticket.Graph {
	nodes := make([]ticket.Ticket, len(p.Tickets))
	for i := range p.Tickets {
		nodes[i].ID, nodes[i].Edges = p.Tickets[i].ID, p.Tickets[i].Edges
	}
	return ticket.NewGraph(nodes)
}

// cycles returns some cycles that share no ticket, each as a closed path of ids.
// An edge from a ticket to itself is a problem of its own.
func (p *Plan) cycles() [][]string {
	const most = 10
	graph := p.Graph()
	cut := func(drop func(from, to int) bool) {
		for v := range graph.Next {
			graph.Next[v] = slices.DeleteFunc(graph.Next[v], func(to int) bool { return drop(v, to) })
			graph.Prev[v] = slices.DeleteFunc(graph.Prev[v], func(from int) bool { return drop(from, v) })
		}
	}
	cut(func(from, to int) bool { return from == to })
	var cycles [][]string
	shown := make([]bool, len(p.Tickets))
	for _, cycle := graph.Order(); cycle != nil && len(cycles) < most; _, cycle = graph.Order() {
		cycles = append(cycles, p.ids(cycle))
		for _, v := range cycle {
			shown[v] = true
		}
		cut(func(from, _ int) bool { return shown[from] })
	}
	return cycles
}

func (p *Plan) ids(positions []int) []string {
	ids := make([]string, len(positions))
	for i, at := range positions {
		ids[i] = p.Tickets[at].ID
	}
	return ids
}

// A Schedule is how a plan would run with no limit on parallel work.
type Schedule struct {
	// Waves groups the tickets by their longest line of predecessors.
	Waves [][]string `json:"waves"`
	// CriticalPath is a line of tickets that takes as long as the whole plan.
	CriticalPath []string `json:"criticalPath"`
	// Duration is that time, in the unit of the tickets' durations.
	Duration float64 `json:"duration"`
	// Slack is how long each ticket can wait without delaying the plan, and
	// Remaining how long the plan takes from its start; both by its position.
	Slack     []float64 `json:"-"`
	Remaining []float64 `json:"-"`
}

// Schedule returns the plan's waves and critical path.
func (p *Plan) Schedule() Schedule {
	graph := p.Graph()
	order, _ := graph.Order()
	n := len(p.Tickets)
	duration := func(v int) float64 { return cmp.Or(p.Tickets[v].Duration, 1) }
	s := Schedule{Slack: make([]float64, n), Remaining: make([]float64, n)}

	start, wave := make([]float64, n), make([]int, n)
	for _, v := range order {
		for _, w := range graph.Next[v] {
			start[w], wave[w] = max(start[w], start[v]+duration(v)), max(wave[w], wave[v]+1)
		}
	}
	for _, v := range slices.Backward(order) {
		for _, w := range graph.Next[v] {
			s.Remaining[v] = max(s.Remaining[v], s.Remaining[w])
		}
		s.Remaining[v] += duration(v)
		s.Duration = max(s.Duration, s.Remaining[v])
	}
	s.Waves = make([][]string, slices.Max(wave)+1)
	for v := range n {
		s.Waves[wave[v]] = append(s.Waves[wave[v]], p.Tickets[v].ID)
		const rounding = 1e-9
		if slack := s.Duration - start[v] - s.Remaining[v]; slack > rounding*s.Duration {
			s.Slack[v] = slack
		}
	}
	for choice := order; len(choice) > 0; {
		v := slices.MaxFunc(choice, func(a, b int) int { return cmp.Compare(s.Remaining[a], s.Remaining[b]) })
		s.CriticalPath, choice = append(s.CriticalPath, p.Tickets[v].ID), graph.Next[v]
	}
	return s
}
