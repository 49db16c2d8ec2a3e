package plancore

import (
	"cmp"
	"fmt"
	"iter"
	"sort"
	"strings"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// MaxOverlaps is the most pairs that FirstOverlaps returns. A plan of n tickets
// can have n² of them, and the first thousand show what is wrong.
const MaxOverlaps = 1000

// A Tree describes the repository in which patterns are compared.
type Tree struct {
	// Fold says that the repository ignores letter case.
	Fold bool
	// IsDir reports whether the repository has a folder. Nil means it has none.
	IsDir func(name string) bool
}

// An Overlap is two tickets that can run at the same time and change one file.
// A comes before B in the plan.
type Overlap struct {
	A string `json:"a"`
	B string `json:"b"`
	// Path matches both Scopes, which are a pattern of A and one of B.
	Path   string    `json:"path"`
	Scopes [2]string `json:"scopes"`

	a, b int
}

func (o Overlap) String() string {
	return fmt.Sprintf("%s and %s run in parallel but declare overlapping scopes: '%s' and '%s' both match %s; "+
		"repartition the files or add an edge",
		o.A, o.B, o.Scopes[0], o.Scopes[1], o.Path)
}

// FirstOverlaps returns up to MaxOverlaps overlaps in the plan's order, and
// whether there are more. The slice is never nil.
func (p *Plan) FirstOverlaps(tree Tree) (overlaps []Overlap, more bool) {
	overlaps = []Overlap{}
	for o := range p.Overlaps(tree) {
		if more = len(overlaps) == MaxOverlaps; more {
			break
		}
		overlaps = append(overlaps, o)
	}
	sort.Slice(overlaps, func(i, j int) bool {
		return cmp.Or(overlaps[i].a-overlaps[j].a, overlaps[i].b-overlaps[j].b) < 0
	})
	return overlaps, more
}

// Overlaps yields, once each, the pairs of tickets that no path of edges orders
// and whose scopes match a common path.
func (p *Plan) Overlaps(tree Tree) iter.Seq[Overlap] {
	return func(yield func(Overlap) bool) {
		r := newReach(p.Graph())
		scopes := p.entries(func(t *Ticket) []string { return t.Scope })
		reported := map[[2]int]bool{}
		compare := func(x, y entry) bool {
			if x.ticket > y.ticket {
				x, y = y, x
			}
			if reported[[2]int{x.ticket, y.ticket}] {
				return true
			}
			path, ok := pattern.Overlap(x.pattern, y.pattern, pattern.Options(tree))
			if !ok {
				return true
			}
			reported[[2]int{x.ticket, y.ticket}] = true
			return yield(Overlap{
				p.Tickets[x.ticket].ID, p.Tickets[y.ticket].ID, path, [2]string{x.text, y.text}, x.ticket, y.ticket,
			})
		}
		meet := func(as, bs []*shape) bool {
			oneSet := &as[0] == &bs[0]
			for i, a := range as {
				if oneSet {
					bs = as[i+1:]
				}
				for b := range r.alongside(a.ticket, bs) {
					if !compare(scopes[a.entry], scopes[b.entry]) {
						return false
					}
				}
			}
			return true
		}
		join{r, meet}.within(r.shapes(scopes, tree.Fold, tree.folders(scopes)), 0)
	}
}

// An entry is one pattern of the ticket at some position in the plan.
type entry struct {
	ticket  int
	text    string
	pattern pattern.Pattern
	choices []pattern.Pattern
}

func (p *Plan) entries(of func(*Ticket) []string) []entry {
	entries := make([]entry, 0, len(p.Tickets))
	for i := range p.Tickets {
		for _, text := range of(&p.Tickets[i]) {
			if parsed, err := pattern.Parse(text); err == nil {
				entries = append(entries, entry{i, text, parsed, parsed.Choices()})
			}
		}
	}
	return entries
}

// shapes indexes every choice of the entries whose tickets run beside another. A name
// that may be a folder gets a second shape, for what is beneath it.
func (r *reach) shapes(entries []entry, fold bool, mayBeFolder func(name string) bool) []*shape {
	shapes := make([]*shape, 0, len(entries))
	for i, e := range entries {
		if r.alone[r.place[e.ticket]] {
			continue
		}
		for _, choice := range e.choices {
			shapes = append(shapes, newShape(choice, fold, r.place[e.ticket], i))
			if name, ok := choice.Name(); ok && mayBeFolder(name) {
				shapes = append(shapes, newShape(choice+"/**", fold, r.place[e.ticket], i))
			}
		}
	}
	return shapes
}

// folders knows the repository's folders, and those that an entry spells.
func (t Tree) folders(entries []entry) func(name string) bool {
	spelled := map[string]bool{}
	for _, e := range entries {
		for _, choice := range e.choices {
			text := pattern.Key(string(choice), t.Fold)
			for end := strings.LastIndexByte(text, '/'); end > 0 && !spelled[text[:end]]; {
				spelled[text[:end]] = true
				end = strings.LastIndexByte(text[:end], '/')
			}
		}
	}
	return func(name string) bool {
		// A name with an escape in it has more than one spelling.
		return spelled[pattern.Key(name, t.Fold)] || strings.ContainsAny(name, "*?{") || t.isDir(name)
	}
}

func (t Tree) isDir(name string) bool { return t.IsDir != nil && t.IsDir(name) }
