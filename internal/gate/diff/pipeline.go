package diff

import (
	"cmp"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A pipeline is what a CI service says about the change that it runs for.
type pipeline struct {
	branch string // the branch that the change is meant for
	known  string // a commit that this branch had when the pipeline started
	head   string // the change's last commit

	proposed bool   // the change waits to be merged
	number   int    // of its pull request, unless it is queued
	queueRef string // its branch in GitHub's merge queue
	pushed   bool   // the change was pushed to the branch, on top of known
	inFork   bool   // the remote origin is a fork, so its branches are part of the change
}

func findPipeline(repo *git.Repo) pipeline { return cmp.Or(gitHubPipeline(repo), gitLabPipeline()) }

func gitHubPipeline(repo *git.Repo) pipeline {
	data, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")) // Without it, the variables and trunk remain.
	event := func(path string) string { return gjson.GetBytes(data, path).String() }
	p := pipeline{
		branch: cmp.Or(
			os.Getenv("GITHUB_BASE_REF"),
			event("pull_request.base.ref"),
			strings.TrimPrefix(event("merge_group.base_ref"), "refs/heads/"),
			event("workflow_run.pull_requests.0.base.ref"),
		),
		known:    cmp.Or(event("pull_request.base.sha"), event("merge_group.base_sha")),
		head:     cmp.Or(event("pull_request.head.sha"), event("merge_group.head_sha"), event("workflow_run.head_sha")),
		queueRef: event("merge_group.head_ref"),
	}
	p.number, _ = strconv.Atoi(event("pull_request.number"))
	p.proposed = p.branch != "" || p.known != "" || event("issue.pull_request") != ""
	if source := event("pull_request.head.repo.full_name"); source != event("pull_request.base.repo.full_name") {
		p.inFork = isOrigin(repo, source)
	}
	if p.proposed {
		return p
	}
	p.branch = event("repository.default_branch")
	pushedTo := strings.TrimPrefix(cmp.Or(event("ref"), os.Getenv("GITHUB_REF")), "refs/heads/")
	isUsualTrunk := pushedTo == "main" || pushedTo == "master"
	isTrunk := pushedTo == p.branch || p.branch == "" && isUsualTrunk
	if event("before") != "" && isTrunk {
		p.known, p.pushed = event("before"), true
	}
	if after := event("after"); p.head == "" && !isZeros(after) {
		p.head = after
	}
	return p
}

// isOrigin reports whether the remote origin is the repository with a name such as owner/project.
func isOrigin(repo *git.Repo, name string) bool {
	url, _ := repo.Output("config", "remote.origin.url") // Git fails if there is none.
	url = strings.ReplaceAll(strings.ToLower(strings.TrimSuffix(url, ".git")), ":", "/")
	return name != "" && strings.HasSuffix(url, "/"+strings.ToLower(name))
}

// isZeros reports whether id is what a host gives for a commit that does not exist.
func isZeros(id string) bool { return strings.Trim(id, "0") == "" }

func gitLabPipeline() pipeline {
	p := pipeline{
		branch: os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"),
		known:  cmp.Or(os.Getenv("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"), os.Getenv("CI_MERGE_REQUEST_DIFF_BASE_SHA")),
		head:   cmp.Or(os.Getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"), os.Getenv("CI_COMMIT_SHA")),
	}
	if p.proposed = p.branch != "" || p.known != ""; p.proposed {
		p.number, _ = strconv.Atoi(os.Getenv("CI_MERGE_REQUEST_IID"))
		target := os.Getenv("CI_MERGE_REQUEST_PROJECT_ID")
		runsIn := cmp.Or(os.Getenv("CI_PROJECT_ID"), os.Getenv("CI_MERGE_REQUEST_SOURCE_PROJECT_ID"))
		p.inFork = target != "" && runsIn != "" && runsIn != target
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
