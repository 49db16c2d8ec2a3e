package pattern

import (
	"fmt"
	"slices"
)

// maxCoverStates bounds the search of Covers, which contrived patterns make exponential.
const maxCoverStates = 20_000

// Covers reports whether every path that narrow matches is matched by one of wide.
// A name without wildcards counts as a folder unless isFile, which may be nil, says otherwise.
// Patterns that are too intricate to compare do not cover.
func Covers(wide []Pattern, narrow Pattern, fold bool, isFile func(name string) bool) bool {
	if slices.Contains(wide, narrow) {
		return true
	}
	var outer, inner union
	for _, p := range wide {
		if mayShare(Key(p.Prefix(), fold), Key(narrow.Prefix(), fold)) {
			outer = append(outer, p.automata(fold, nil)...)
		}
	}
	inner = narrow.automata(fold, isFile)
	return !escapes(inner, outer)
}

// automata returns one for each choice of p, and one more for what is beneath a name.
func (p Pattern) automata(fold bool, isFile func(name string) bool) (all union) {
	for _, choice := range p.Choices() {
		list := tokenize(Key(string(choice), fold))
		all = append(all, list)
		if name, isName := choice.Name(); isName && (isFile == nil || !isFile(name)) {
			all = append(all, Shape{list}.Text("/").anything().tokens)
		}
	}
	return all
}

// A union accepts what any of its automata does.
type union []tokens

// A position is a state of one automaton of a union.
type position struct{ automaton, at int }

func (u union) start() (positions []position) {
	for i := range u {
		positions = u.reach(positions, position{i, 0})
	}
	return positions
}

// reach adds p, and the positions that follow it without reading.
func (u union) reach(positions []position, p position) []position {
	if slices.Contains(positions, p) {
		return positions
	}
	positions = append(positions, p)
	for _, skip := range u[p.automaton].skips(p.at) {
		positions = u.reach(positions, position{p.automaton, p.at + skip})
	}
	return positions
}

func (u union) read(positions []position, r rune) (next []position) {
	for _, p := range positions {
		if list := u[p.automaton]; p.at < len(list) && list[p.at].accepts(r, false) {
			next = u.reach(next, position{p.automaton, p.at + list[p.at].advance()})
		}
	}
	return next
}

func (u union) accepts(positions []position) bool {
	return slices.ContainsFunc(positions, func(p position) bool { return p.at == len(u[p.automaton]) })
}

// alphabet returns each character that the automata spell, and one that stands for all others.
func (u union) alphabet() []rune {
	const unspelled = 0 // No pattern holds a NUL.
	letters := []rune{'/', '.', unspelled}
	for _, list := range u {
		for _, t := range list {
			if t.kind == exact && !slices.Contains(letters, t.char) {
				letters = append(letters, t.char)
			}
		}
	}
	return letters
}

// escapes reports whether inner may accept a path that outer does not.
func escapes(inner, outer union) bool {
	type progress struct {
		inner, outer []position
		segment      segment
	}
	alphabet := slices.Concat(inner, outer).alphabet()
	queue, seen := []progress{{inner.start(), outer.start(), empty}}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		at := queue[0]
		if at.segment == named && inner.accepts(at.inner) && !outer.accepts(at.outer) || len(seen) > maxCoverStates {
			return true
		}
		for _, r := range alphabet {
			segment, isPath := at.segment.after(r)
			next := progress{inner: inner.read(at.inner, r), segment: segment}
			if !isPath || next.inner == nil {
				continue
			}
			next.outer = outer.read(at.outer, r)
			if key := fmt.Sprint(next); !seen[key] {
				seen[key], queue = true, append(queue, next)
			}
		}
	}
	return false
}
