package diff_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

// A mockHost answers as GitHub's or GitLab's API does, from a table of paths.
type mockHost struct {
	*httptest.Server
	answers sync.Map
}

func newMockHost(t *testing.T) *mockHost {
	h := &mockHost{}
	h.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key := r.URL.Path + r.URL.Query().Get("ref")
		if page := r.URL.Query().Get("page"); page != "" && page != "1" {
			key += "#" + page
		}
		answer, known := h.answers.Load(key)
		if !known || r.Header.Get("Authorization") != "Bearer dummy" {
			http.NotFound(w, r)
			return
		}
		fmt.Fprint(w, answer)
	}))
	t.Cleanup(h.Close)
	return h
}

func (h *mockHost) set(path, format string, args ...any) {
	h.answers.Store(path, fmt.Sprintf(format, args...))
}

func minute(n int) string { return fmt.Sprintf("2026-01-01T10:%02d:00Z", n) }

// pull describes a pull request from a fork that was pushed in minute 10, and labelled in another.
func (h *mockHost) pull(number int, head, labeller string, labelled int, mergedAt string) {
	h.set(fmt.Sprint("/repos/o/r/pulls/", number), `{"labels": [{"name": "Rails-Override"}], "merged_at": %q,
		"head": {"sha": %q, "ref": "topic/%d", "repo": {"full_name": "fork/r"}}}`, mergedAt, head, number)
	events := fmt.Sprintf("/repos/o/r/issues/%d/events", number)
	event := func(label, by string, at int) string {
		return fmt.Sprintf(`{"event": "labeled", "label": {"name": %q}, "actor": {"login": %q}, "created_at": %q}`, label, by, minute(at))
	}
	h.set(events, "[%s%s]", strings.Repeat(`{"event": "subscribed"},`, 99), event("rails-override", "lead", 1))
	h.set(events+"#2", "[%s, %s]", event("rails-override", labeller, labelled), event("bug", "lead", 30))
	h.set(fmt.Sprint("/repos/fork/r/activityrefs/heads/topic/", number), `[{"after": "0000", "timestamp": %q},
		{"after": %q, "timestamp": %q}, {"after": "1111", "timestamp": %q}, {"after": %[2]q, "timestamp": %[5]q}]`,
		minute(50), head, minute(10), minute(3), minute(2))
	h.set("/repos/o/r/collaborators/lead/permission", `{"permission": "write", "role_name": "maintain"}`)
	h.set("/repos/o/r/collaborators/helper/permission", `{"permission": "read", "role_name": "triage"}`)
}

// withOverrides returns a clone with two commits past origin/main, each of which approves a frozen file.
// Their dates lie far before any label.
func withOverrides(t *testing.T) (r *testenv.Repo, base, first, second string) {
	r = testenv.NewRepo(t)
	r.Sh(`mkdir frozen; echo 1 > frozen/a; echo 1 > frozen/b; agb freeze frozen 2>&1; git add -A; git commit -qm base
		git update-ref refs/remotes/origin/main HEAD; git switch -q --detach
		export GIT_COMMITTER_DATE=2001-01-01T00:00:00Z GIT_AUTHOR_DATE=2001-01-01T00:00:00Z
		for f in a b; do echo 2 > frozen/$f; agb approve --reason wrong; git add -A; git commit -qm $f; done`)
	ids := strings.Fields(r.Sh("git rev-parse HEAD~2 HEAD~1 HEAD"))
	return r, ids[0], ids[1], ids[2]
}

func expect(t *testing.T, name string, got testenv.Result, exit int, message string) {
	t.Helper()
	if got.Exit != exit || !strings.Contains(got.Stderr, message) {
		t.Errorf("%s: exit %d, want %d and %q:\n%s", name, got.Exit, exit, message, got.Stderr)
	}
}

