package suppress

import "strings"

// A Tally collects the files of one change, as they were and as they are,
// to tell which markers are new. The zero value is ready for use.
type Tally struct {
	hits   []Hit
	adjoin map[place]bool // pairs of lines that follow each other now
	old    []Hit
}

// A place is two consecutive lines of a file.
type place struct{ path, above, below string }

// An identity is what makes two hits the same marker.
type identity struct{ marker, line, above, below string }

func (h Hit) anywhere() identity { return identity{marker: h.Marker, line: strings.TrimSpace(h.Line)} }
func (h Hit) inPlace() identity {
	return identity{h.Marker, strings.TrimSpace(h.Line), h.above, h.below}
}

// Add counts one version of a file before and after the change. Either text
// is empty where the file does not exist.
func (t *Tally) Add(path, before, after string) {
	t.hits = append(t.hits, Find(path, after)...)
	old := Find(path, before)
	if old == nil {
		return
	}
	t.old = append(t.old, old...)
	if t.adjoin == nil {
		t.adjoin = map[place]bool{}
	}
	for _, h := range old {
		t.adjoin[place{path, h.above, h.below}] = false
	}
	above := ""
	for line := range strings.Lines(after) {
		if line = strings.TrimSpace(line); line == "" {
			continue
		}
		if _, wanted := t.adjoin[place{path, above, line}]; wanted {
			t.adjoin[place{path, above, line}] = true
		}
		above = line
	}
}

// Added returns the markers that were not there before. One that was
// indented, or moved with its code or its file, is not new. One that was
// lifted off code that stays, and put on other code, is.
func (t *Tally) Added() []Hit {
	unmoved, rest := pair(t.hits, t.old, Hit.inPlace)
	var movable []Hit
	for _, h := range rest {
		if !t.adjoin[place{h.Path, h.above, h.below}] {
			movable = append(movable, h)
		}
	}
	added, _ := pair(unmoved, movable, Hit.anywhere)
	return added
}

// pair cancels equal hits of a and b one for one, and returns what is left of each.
func pair(a, b []Hit, key func(Hit) identity) (onlyA, onlyB []Hit) {
	return without(a, b, key), without(b, a, key)
}

func without(hits, others []Hit, key func(Hit) identity) []Hit {
	count := map[identity]int{}
	for _, h := range others {
		count[key(h)]++
	}
	var left []Hit
	for _, h := range hits {
		if k := key(h); count[k] > 0 {
			count[k]--
		} else {
			left = append(left, h)
		}
	}
	return left
}
