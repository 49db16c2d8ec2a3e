package schedule

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Shard is part Index of Count, counted from 1. The zero Shard is the whole.
// It is a flag value, written "2/4".
type Shard struct{ Index, Count int }

// Set reads "I/N".
func (s *Shard) Set(text string) error {
	index, count, _ := strings.Cut(text, "/")
	i, _ := strconv.Atoi(index)
	n, _ := strconv.Atoi(count)
	if i < 1 || i > n {
		return fmt.Errorf("%q is not I/N with I from 1 to N, as in 2/4", text)
	}
	*s = Shard{i, n}
	return nil
}

func (s *Shard) String() string {
	if s.Count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.Index, s.Count)
}

// Type names the value in a command's help.
func (*Shard) Type() string { return "I/N" }

// Members reports which jobs are in the shard. Jobs joined by an edge or a
// rivalry stay together, and the longest groups go first to the emptiest shard,
// so every machine that has the same jobs finds the same shards.
func (s *Shard) Members(jobs []Job) []bool {
	groups := connected(jobs)
	weight := map[int]float64{}
	for i, job := range jobs {
		weight[groups[i]] += cmp.Or(job.Duration, 1)
	}
	leaders := slices.Compact(slices.Sorted(slices.Values(groups)))
	slices.SortStableFunc(leaders, func(a, b int) int { return cmp.Compare(weight[b], weight[a]) })

	loads := make([]float64, max(1, min(s.Count, len(leaders))))
	shardOf := map[int]int{}
	for _, leader := range leaders {
		emptiest := slices.Index(loads, slices.Min(loads))
		loads[emptiest] += weight[leader]
		shardOf[leader] = emptiest + 1
	}
	members := make([]bool, len(jobs))
	for i := range jobs {
		members[i] = shardOf[groups[i]] == max(1, s.Index)
	}
	return members
}

// connected names each job's group by its first job.
func connected(jobs []Job) []int {
	groups := make([]int, len(jobs))
	for i := range groups {
		groups[i] = i
	}
	find := func(i int) int {
		for groups[i] != i {
			groups[i] = groups[groups[i]]
			i = groups[i]
		}
		return i
	}
	for i, job := range jobs {
		for _, other := range slices.Concat(job.Next, job.Excludes) {
			a, b := find(i), find(other)
			groups[max(a, b)] = min(a, b)
		}
	}
	for i := range groups {
		groups[i] = find(i)
	}
	return groups
}