// The test runs the Action's own step.
func TestLabelOnGitHub(t *testing.T) {
	t.Parallel()
	r, base, first, second := withOverrides(t)
	host := newMockHost(t)
	action, err := os.ReadFile(filepath.Join(testenv.Root(), "action.yml"))
	if err != nil {
		t.Fatal(err)
	}
	_, step, _ := strings.Cut(string(action), "run: |\n")
	r.Write("../step.sh", step)
	r.Sh(`mkdir ../gatehouse; ln -s "$(command -v rails-guard)" ../gatehouse`)
	r.Env = append(r.Env, "RUNNER_TEMP=..", "LABEL=rails-override", "GH_TOKEN=dummy", "GITHUB_REPOSITORY=o/r",
		"GITHUB_API_URL="+host.URL, "GITHUB_EVENT_PATH=../event.json")
	run := func(variables, event string) testenv.Result {
		r.Write("../event.json", event)
		return r.Run(variables+" bash -eo pipefail ../step.sh", "")
	}
	pullRequest := func(more string) string {
		return fmt.Sprintf(`{%s "pull_request": {"number": 2, "base": {"ref": "main", "sha": %q}, "head": {"sha": %q}}}`, more, base, second)
	}

	expect(t, "no answer", run("", pullRequest("")), 2, "cannot read /repos/o/r/pulls/2")
	host.set("/repos/o/r/pulls/2", `{"labels": [{"name": "not-rails-override"}]}`)
	expect(t, "no label", run("", pullRequest("")), 2, "does not have the label")
	host.pull(2, second, "lead", 11, "")
	expect(t, "labelled after the push", run("", pullRequest("")), 0, "a recorded override allows frozen/a, frozen/b")
	expect(t, "no label is named", run("LABEL=", pullRequest("")), 2, "no signature that verifies")
	expect(t, "a base stays text", run("BASE='$(touch ran)'", pullRequest("")), 1, "$(touch ran)")
	expect(t, "a mistyped input", run("STRICT_TESTS=yes", pullRequest("")), 1, "true or false")
	for _, labelled := range []int{5, 10} {
		host.pull(2, second, "lead", labelled, "")
		expect(t, "pushed after the label", run("", pullRequest("")), 2, "set before the last push")
	}
	labelEvent := `"action": "labeled", "label": {"name": "rails-override"}, "sender": {"login": "%s"},`
	expect(t, "the label's own event", run("", pullRequest(fmt.Sprintf(labelEvent, "lead"))), 0, "allows")
	expect(t, "its event, from triage", run("", pullRequest(fmt.Sprintf(labelEvent, "helper"))), 2, "no write access")
	host.pull(2, second, "helper", 11, "")
	expect(t, "set again by triage", run("", pullRequest("")), 2, "helper, who has no write access")
	host.pull(2, "2222", "lead", 11, "")
	expect(t, "an old job runs again", run("", pullRequest("")), 2, "has been pushed since")

	// In a batch, a label covers only its own pull request.
	r.Sh("git update-ref refs/remotes/origin/gh-readonly-queue/main/pr-1-" + base + " " + first)
	queue := fmt.Sprintf(`{"merge_group": {"base_ref": "refs/heads/main", "base_sha": %q, "head_sha": %q,
		"head_ref": "refs/heads/gh-readonly-queue/main/pr-2-%[1]s"}}`, first, second)
	host.pull(1, "aaaa", "lead", 5, "")
	host.pull(2, "bbbb", "lead", 11, "")
	expect(t, "a stale label ahead in the queue", run("", queue), 2, "[rail-edit] frozen/a")
	host.pull(1, "aaaa", "lead", 11, "")
	expect(t, "a labelled batch", run("", queue), 0, "allows frozen/a, frozen/b")

	r.Sh("git update-ref refs/remotes/origin/main HEAD")
	push := fmt.Sprintf(`{"ref": "refs/heads/main", "before": %q, "after": %q, "repository": {"default_branch": "main"}}`, base, second)
	host.pull(1, "aaaa", "lead", 11, minute(20))
	host.pull(2, "bbbb", "lead", 11, minute(20))
	host.set("/repos/o/r/commits/"+second+"/pulls", `[{"number": 2, "merged_at": %q}]`, minute(20))
	host.set("/repos/o/r/commits/"+first+"/pulls", `[{"number": 1, "merged_at": null}]`)
	expect(t, "pushed straight to trunk", run("", push), 2, "came from no pull request")
	host.set("/repos/o/r/commits/"+first+"/pulls", `[{"number": 1, "merged_at": %q}]`, minute(20))
	expect(t, "the batch lands", run("", push), 0, "allows frozen/a, frozen/b")
}

func TestLabelOnGitLab(t *testing.T) {
	t.Parallel()
	r, base, first, head := withOverrides(t)
	host := newMockHost(t)
	r.Env = append(r.Env, "CI_API_V4_URL="+host.URL, "CI_PROJECT_ID=1", "CI_COMMIT_SHA="+head, "GITLAB_TOKEN=dummy")
	const command, request = " rails-guard --override-label rails-override", "/projects/1/merge_requests/7"
	const inRequest = "CI_MERGE_REQUEST_IID=7 CI_MERGE_REQUEST_TARGET_BRANCH_NAME=main"
	labelled := func(user, at int) {
		host.set(request+"/resource_label_events", `[{"action": "add", "label": {"name": "rails-override"},
			"user": {"id": %d, "username": "someone"}, "created_at": %q}]`, user, minute(at))
	}
	host.set(request, `{"labels": ["rails-override"], "sha": %q}`, head)
	host.set(request+"/versions", `[{"id": 4, "head_commit_sha": %q, "created_at": %q}, {"id": 3, "head_commit_sha": %[1]q, "created_at": %[3]q},
		{"id": 2, "head_commit_sha": "1111"}, {"id": 1, "head_commit_sha": %[1]q, "created_at": %[4]q}]`, head, minute(20), minute(10), minute(1))
	host.set("/projects/1/members/all/1", `{"access_level": 30}`)
	host.set("/projects/1/members/all/2", `{"access_level": 20}`)

	labelled(1, 5)
	expect(t, "pushed after the label", r.Run(inRequest+command, ""), 2, "set before the last push")
	labelled(2, 11)
	expect(t, "set by a reporter", r.Run(inRequest+command, ""), 2, "no write access")
	labelled(1, 11)
	expect(t, "labelled after the push", r.Run(inRequest+command, ""), 0, "allows")
	expect(t, "no token", r.Run("GITLAB_TOKEN= "+inRequest+command, ""), 2, "GITLAB_TOKEN is not set")
	for _, commit := range []string{first, head} {
		host.set("/projects/1/repository/commits/"+commit+"/merge_requests", `[{"iid": 7, "state": "merged"}]`)
	}
	expect(t, "merged", r.Run("CI_DEFAULT_BRANCH=main CI_COMMIT_BRANCH=main CI_COMMIT_BEFORE_SHA="+base+command, ""), 0, "allows")
}
