package timeline

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/activity"
)

// A Summary counts events by kind and by file, the most frequent first.
type Summary struct {
	Events int     `json:"events"`
	Kinds  []Count `json:"kinds"`
	Files  []Count `json:"files"`
}

// A Count is how many events have one kind, or name one file.
type Count struct {
	Name  string `json:"name"`
	Count int    `json:"count"`
}

// Summarise counts the chosen events.
func Summarise(repo *git.Repo, f Filter) (Summary, error) {
	total, kinds, files := 0, tally{}, tally{}
	err := Each(repo, f, func(e activity.Event) {
		total++
		kinds[string(e.Kind)]++
		for _, path := range e.Paths {
			files[path]++
		}
	})
	return Summary{total, kinds.sorted(), files.sorted()}, err
}

type tally map[string]int

func (t tally) sorted() []Count {
	counts := []Count{}
	for name := range maps.Keys(t) {
		counts = append(counts, Count{name, t[name]})
	}
	slices.SortFunc(counts, func(a, b Count) int { return cmp.Or(b.Count-a.Count, strings.Compare(a.Name, b.Name)) })
	return counts
}
