// Package schedule decides which job starts next, and which shard it is in.
// Jobs are known by their place in a list.
package schedule

import (
	"cmp"
	"slices"
)

// A Job is a node of an acyclic graph.
type Job struct {
	Duration float64
	Ahead    float64 // the length of the longest path that starts with this job
	Next     []int   // start only after this one has succeeded
	Excludes []int   // never run at the same time as this one; each names the other
}

type state int

const (
	waiting state = iota
	active
	over
)

// A Schedule hands out jobs, the one with the longest path ahead of it first.
type Schedule struct {
	jobs    []Job
	states  []state
	needs   []int   // predecessors that have not succeeded yet
	ready   []int   // the most urgent last
	waiters [][]int // jobs that are ready, but that this job excludes while it runs
}

// New starts a schedule in which some jobs have succeeded already.
func New(jobs []Job, done func(job int) bool) *Schedule {
	n := len(jobs)
	s := &Schedule{jobs: jobs, states: make([]state, n), needs: make([]int, n), waiters: make([][]int, n)}
	for i, job := range jobs {
		if done(i) {
			s.states[i] = over
			continue
		}
		for _, next := range job.Next {
			s.needs[next]++
		}
	}
	for i := range jobs {
		if s.states[i] == waiting && s.needs[i] == 0 {
			s.ready = append(s.ready, i)
		}
	}
	slices.SortFunc(s.ready, s.byUrgency)
	return s
}

func (s *Schedule) byUrgency(a, b int) int {
	return cmp.Or(cmp.Compare(s.jobs[a].Ahead, s.jobs[b].Ahead), b-a)
}

func (s *Schedule) makeReady(i int) {
	at, _ := slices.BinarySearchFunc(s.ready, i, s.byUrgency)
	s.ready = slices.Insert(s.ready, at, i)
}

// Start returns the next job to run, if one can run now.
func (s *Schedule) Start() (job int, ok bool) {
	for len(s.ready) > 0 {
		job, s.ready = s.ready[len(s.ready)-1], s.ready[:len(s.ready)-1]
		excluded := s.jobs[job].Excludes
		if at := slices.IndexFunc(excluded, func(other int) bool { return s.states[other] == active }); at >= 0 {
			s.waiters[excluded[at]] = append(s.waiters[excluded[at]], job)
			continue
		}
		s.states[job] = active
		return job, true
	}
	return 0, false
}

// Succeed ends a started job and frees its successors.
func (s *Schedule) Succeed(job int) {
	s.end(job)
	for _, next := range s.jobs[job].Next {
		if s.needs[next]--; s.needs[next] == 0 && s.states[next] == waiting {
			s.makeReady(next)
		}
	}
}

// Fail ends a started job, and returns the jobs that can now never start.
func (s *Schedule) Fail(job int) (blocked []int) {
	s.end(job)
	for queue := slices.Clone(s.jobs[job].Next); len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; s.states[next] == waiting {
			s.states[next] = over
			blocked, queue = append(blocked, next), append(queue, s.jobs[next].Next...)
		}
	}
	return blocked
}

func (s *Schedule) end(job int) {
	s.states[job] = over
	for _, waiter := range s.waiters[job] {
		s.makeReady(waiter)
	}
	s.waiters[job] = nil
}
