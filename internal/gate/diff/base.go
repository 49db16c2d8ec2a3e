package diff

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// An origin is what rails-guard compares with.
type origin struct {
	base, tip string
	loosening timing // fromNextCommit if the span is already on trunk
}

// A pipeline is what a CI service says about the change that it runs for.
type pipeline struct {
	branch string // the branch that the change is meant for
	known  string // a commit that this branch had when the pipeline started
	pushed bool   // the change was pushed to that branch, on top of known
}

func gitHubPipeline() pipeline {
	data, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")) // Without it, the variables and trunk remain.
	event := func(path string) string { return gjson.GetBytes(data, path).Str }
	p := pipeline{
		branch: cmp.Or(
			os.Getenv("GITHUB_BASE_REF"),
			event("pull_request.base.ref"),
			strings.TrimPrefix(event("merge_group.base_ref"), "refs/heads/"),
		),
		known: cmp.Or(event("pull_request.base.sha"), event("merge_group.base_sha")),
	}
	if p != (pipeline{}) {
		return p
	}
	p.branch = event("repository.default_branch")
	pushedTo := strings.TrimPrefix(cmp.Or(event("ref"), os.Getenv("GITHUB_REF")), "refs/heads/")
	if event("before") != "" && (pushedTo == p.branch || p.branch == "" && (pushedTo == "main" || pushedTo == "master")) {
		p.known, p.pushed = event("before"), true
	}
	return p
}

func gitLabPipeline() pipeline {
	p := pipeline{
		branch: os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		known:  cmp.Or(os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
	}
	if p != (pipeline{}) {
		return p
	}
	p.branch = os.Getenv("CI_DEFAULT_BRANCH")
	before := os.Getenv("CI_COMMIT_BEFORE_SHA")
	// Scheduled and manual pipelines give zeros too, as a first push does.
	if before != "" && os.Getenv("CI_COMMIT_BRANCH") == p.branch &&
		cmp.Or(os.Getenv("CI_PIPELINE_SOURCE"), "push") == "push" {
		p.known, p.pushed = before, true
	}
	return p
}

// findBase goes by the named base, else the pipeline's, else trunk.
func (g *gate) findBase(named string) (origin, error) {
	if named != "" {
		return g.forkFrom(g.resolve(named), named)
	}
	p := cmp.Or(gitHubPipeline(), gitLabPipeline())
	if p.pushed {
		return g.beforePush(p.known)
	}
	tip, known := g.resolve("refs/remotes/origin/"+p.branch), g.resolve(p.known)
	if known != "" && g.mergeBase(known, tip) != known { // The branch is not fetched, or is stale.
		tip = known
	}
	if tip == "" && p.branch != "" {
		return g.forkFrom(g.resolve("refs/heads/"+p.branch), "origin/"+p.branch)
	}
	if tip == "" {
		tip = g.trunk().ID
	}
	if slices.Contains(g.repo.ShallowEdges(), g.resolve("HEAD")) { // Its one commit may pass for trunk.
		return origin{}, g.noBase("this clone holds a single commit")
	}
	if tip == "" {
		return origin{}, g.noBase("there is no trunk (a remote's default branch, main or master)")
	}
	return g.forkFrom(tip, cmp.Or(p.branch, "trunk"))
}

func (g *gate) forkFrom(tip, name string) (origin, error) {
	if tip == "" {
		return origin{}, g.noBase(fmt.Sprintf("the base %q is not a commit of this clone", name))
	}
	base := g.mergeBase(tip, append(g.repo.MergeHeads(), "HEAD")...)
	if base == "" {
		return origin{}, g.noBase("HEAD has no merge base with " + name)
	}
	return origin{base: base, tip: tip}, nil
}

func (g *gate) beforePush(before string) (origin, error) {
	base := g.resolve(before)
	if strings.Trim(before, "0") == "" && len(g.repo.ShallowEdges()) == 0 {
		base = g.beforeStore("HEAD")
	}
	if base == "" {
		return origin{}, g.noBase(fmt.Sprintf("this clone lacks %s, the commit before the push (`git fetch "+
			"origin %[1]s`)", before))
	}
	return origin{base: base, tip: base, loosening: fromNextCommit}, nil
}

func (g *gate) noBase(cause string) error {
	if len(g.repo.ShallowEdges()) > 0 {
		return errors.New(cause + ".\nThe clone is shallow: set `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab, " +
			"or run `git fetch --unshallow`.")
	}
	return errors.New(cause + ".\nFetch the branch to compare with, or name a commit with --base.")
}
