package plancore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// A FrozenScope is a pattern in a ticket's scope of which every path is frozen
// when the ticket runs, so that its builder would be refused.
type FrozenScope struct {
	ID    string `json:"id"`
	Scope string `json:"scope"`
	// By names what freezes it, such as "rail test/** (ticket T1)".
	By string `json:"by"`
}

func (f FrozenScope) String() string {
	return fmt.Sprintf("%s: scope '%s' is frozen by %s; take it out of the scope, "+
		"or let the ticket run before the one that freezes it", f.ID, f.Scope, f.By)
}

// FrozenScopes returns the scopes that are frozen as a whole; one that merely
// has frozen files in it is ordinary. The slice is never nil.
//
// A ticket is bound by its own rails and by those of tickets that can run
// beside it: a predecessor's have ended, and a successor's wait for it.
// frozenBy says what outside the plan freezes a path, or "". It may be nil.
func (p *Plan) FrozenScopes(tree Tree, frozenBy func(path string) string) []FrozenScope {
	scopes := p.entries(func(t *Ticket) []string { return t.Scope })
	var probes []probe
	for i, scope := range scopes {
		for _, path := range tree.samples(scope) {
			probes = append(probes, probe{scope: i, ticket: scope.ticket, path: path})
			if frozenBy != nil {
				probes[len(probes)-1].by = frozenBy(path)
			}
		}
	}
	p.applyRails(probes, tree.Fold)

	free := make([]bool, len(scopes))
	for _, probe := range probes {
		free[probe.scope] = free[probe.scope] || probe.by == ""
	}
	found := []FrozenScope{}
	for _, probe := range probes {
		if !free[probe.scope] {
			found = append(found, FrozenScope{p.Tickets[probe.ticket].ID, scopes[probe.scope].text, probe.by})
			free[probe.scope] = true
		}
	}
	return found
}

// A probe is one sample path of a scope, and what freezes it.
type probe struct {
	scope, ticket int
	path, by      string
}

// applyRails marks the probes that the plan's own rails freeze.
func (p *Plan) applyRails(probes []probe, fold bool) {
	rails := p.entries(func(t *Ticket) []string { return t.Rails })
	if len(rails) == 0 {
		return
	}
	try := func(probe *probe, rail entry) bool {
		if probe.by == "" && rail.pattern.Match(probe.path, fold) {
			probe.by = fmt.Sprintf("rail %s (ticket %s)", rail.text, p.Tickets[rail.ticket].ID)
		}
		return probe.by != ""
	}
	own := make([][]entry, len(p.Tickets))
	for _, rail := range rails {
		own[rail.ticket] = append(own[rail.ticket], rail)
	}
	r := newReach(p.Graph())
	paths := make([]*shape, len(probes))
	for i := range probes {
		for _, rail := range own[probes[i].ticket] {
			try(&probes[i], rail)
		}
		paths[i] = newShape(pattern.Pattern(probes[i].path), fold, r.place[probes[i].ticket], i)
	}
	meet := func(as, bs []*shape) bool {
		for _, a := range as {
			for b := range r.alongside(a.ticket, bs) {
				if try(&probes[a.entry], rails[b.entry]) {
					break
				}
			}
		}
		return true
	}
	join{r, meet}.across(paths, r.shapes(rails, fold, func(string) bool { return true }), 0)
}

// samples returns paths of a scope with each wildcard filled by characters that
// no rail spells, both briefly and deeply. Only a rail that is at least as wide
// as the scope matches them all.
func (t Tree) samples(scope entry) []string {
	const x = "\uE000" // for private use
	var paths []string
	for _, choice := range scope.choices {
		text := string(choice)
		if name, ok := choice.Name(); ok && !t.isDir(name) {
			paths = append(paths, name)
			continue
		} else if ok {
			text += "/**"
		}
		text = escapesAsWildcards(text)
		// One sample lets "**" match as little as it can, and the other lets it cross folders.
		brief := strings.ReplaceAll(strings.ReplaceAll("/"+text, "/**/", "/")[1:], "**", "*")
		deep := strings.ReplaceAll(text, "**", "*/*/*")
		for _, sample := range slices.Compact([]string{brief, deep}) {
			paths = append(paths, strings.ReplaceAll(strings.ReplaceAll(sample, "*", x+x+x), "?", x))
		}
	}
	return paths
}
