package diff

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
)

// A baseline is what rails-guard compares with.
type baseline struct {
	base, tip string
	loosening timing // fromNextCommit if the span is already on trunk
	// queueBase is trunk's commit, if other pull requests are queued between it and base.
	queueBase string
}

// findBase goes by the named base, else the pipeline's, else trunk.
func (g *gate) findBase(named string, job pipeline) (baseline, error) {
	switch {
	case named != "":
		return g.forkFrom(g.resolve(named), named)
	case job.pushed:
		return g.beforePush(job.known)
	case job.inFork:
		return g.forkFrom(g.resolve(job.known), cmp.Or(job.known, job.branch+" of the parent project"))
	}
	fetched, known := g.resolve("refs/remotes/origin/"+job.branch), g.resolve(job.known)
	tip := fetched
	// The branch may be stale or not fetched, or may have merged the change since the pipeline started.
	if known != "" && (g.mergeBase(known, fetched) != known || g.mergeBase(fetched, g.head()) == g.head()) {
		tip = known
	}
	if tip == "" && job.branch != "" {
		return g.forkFrom(g.resolve("refs/heads/"+job.branch), "origin/"+job.branch)
	}
	if tip == "" {
		tip = g.trunk().ID
	}
	if slices.Contains(g.repo.ShallowEdges(), g.resolve("HEAD")) { // Its one commit may pass for trunk.
		return baseline{}, g.noBase("this clone holds a single commit")
	}
	if tip == "" {
		return baseline{}, g.noBase("there is no trunk (a remote's default branch, main or master)")
	}
	from, err := g.forkFrom(tip, cmp.Or(job.branch, "trunk"))
	if job.queueRef != "" && fetched != tip && g.mergeBase(fetched, tip) == fetched {
		from.queueBase = fetched
	}
	return from, err
}

func (g *gate) forkFrom(tip, name string) (baseline, error) {
	if tip == "" {
		return baseline{}, g.noBase(fmt.Sprintf("the base %q is not a commit of this clone", name))
	}
	base := g.fork(tip)
	if base == "" {
		return baseline{}, g.noBase("HEAD has no merge base with " + name)
	}
	return baseline{base: base, tip: tip}, nil
}

func (g *gate) beforePush(before string) (baseline, error) {
	base := g.resolve(before)
	if isZeros(before) && len(g.repo.ShallowEdges()) == 0 {
		base = g.beforeStore("HEAD")
	}
	if base == "" {
		return baseline{}, g.noBase(fmt.Sprintf("this clone lacks %s, the commit before the push (`git fetch "+
			"origin %[1]s`)", before))
	}
	return baseline{base: base, tip: base, loosening: fromNextCommit}, nil
}

func (g *gate) noBase(cause string) error {
	if len(g.repo.ShallowEdges()) > 0 {
		return errors.New(cause + ".\nThe clone is shallow: set `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab, " +
			"or run `git fetch --unshallow`.")
	}
	return errors.New(cause + ".\nFetch the branch to compare with, or name a commit with --base.")
}

// checkHoldsChange fails if the job has checked out something other than the change that
// it runs for, as a job for pull_request_target does by default. Passing would say nothing.
func (g *gate) checkHoldsChange(job pipeline, named string, from baseline, drafts []draft) error {
	const checkOut = "Check out the change before this step"
	lacksJobsCommits := func() bool { return g.resolve(job.known) == "" && g.resolve(job.head) == "" }
	if named != "" && (!job.proposed || lacksJobsCommits() && from.base != g.head()) {
		return nil // The caller may be judging another repository than the pipeline's.
	}
	if job.head == "" {
		isEmpty := !slices.ContainsFunc(drafts, func(d draft) bool { return len(d.fromHead) > 0 || len(d.Parents) > 1 })
		if job.proposed && from.base == g.head() && isEmpty {
			return errors.New("this job is for a pull request, but holds only its base, so there is nothing to judge.\n" +
				checkOut)
		}
		return nil
	}
	if head := g.resolve(job.head); head == "" || g.fork(head) != head {
		return fmt.Errorf("this job is for commit %.12s, which is not checked out, so it cannot be judged.\n"+
			checkOut+": `git fetch origin %[1]s && git checkout --detach %[1]s`", job.head)
	}
	return nil
}
