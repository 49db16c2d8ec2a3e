package schedule

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func nothingDone(int) bool { return false }

func TestCriticalPathStartsFirst(t *testing.T) {
	s := New([]Job{{Ahead: 3}, {Ahead: 6, Next: []int{2}}, {Ahead: 5}, {Ahead: 1}, {Ahead: 1}}, nothingDone)
	var order []int
	for job, ok := s.Start(); ok; job, ok = s.Start() {
		order = append(order, job)
	}
	if want := []int{1, 0, 3, 4}; !slices.Equal(order, want) {
		t.Errorf("order %v, want %v", order, want)
	}
}

func drawJobs(t *rapid.T) []Job {
	jobs := make([]Job, rapid.IntRange(1, 12).Draw(t, "jobs"))
	for a := range jobs {
		jobs[a].Duration = float64(rapid.IntRange(0, 5).Draw(t, "duration"))
		for b := a + 1; b < len(jobs); b++ {
			switch rapid.IntRange(0, 7).Draw(t, "tie") {
			case 6:
				jobs[a].Next = append(jobs[a].Next, b)
			case 7:
				jobs[a].Excludes, jobs[b].Excludes = append(jobs[a].Excludes, b), append(jobs[b].Excludes, a)
			}
		}
	}
	return jobs
}

func checkStart(t *rapid.T, jobs []Job, job int, running []int, succeeded []bool) {
	for other := range jobs {
		if slices.Contains(jobs[other].Next, job) && !succeeded[other] {
			t.Fatalf("%d started before its predecessor %d", job, other)
		}
		if slices.Contains(jobs[job].Excludes, other) && slices.Contains(running, other) {
			t.Fatalf("%d started beside %d, which it excludes", job, other)
		}
	}
}

func TestEveryJobEndsOnceAndInOrder(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		jobs := drawJobs(t)
		s := New(jobs, nothingDone)
		var running []int
		succeeded, ended := make([]bool, len(jobs)), make([]int, len(jobs))
		for {
			for job, ok := s.Start(); ok; job, ok = s.Start() {
				checkStart(t, jobs, job, running, succeeded)
				running = append(running, job)
			}
			if len(running) == 0 {
				break
			}
			at := rapid.IntRange(0, len(running)-1).Draw(t, "ends")
			job := running[at]
			running = slices.Delete(running, at, at+1)
			ended[job]++
			if succeeded[job] = rapid.IntRange(0, 3).Draw(t, "luck") < 3; succeeded[job] {
				s.Succeed(job)
				continue
			}
			for _, blocked := range s.Fail(job) {
				ended[blocked]++
			}
		}
		if slices.ContainsFunc(ended, func(times int) bool { return times != 1 }) {
			t.Fatalf("times that each job ended: %v", ended)
		}
	})
}

func TestShardsPartitionAndKeepTiesTogether(t *testing.T) {
	testenv.Property(t, func(t *rapid.T) {
		jobs, count := drawJobs(t), rapid.IntRange(1, 5).Draw(t, "shards")
		seen := make([]int, len(jobs))
		for index := 1; index <= count; index++ {
			members := (&Shard{index, count}).Members(jobs)
			for i, job := range jobs {
				if members[i] {
					seen[i]++
				}
				for _, other := range slices.Concat(job.Next, job.Excludes) {
					if members[i] != members[other] {
						t.Fatalf("%d and %d are apart", i, other)
					}
				}
			}
		}
		if slices.ContainsFunc(seen, func(times int) bool { return times != 1 }) {
			t.Fatalf("shards that each job is in: %v", seen)
		}
	})
}

func TestShardsAreBalanced(t *testing.T) {
	jobs := []Job{{}, {}, {}, {Duration: 3}}
	if got, want := (&Shard{2, 2}).Members(jobs), []bool{true, true, true, false}; !slices.Equal(got, want) {
		t.Errorf("members %v, want %v", got, want)
	}
}

func TestShardFlag(t *testing.T) {
	for text, valid := range map[string]bool{"1/1": true, "2/4": true, "0/4": false, "5/4": false, "2": false, "a/b": false, "1/2/3": false} {
		if err := new(Shard).Set(text); (err == nil) != valid {
			t.Errorf("%q: %v", text, err)
		}
	}
}
