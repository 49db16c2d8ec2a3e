package pattern

import (
	"slices"
	"strings"
	"unicode"
)

// A state is a place in each of two patterns, and what the path's last segment
// is so far: a real path has no empty, "." or ".." segment.
type state struct {
	a, b    int
	segment segment
}

type segment uint8

const (
	empty segment = iota
	oneDot
	twoDots
	named
)

// A visit is a state, and the step by which the search first reached it.
type visit struct {
	state
	from int
	char rune // 0 for a step that reads nothing
}

// commonPath searches the product of two automata for a short path that both accept.
func commonPath(a, b tokens, fold bool) (string, bool) {
	if endsDiffer(a, b, fold) {
		return "", false
	}
	queue := []visit{{from: -1}}
	seen := make([]uint8, (len(a)+1)*(len(b)+1)) // a bit for each kind of segment
	for at := 0; at < len(queue); at++ {
		s := queue[at].state
		if s == (state{len(a), len(b), named}) {
			return spell(queue, at), true
		}
		step := func(next state, char rune) {
			if bits := &seen[next.a*(len(b)+1)+next.b]; *bits&(1<<next.segment) == 0 {
				*bits |= 1 << next.segment
				queue = append(queue, visit{next, at, char})
			}
		}
		for _, skip := range a.skips(s.a) {
			step(state{s.a + skip, s.b, s.segment}, 0)
		}
		for _, skip := range b.skips(s.b) {
			step(state{s.a, s.b + skip, s.segment}, 0)
		}
		if s.a == len(a) || s.b == len(b) {
			continue
		}
		x, y := a[s.a], b[s.b]
		for _, r := range x.examples() + y.examples() {
			if next, ok := s.segment.after(r); ok && x.accepts(r, fold) && y.accepts(r, fold) {
				step(state{s.a + x.advance(), s.b + y.advance(), next}, r)
			}
		}
	}
	return "", false
}

// endsDiffer settles most pairs without a search, by their fixed ends.
func endsDiffer(a, b tokens, fold bool) bool {
	for i := 0; i < min(len(a), len(b)) && a[i].kind == exact && b[i].kind == exact; i++ {
		if !a[i].accepts(b[i].char, fold) {
			return true
		}
	}
	for i, j := len(a)-1, len(b)-1; min(i, j) >= 0 && a[i].kind == exact && b[j].kind == exact; i, j = i-1, j-1 {
		if a[i].char == '/' || b[j].char == '/' { // It may belong to an optional "**/".
			break
		}
		if !a[i].accepts(b[j].char, fold) {
			return true
		}
	}
	return false
}

func spell(queue []visit, at int) string {
	var path []rune
	for ; at >= 0; at = queue[at].from {
		if queue[at].char != 0 {
			path = append(path, queue[at].char)
		}
	}
	slices.Reverse(path)
	return string(path)
}

// match reports whether the automaton accepts path. It follows all its states at once.
func (list tokens) match(path string) bool {
	var states, before []int
	reachedAt := make([]int, len(list)+1) // the step that last reached each state
	step := 1
	var reach func(int)
	reach = func(i int) {
		if reachedAt[i] != step {
			reachedAt[i], states = step, append(states, i)
			for _, skip := range list.skips(i) {
				reach(i + skip)
			}
		}
	}
	reach(0)
	for _, r := range path {
		step, before, states = step+1, states, before[:0]
		for _, i := range before {
			if i < len(list) && list[i].accepts(r, false) {
				reach(i + list[i].advance())
			}
		}
	}
	return reachedAt[len(list)] == step
}

// skips returns how far the automaton can move from i without reading.
func (list tokens) skips(i int) []int {
	switch {
	case i == len(list):
		return nil
	case list[i].kind == optional:
		return []int{3, 1}
	case list[i].advance() == 0:
		return []int{1}
	}
	return nil
}

func (t token) advance() int {
	if t.kind == star || t.kind == deep {
		return 0
	}
	return 1
}

// examples returns enough characters to stand for all that t accepts.
func (t token) examples() string {
	switch {
	case t.kind == exact:
		return string(t.char)
	case t.set != "":
		return t.set
	}
	return "x/"
}

func (t token) accepts(r rune, fold bool) bool {
	switch t.kind {
	case exact:
		return r == t.char || fold && unicode.ToLower(r) == unicode.ToLower(t.char)
	case one, star:
		if fold {
			r = unicode.ToLower(r)
		}
		return r != '/' && (t.set == "" || strings.ContainsRune(t.set, r))
	}
	return t.kind == deep
}

func (s segment) after(r rune) (next segment, ok bool) {
	switch r {
	case '/':
		return empty, s == named
	case '.':
		return min(s+1, named), true
	}
	return named, true
}
