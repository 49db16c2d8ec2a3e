package decide

import (
	"fmt"
	"maps"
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

func (l Loosening) String() string {
	if l.Ticket == "" {
		return l.What
	}
	return fmt.Sprintf("ticket %s: %s", l.Ticket, l.What)
}

// A Tree describes the repository in which patterns are compared, since a name
// without wildcards may be a file or a folder. In the zero Tree nothing exists.
type Tree struct {
	Fold          bool // letter case does not matter
	IsFile, IsDir func(path string) bool
}

// Narrowed describes each standing rule of before that after does not keep. A
// stricter kind of rule keeps a laxer one.
func Narrowed(before, after Standing, tree Tree) []string {
	var ways []string
	compare := func(kind Kind, was, is []string) {
		for _, text := range tree.freed(was, is) {
			ways = append(ways, fmt.Sprintf("%s is removed", Rule{Kind: kind, Pattern: text}))
		}
	}
	compare(Frozen, before.Frozen, after.Frozen)
	compare(AddOnly, before.AddOnly, slices.Concat(after.Frozen, after.AddOnly))
	compare(Tests, before.Tests, slices.Concat(after.Frozen, after.AddOnly, after.Tests))
	return ways
}

// freed returns the patterns of before that match a path which none of after does.
func (t Tree) freed(before, after []string) []string {
	var kept []pattern.Pattern
	for _, text := range after {
		kept = append(kept, normal(text))
	}
	return slices.DeleteFunc(slices.Clone(before), func(text string) bool {
		return pattern.Covers(kept, normal(text), t.Fold, t.IsFile)
	})
}

// Loosenings lists the ways in which the tickets after protect less than those before.
func Loosenings(before, after []ticket.Ticket, tree Tree) []Loosening {
	c := comparison{tree, before, after, ticket.NewGraph(before), ticket.NewGraph(after)}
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
			ways := weakened(old, after[is], tree)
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

func weakened(old, now ticket.Ticket, tree Tree) []string {
	var ways []string
	if !slices.Equal(old.Rails, now.Rails) {
		for _, rail := range tree.freed(old.Rails, now.Rails) {
			ways = append(ways, fmt.Sprintf("the rail %s is removed", rail))
		}
	}
	for _, signal := range lostSignals(old, now) {
		ways = append(ways, fmt.Sprintf("the risk signal %s is removed", signal))
	}
	for _, line := range newPermissions(old.Body, now.Body) {
		ways = append(ways, fmt.Sprintf("%q is added", line))
	}
	return ways
}

func lostSignals(old, now ticket.Ticket) []string {
	samePatterns := slices.Equal(old.Rails, now.Rails) && slices.Equal(old.Scope, now.Scope)
	sameFlags := old.External == now.External && old.MutatesIdentity == now.MutatesIdentity
	if samePatterns && sameFlags && old.Risk == now.Risk && old.Category == now.Category {
		return nil // Assessing every ticket of a large store is slow.
	}
	kept := risk.Assess(now).Signals
	return slices.DeleteFunc(risk.Assess(old).Signals, func(signal string) bool { return slices.Contains(kept, signal) })
}

// newPermissions returns the lines of a ticket's body that allow something, and are new.
func newPermissions(before, after string) (lines []string) {
	if before == after {
		return nil
	}
	known := map[string]bool{}
	for line := range strings.Lines(before) {
		known[strings.TrimSpace(line)] = true
	}
	for line := range strings.Lines(after) {
		line = strings.TrimSpace(line)
		allows := strings.Contains(strings.ToLower(line), "allow-suppression") || MentionsAllowTests(line)
		if allows && !known[line] {
			lines = append(lines, line)
		}
	}
	return lines
}

func normal(text string) pattern.Pattern { return pattern.Pattern(pattern.Normalize(text)) }

type comparison struct {
	tree                    Tree
	before, after           []ticket.Ticket
	beforeGraph, afterGraph *ticket.Graph
}

// downstreamOfChanges returns the tickets that may have gained a predecessor or
// a predecessor's scope.
func (c comparison) downstreamOfChanges() map[int]bool {
	var changed []int
	for is, now := range c.after {
		was, existed := c.beforeGraph.Index[now.ID]
		if !existed || mayWriteMore(c.before[was], now) {
			changed = append(changed, is)
		}
	}
	return c.afterGraph.Successors(changed...)
}

func mayWriteMore(old, now ticket.Ticket) bool {
	reopened := old.Completed && !now.Completed
	return reopened || !slices.Equal(old.Edges, now.Edges) || !slices.Equal(old.Scope, now.Scope)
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
	options := pattern.Options{Fold: c.tree.Fold, IsDir: c.tree.IsDir}
	for _, at := range slices.Sorted(maps.Keys(c.afterGraph.Predecessors(is))) {
		for _, scope := range c.after[at].Scope {
			if known[scope] || c.after[at].Completed {
				continue
			}
			for _, rail := range c.before[was].Rails {
				if example, ok := pattern.Overlap(normal(scope), normal(rail), options); ok {
					const format = "its predecessor %s unfreezes part of the rail %s, such as %s"
					ways = append(ways, fmt.Sprintf(format, c.after[at].ID, rail, example))
				}
			}
		}
	}
	return ways
}
