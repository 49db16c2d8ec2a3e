package label

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

type gitHub struct {
	api
	repo string // its path in the API
}

func (h gitHub) mergedBy(commit string) (int, error) {
	pulls, err := h.list(h.repo + "/commits/" + commit + "/pulls")
	for _, pull := range pulls {
		if pull.Get("merged_at").Str != "" {
			return int(pull.Get("number").Int()), nil
		}
	}
	return 0, err
}

func (h gitHub) read(number int, label string) (pr pullRequest, err error) {
	pull, err := h.get(fmt.Sprintf("%s/pulls/%d", h.repo, number))
	if err != nil || !hasName(pull.Get("labels.#.name"), label) {
		return pr, err
	}
	pr.head = pull.Get("head.sha").Str
	if sender := labelledNow(number, label, pr.head); sender != "" {
		pr.setBy, pr.setAt = user{name: sender}, time.Now()
		return pr, nil
	}
	events, err := h.list(fmt.Sprintf("%s/issues/%d/events", h.repo, number))
	if err != nil {
		return pr, err
	}
	for _, e := range events {
		isOurs := e.Get("event").Str == "labeled" && hasName(e.Get("label.name"), label)
		if at := e.Get("created_at").Time(); isOurs && !at.Before(pr.setAt) {
			pr.setBy, pr.setAt = user{name: e.Get("actor.login").Str}, at
		}
	}
	pr.pushedAt, err = h.lastPush(pull)
	return pr, err
}

// labelledNow returns who set the label, if that started this job. Such an event names the
// commit that the pull request held at that moment, so no times need be compared.
func labelledNow(number int, label, head string) string {
	data, _ := os.ReadFile(os.Getenv("GITHUB_EVENT_PATH")) // Without it, the API answers.
	event := gjson.ParseBytes(data)
	isSameCommit := event.Get("pull_request.number").Int() == int64(number) &&
		event.Get("pull_request.head.sha").Str == head
	if isSameCommit && event.Get("action").Str == "labeled" && hasName(event.Get("label.name"), label) {
		return event.Get("sender.login").Str
	}
	return ""
}

// lastPush reads the activity of the pull request's branch, which lists the newest first.
// A pull request's own events leave out ordinary pushes.
func (h gitHub) lastPush(pull gjson.Result) (time.Time, error) {
	source := pull.Get("head.repo.full_name").Str
	if source == "" {
		return time.Time{}, errors.New("its fork is deleted, so the time of its last push is not known")
	}
	branch := url.QueryEscape("refs/heads/" + pull.Get("head.ref").Str)
	activity, err := h.get(fmt.Sprintf("/repos/%s/activity?ref=%s&per_page=%d", source, branch, pageSize))
	if err != nil {
		return time.Time{}, err
	}
	merged := pull.Get("merged_at")
	for _, push := range activity.Array() {
		after := push.Get("after").Str
		isAfterMerge := merged.Str != "" && push.Get("timestamp").Time().After(merged.Time())
		if isDeletion := strings.Trim(after, "0") == ""; isDeletion || isAfterMerge {
			continue
		}
		if after == pull.Get("head.sha").Str {
			return timeOf(push.Get("timestamp"))
		}
		break
	}
	return time.Time{}, errors.New("GitHub does not list its last push yet; run the job again")
}

// mayWrite goes by the base permission, in which maintain counts as write, and triage as read.
func (h gitHub) mayWrite(u user) (bool, error) {
	answer, err := h.get(h.repo + "/collaborators/" + url.PathEscape(u.name) + "/permission")
	permission := answer.Get("permission").Str
	return permission == "admin" || permission == "write", err
}
