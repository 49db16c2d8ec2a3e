package run

import (
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/suite/verify"
	"github.com/gatehouse/gatehouse/ticket"
)

// rails tell whose a red test is: that of the work being judged, or of a ticket that is not finished yet.
type rails struct {
	own, others []string
	fold        bool
}

func newRails(repo *git.Repo, own []string, tickets []ticket.Ticket, judged []string) rails {
	r := rails{own: own, fold: repo.IgnoreCase()}
	for _, t := range tickets {
		if !t.Completed && !slices.Contains(judged, t.ID) {
			r.others = append(r.others, t.Rails...)
		}
	}
	return r
}

func (r rails) areOthersToo(file string) bool { return pattern.MatchesAny(r.others, file, r.fold) }

// belongToOthers reports whether a file's tests are another ticket's alone. A
// rail that names the very file counts for more than one that only covers it.
func (r rails) belongToOthers(file string) bool {
	names := func(rails []string) bool {
		return slices.ContainsFunc(rails, func(rail string) bool { return pattern.Normalize(rail) == pattern.Escape(file) })
	}
	if !r.areOthersToo(file) {
		return false
	}
	onlyOthersNameIt := names(r.others) && !names(r.own)
	return onlyOthersNameIt || !pattern.MatchesAny(r.own, file, r.fold)
}

// areShared reports whether some problem lies under the rails of another ticket too.
// Such tests are left to the last of those tickets, if this work has done its share.
func (r rails) areShared(result *verify.Result) bool {
	return slices.ContainsFunc(result.Problems, func(p verify.Problem) bool { return r.areOthersToo(p.File) })
}

// mendsAny reports whether a test under the work's rails has come to pass.
func mendsAny(result *verify.Result, before *verify.Baseline) bool {
	type fileAndName struct{ file, name string }
	failed := map[fileAndName]bool{}
	for _, t := range before.Failing {
		failed[fileAndName{t.File, t.Name}] = true
	}
	return slices.ContainsFunc(result.Tests, func(t verify.Test) bool {
		failedBefore := failed[fileAndName{t.File, t.Name}] || failed[fileAndName{t.File, ""}]
		return t.Frozen && t.Outcome == verify.Passed && failedBefore
	})
}
