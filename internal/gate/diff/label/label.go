// Package label asks GitHub or GitLab whether a maintainer has labelled the very commit
// that a pull request now holds.
//
// It compares only the times that the host itself has recorded. Anyone can forge a commit's date.
package label

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"time"
)

// A Label is the label that accepts overrides, on the host that runs this job.
type Label struct {
	name     string
	host     host
	verdicts map[int]error
}

// A host is GitHub or GitLab. Both number their pull requests.
type host interface {
	// mergedBy returns the pull request that brought a commit to trunk, or 0.
	mergedBy(commit string) (int, error)
	read(number int, label string) (pullRequest, error)
	mayWrite(u user) (bool, error)
}

type user struct{ id, name string }

// A pullRequest is what the host has recorded of one.
type pullRequest struct {
	head     string
	setBy    user // who last set the label; nobody if it is not set now
	setAt    time.Time
	pushedAt time.Time // when the branch last moved to head
}

// New finds the host in the job's environment.
func New(name string) (*Label, error) {
	l := &Label{name: name, verdicts: map[int]error{}}
	switch {
	case os.Getenv("GITHUB_API_URL") != "":
		token := cmp.Or(os.Getenv("GH_TOKEN"), os.Getenv("GITHUB_TOKEN"))
		l.host = gitHub{api{os.Getenv("GITHUB_API_URL"), token}, "/repos/" + os.Getenv("GITHUB_REPOSITORY")}
	case os.Getenv("CI_API_V4_URL") == "":
		return nil, errors.New("labels can be read only in a job of GitHub Actions or GitLab CI")
	case os.Getenv("GITLAB_TOKEN") == "":
		return nil, errors.New("GITLAB_TOKEN is not set; reading who set a label takes a token with the scope read_api")
	default:
		project := cmp.Or(os.Getenv("CI_MERGE_REQUEST_PROJECT_ID"), os.Getenv("CI_PROJECT_ID"))
		l.host = gitLab{api{os.Getenv("CI_API_V4_URL") + "/projects/" + project, os.Getenv("GITLAB_TOKEN")}}
	}
	return l, nil
}

// MergedBy returns the number of the pull request that brought a commit to trunk.
func (l *Label) MergedBy(commit string) (int, error) {
	number, err := l.host.mergedBy(commit)
	if err == nil && number == 0 {
		err = fmt.Errorf("commit %.12s came from no pull request", commit)
	}
	return number, err
}

// Check returns nil if someone with write access set the label after the pull request's last push,
// and otherwise why it does not count. Head is the commit being judged, or "" for the latest.
func (l *Label) Check(number int, head string) error {
	verdict, known := l.verdicts[number]
	if !known {
		if verdict = l.check(number, head); verdict != nil {
			verdict = fmt.Errorf("pull request %d: %w", number, verdict)
		}
		l.verdicts[number] = verdict
	}
	return verdict
}

func (l *Label) check(number int, head string) error {
	pr, err := l.host.read(number, l.name)
	switch {
	case err != nil:
		return err
	case pr.setBy == user{}:
		return errors.New("it does not have the label")
	case head != "" && head != pr.head:
		return fmt.Errorf("this job is for commit %.12s, and %.12s has been pushed since", head, pr.head)
	case !pr.setAt.After(pr.pushedAt):
		return errors.New("the label was set before the last push; remove it, read the new commits, and set it again")
	}
	mayWrite, err := l.host.mayWrite(pr.setBy)
	if err == nil && !mayWrite {
		err = fmt.Errorf("the label was set by %s, who has no write access", pr.setBy.name)
	}
	return err
}
