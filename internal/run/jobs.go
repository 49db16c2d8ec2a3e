package run

import (
	"fmt"

	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/run/schedule"
	"github.com/gatehouse/gatehouse/plancore"
)

// overlapNotices is how many overlapping pairs are named.
const overlapNotices = 10

// makeJobs describes a plan's tickets to the scheduler.
func makeJobs(plan *plancore.Plan, tree plancore.Tree, notice func(string)) []schedule.Job {
	graph, ahead := plan.Graph(), plan.Schedule().Remaining
	jobs := make([]schedule.Job, len(plan.Tickets))
	for i, t := range plan.Tickets {
		jobs[i] = schedule.Job{Duration: t.Duration, Ahead: ahead[i], Next: graph.Next[i]}
	}
	pairs := 0
	for overlap := range plan.Overlaps(tree) {
		a, b := graph.Index[overlap.A], graph.Index[overlap.B]
		jobs[a].Excludes, jobs[b].Excludes = append(jobs[a].Excludes, b), append(jobs[b].Excludes, a)
		if pairs++; pairs <= overlapNotices {
			notice(fmt.Sprintf("the scopes of %s and %s overlap at %s, so they run one after the other",
				overlap.A, overlap.B, overlap.Path))
		}
	}
	if pairs > overlapNotices {
		notice(fmt.Sprintf("%d more pairs overlap", pairs-overlapNotices))
	}
	return jobs
}

// InShard returns the tickets that a run of one shard would build.
func InShard(loaded *planfile.Loaded, shard schedule.Shard) []plancore.Ticket {
	if shard.Count == 0 {
		return loaded.Plan.Tickets
	}
	tickets := []plancore.Ticket{}
	for i, member := range shard.Members(makeJobs(loaded.Plan, loaded.Tree(), func(string) {})) {
		if member {
			tickets = append(tickets, loaded.Plan.Tickets[i])
		}
	}
	return tickets
}
