package testcode

// An aligner finds each old statement among the new ones, as early as it can.
type aligner struct {
	old, now []*item
	next     int // the first new statement that is not accounted for

	places map[string][]int // of the new statements, by outline
	wanted map[string]int   // how many of the remaining old statements have each outline
}

// lookAhead bounds the search among statements that look alike, which keeps it linear.
const lookAhead = 32

// find returns the place of old statement i among the new ones, or -1.
func (a *aligner) find(i int) (at int, renamed bool) {
	statement := a.old[i]
	if a.places == nil {
		if a.next < len(a.now) && statement.source() == a.now[a.next].source() {
			return a.next, false
		}
		a.index(i)
	}
	outline := statement.outline()
	places := a.places[outline]
	for len(places) > 0 && places[0] < a.next {
		places = places[1:]
	}
	a.places[outline] = places
	a.wanted[outline]--
	if len(places) == 0 {
		return a.findRenamed(statement), true
	}
	// Those that the later old statements need are no candidates.
	candidates := places[:min(max(len(places)-a.wanted[outline], 1), lookAhead)]
	for _, likeness := range []func(*item) string{(*item).key, (*item).opening} {
		for _, place := range candidates {
			if len(candidates) == 1 || likeness(a.now[place]) == likeness(statement) {
				return place, false
			}
		}
	}
	return candidates[0], false
}

func (a *aligner) index(from int) {
	a.places, a.wanted = map[string][]int{}, map[string]int{}
	for i := a.next; i < len(a.now); i++ {
		outline := a.now[i].outline()
		a.places[outline] = append(a.places[outline], i)
	}
	for _, it := range a.old[from:] {
		a.wanted[it.outline()]++
	}
}

func (a *aligner) isWanted(it *item) bool { return a.wanted[it.outline()] > 0 }

func (a *aligner) findRenamed(subtest *item) int {
	if d := subtest.declaration(); d.role == testRole && d.nameAt > 0 {
		for i := a.next; i < min(len(a.now), a.next+lookAhead); i++ {
			other := a.now[i]
			if other.declaration().role == testRole && !a.isWanted(other) && other.opening() == subtest.opening() {
				return i
			}
		}
	}
	return -1
}
