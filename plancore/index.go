package plancore

import (
	"cmp"
	"iter"
	"slices"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// This file finds the pairs of patterns that might match a common path
// without comparing every pair.
//
// A pattern fixes some of a path's segments, counted from the start or from
// the end, and of each such segment how it starts and how it ends. Every one
// of those facts is a key, and two patterns can only overlap if, fact by
// fact, one's key is a prefix of the other's. Sorting by a key puts such
// patterns next to each other; a join then narrows each group by the next key.

// A shape is what one alternative of a pattern says about a path's segments.
type shape struct {
	ticket     int32 // place in the topological order
	entry      int   // the caller's number for the pattern
	head, tail []segment
	closed     bool // head is the whole path: there is no **
}

// A segment holds the text before its first wildcard and, reversed, the text
// after its last. Without a wildcard both end in a slash, so only an equal
// name extends them.
type segment struct{ start, end string }

const (
	keysPerSegment = 4
	noSuchSegment  = "\x00"
)

func newShape(choice pattern.Pattern, fold bool, ticket int32, entry int) *shape {
	names := strings.Split(pattern.Key(escapesAsWildcards(string(choice)), fold), "/")
	segments := make([]segment, len(names))
	first, last := -1, -1
	for i, name := range names {
		segments[i] = newSegment(name)
		if strings.Contains(name, "**") {
			if first < 0 {
				first = i
			}
			last = i
		}
	}
	s := &shape{ticket: ticket, entry: entry, head: segments, tail: segments, closed: first < 0}
	if !s.closed { // A name with ** in it may start in one segment and end in another.
		s.head = slices.Concat(segments[:first], []segment{{start: segments[first].start}})
		s.tail = slices.Concat([]segment{{end: segments[last].end}}, segments[last+1:])
	}
	return s
}

// escapesAsWildcards turns each escaped character into "?", which matches it too.
func escapesAsWildcards(text string) string {
	for _, escape := range []string{"[*]", "[?]", "[{]"} {
		text = strings.ReplaceAll(text, escape, "?")
	}
	return text
}

func newSegment(name string) segment {
	first := strings.IndexAny(name, "*?")
	if first < 0 {
		return segment{name + "/", reversed(name) + "/"}
	}
	return segment{name[:first], reversed(name[strings.LastIndexAny(name, "*?")+1:])}
}

func reversed(s string) string {
	b := []byte(s)
	slices.Reverse(b)
	return string(b)
}

// key returns the nth fact, or "" if the shape leaves it open.
func (s *shape) key(n int) string {
	place, kind := n/keysPerSegment, n%keysPerSegment
	var seg segment
	switch fromStart := kind%2 == 0; {
	case fromStart && place < len(s.head):
		seg = s.head[place]
	case !fromStart && place < len(s.tail):
		seg = s.tail[len(s.tail)-1-place]
	case s.closed:
		return noSuchSegment
	}
	if kind == 0 || kind == 3 {
		return seg.start
	}
	return seg.end
}

// A join narrows sets of shapes down to candidates. It calls meet with two
// sets whose members might overlap, and stops when meet returns false. The
// sets are sorted by chain, and are one slice when it is paired with itself.
type join struct {
	reach *reach
	meet  func(as, bs []*shape) bool
}

// within pairs a set with itself, from key n on.
func (j join) within(shapes []*shape, n int) bool {
	if len(shapes) < 2 {
		return true
	}
	if exhausted(shapes, n) {
		shapes = j.byChain(shapes)
		return j.meet(shapes, shapes)
	}
	all := sortByKey(shapes, n)
	for key, group := range all.groups() {
		if !j.within(group, n+1) || !j.across(group, all.extending(key, false), n+1) {
			return false
		}
	}
	return true
}

// across pairs the members of one set with those of another, from key n on.
func (j join) across(as, bs []*shape, n int) bool {
	if len(as) == 0 || len(bs) == 0 {
		return true
	}
	if exhausted(as, n) || exhausted(bs, n) {
		return j.meet(j.byChain(as), j.byChain(bs))
	}
	left, right := sortByKey(as, n), sortByKey(bs, n)
	for key, group := range left.groups() {
		if !j.across(group, right.extending(key, true), n+1) {
			return false
		}
	}
	for key, group := range right.groups() {
		if !j.across(left.extending(key, false), group, n+1) {
			return false
		}
	}
	return true
}

func exhausted(shapes []*shape, n int) bool {
	return !slices.ContainsFunc(shapes, func(s *shape) bool {
		return n < keysPerSegment*max(len(s.head), len(s.tail))
	})
}

func (j join) byChain(shapes []*shape) []*shape {
	return slices.SortedFunc(slices.Values(shapes), func(a, b *shape) int {
		return cmp.Or(cmp.Compare(j.reach.chain[a.ticket], j.reach.chain[b.ticket]), cmp.Compare(a.entry, b.entry))
	})
}

// alongside yields the shapes, sorted by chain, whose tickets can run at the
// same time as the given one. It steps over the ticket's own chain.
func (r *reach) alongside(ticket int32, shapes []*shape) iter.Seq[*shape] {
	return func(yield func(*shape) bool) {
		from := sort.Search(len(shapes), func(i int) bool { return r.chain[shapes[i].ticket] >= r.chain[ticket] })
		to := sort.Search(len(shapes), func(i int) bool { return r.chain[shapes[i].ticket] > r.chain[ticket] })
		for _, part := range [][]*shape{shapes[:from], shapes[to:]} {
			for _, s := range part {
				if r.parallel(ticket, s.ticket) && !yield(s) {
					return
				}
			}
		}
	}
}

// A keyed holds shapes in the order of one of their keys.
type keyed struct {
	shapes []*shape
	n      int
}

func sortByKey(shapes []*shape, n int) keyed {
	shapes = slices.Clone(shapes)
	slices.SortFunc(shapes, func(a, b *shape) int { return strings.Compare(a.key(n), b.key(n)) })
	return keyed{shapes, n}
}

// groups yields each key with the shapes that have it.
func (k keyed) groups() iter.Seq2[string, []*shape] {
	return func(yield func(string, []*shape) bool) {
		for rest := k.shapes; len(rest) > 0; {
			key, end := rest[0].key(k.n), 1
			for end < len(rest) && rest[end].key(k.n) == key {
				end++
			}
			if !yield(key, rest[:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}

// extending returns the shapes whose key starts with prefix.
func (k keyed) extending(prefix string, orEqual bool) []*shape {
	rest := k.shapes[sort.Search(len(k.shapes), func(i int) bool {
		key := k.shapes[i].key(k.n)
		return key > prefix || orEqual && key == prefix
	}):]
	return rest[:sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(rest[i].key(k.n), prefix) })]
}
