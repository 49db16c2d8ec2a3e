package label

import (
	"errors"
	"fmt"
	"sort"
)

// A gitLab is the API of the project that a merge request is meant for.
type gitLab struct{ api }

func (h gitLab) mergedBy(commit string) (int, error) {
	requests, err := h.list("/repository/commits/" + commit + "/merge_requests")
	for _, request := range requests {
		if request.Get("state").Str == "merged" {
			return int(request.Get("iid").Int()), nil
		}
	}
	return 0, err
}

func (h gitLab) read(number int, label string) (pr pullRequest, err error) {
	path := fmt.Sprintf("/merge_requests/%d", number)
	request, err := h.get(path)
	if err != nil || !hasName(request.Get("labels"), label) {
		return pr, err
	}
	pr.head = request.Get("sha").Str
	events, err := h.list(path + "/resource_label_events")
	if err != nil {
		return pr, err
	}
	for _, e := range events {
		isOurs := e.Get("action").Str == "add" && hasName(e.Get("label.name"), label)
		if at := e.Get("created_at").Time(); isOurs && !at.Before(pr.setAt) {
			pr.setBy, pr.setAt = user{e.Get("user.id").String(), e.Get("user.username").Str}, at
		}
	}
	versions, err := h.list(path + "/versions")
	if err != nil {
		return pr, err
	}
	// Each push makes a version of the diff. A change of the target may make another for the same commit.
	sort.Slice(versions, func(i, j int) bool { return versions[i].Get("id").Int() > versions[j].Get("id").Int() })
	err = errors.New("GitLab does not list its last push yet; run the job again")
	for _, version := range versions {
		if version.Get("head_commit_sha").Str != pr.head {
			break
		}
		pr.pushedAt, err = timeOf(version.Get("created_at"))
	}
	return pr, err
}

func (h gitLab) mayWrite(u user) (bool, error) {
	const developer = 30
	member, err := h.get("/members/all/" + u.id)
	return member.Get("access_level").Int() >= developer, err
}
