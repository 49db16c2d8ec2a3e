package rules

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/risk"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Loosening is a change to the store that only a person may make.
type Loosening struct {
	Ticket    string // the ticket that now protects less
	Completed bool   // the change is that ticket's completion
	What      string
}

func (l Loosening) String() string { return fmt.Sprintf("ticket %s: %s", l.Ticket, l.What) }

// Loosenings lists the ways in which the tickets after protect less than those before.
func Loosenings(before, after []ticket.Ticket) []Loosening {
	c := comparison{before, after, ticket.NewGraph(before), ticket.NewGraph(after)}
	affected := c.downstreamOfChanges()
	var list []Loosening
	for was, old := range before {
		is, exists := c.afterGraph.Index[old.ID]
		switch {
		case old.Completed:
		case !exists:
			list = append(list, Loosening{Ticket: old.ID, What: "it is dropped"})
		case after[is].Completed:
			list = append(list, Loosening{Ticket: old.ID, Completed: true, What: "it is completed"})
		default:
			ways := weakened(old, after[is])
			if affected[is] && len(old.Rails) > 0 {
				ways = append(ways, c.unfrozen(was, is)...)
			}
			for _, what := range ways {
				list = append(list, Loosening{Ticket: old.ID, What: what})
			}
		}
	}
	return list
}

func weakened(old, now ticket.Ticket) []string {
	if slices.Equal(old.Rails, now.Rails) && slices.Equal(old.Scope, now.Scope) && old.Risk == now.Risk && old.Body == now.Body &&
		old.Category == now.Category && old.External == now.External && old.MutatesIdentity == now.MutatesIdentity {
		return nil
	}
	var ways []string
	for _, rail := range old.Rails {
		if !kept(rail, now.Rails) {
			ways = append(ways, fmt.Sprintf("the rail %s is removed", rail))
		}
	}
	signals := risk.Assess(now).Signals
	for _, signal := range risk.Assess(old).Signals {
		if !slices.Contains(signals, signal) {
			ways = append(ways, fmt.Sprintf("the risk signal %s is removed", signal))
		}
	}
	for line := range strings.Lines(now.Body) {
		if line = strings.TrimSpace(line); strings.Contains(strings.ToLower(line), "allow-suppression") && !strings.Contains(old.Body, line) {
			ways = append(ways, fmt.Sprintf("%q is added", line))
		}
	}
	return ways
}

// kept reports whether each choice of a rail is plainly covered by rails.
func kept(rail string, rails []string) bool {
	if slices.Contains(rails, rail) {
		return true
	}
	var wide []pattern.Pattern
	for _, other := range rails {
		wide = append(wide, normal(other).Choices()...)
	}
	return !slices.ContainsFunc(normal(rail).Choices(), func(n pattern.Pattern) bool {
		return !slices.ContainsFunc(wide, func(w pattern.Pattern) bool { return covers(w, n) })
	})
}

// covers reports whether w plainly matches all that n does.
func covers(w, n pattern.Pattern) bool {
	if name, ok := n.Name(); ok && !mayBeFolder(name) && w.Match(name, false) {
		return true
	}
	dir, isTree := strings.CutSuffix(string(w), "/**")
	return w == n || w == "**" || (isTree || w.IsLiteral()) && pattern.Pattern(dir).IsLiteral() && strings.HasPrefix(string(n), dir+"/")
}

// mayBeFolder takes only a name with an extension for a file.
func mayBeFolder(name string) bool { return path.Ext(name) == "" || path.Ext(name) == path.Base(name) }

func normal(text string) pattern.Pattern { return pattern.Pattern(pattern.Normalize(text)) }

type comparison struct {
	before, after           []ticket.Ticket
	beforeGraph, afterGraph *ticket.Graph
}

// downstreamOfChanges returns the tickets that may have gained a predecessor or
// a predecessor's scope.
func (c comparison) downstreamOfChanges() map[int]bool {
	var changed []int
	for is, now := range c.after {
		was, existed := c.beforeGraph.Index[now.ID]
		if !existed || !slices.Equal(c.before[was].Edges, now.Edges) || !slices.Equal(c.before[was].Scope, now.Scope) ||
			c.before[was].Completed && !now.Completed {
			changed = append(changed, is)
		}
	}
	return c.afterGraph.Successors(changed...)
}

// unfrozen describes each new scope of an open predecessor that reaches into a
// ticket's rails.
func (c comparison) unfrozen(was, is int) []string {
	known := map[string]bool{}
	for at := range c.beforeGraph.Predecessors(was) {
		for _, scope := range c.before[at].Scope {
			known[scope] = known[scope] || !c.before[at].Completed
		}
	}
	var ways []string
	options := pattern.Options{Fold: true, IsDir: mayBeFolder}
	for _, at := range slices.Sorted(maps.Keys(c.afterGraph.Predecessors(is))) {
		for _, scope := range c.after[at].Scope {
			if known[scope] || c.after[at].Completed {
				continue
			}
			for _, rail := range c.before[was].Rails {
				if example, ok := pattern.Overlap(normal(scope), normal(rail), options); ok {
					ways = append(ways, fmt.Sprintf("its predecessor %s unfreezes part of the rail %s, such as %s", c.after[at].ID, rail, example))
				}
			}
		}
	}
	return ways
}
