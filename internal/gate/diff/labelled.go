package diff

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/gate/diff/label"
)

// acceptedByLabel returns the files whose unsigned overrides a maintainer has accepted with
// a label, and says why not of the others. A queue or a push may hold several pull requests,
// so each file is asked of the one that last changed it.
func (g *gate) acceptedByLabel(name string, job pipeline, report *Report) (files map[string]bool, notices []string) {
	unsigned := slices.DeleteFunc(slices.Clone(report.Violations), func(v Violation) bool { return !v.Unsigned })
	if name == "" || len(unsigned) == 0 {
		return nil, nil
	}
	l, err := label.New(name)
	if err != nil {
		return nil, []string{fmt.Sprintf("the label %s accepts nothing here: %v", name, err)}
	}
	files = map[string]bool{}
	byCommit := map[string]error{}
	for _, v := range unsigned {
		var commit string
		if job.number == 0 {
			commit = g.lastChangeTo(v.File)
		}
		verdict, isAsked := byCommit[commit]
		if !isAsked {
			verdict = g.checkLabel(l, job, commit)
			byCommit[commit] = verdict
		}
		if verdict == nil {
			files[v.File] = true
		} else {
			notices = appendNew(notices, fmt.Sprintf("the label %s does not count: %v", name, verdict))
		}
	}
	return files, notices
}

func (g *gate) lastChangeTo(path string) string {
	commit, err := g.repo.Output("rev-list", "-1", "--first-parent", "HEAD", "--", ":(top,literal)"+path)
	g.Fail(err)
	return commit
}

// checkLabel returns nil if the pull request that brought a commit has a label that counts.
func (g *gate) checkLabel(l *label.Label, job pipeline, commit string) error {
	switch {
	case job.number != 0:
		return l.Check(job.number, job.head)
	case job.queueRef != "":
		if number := g.queuedIn(job, commit); number != 0 {
			return l.Check(number, "")
		}
		return fmt.Errorf("this clone lacks the queue's branch for commit %.12s; set `fetch-depth: 0`", commit)
	case job.pushed && commit != "":
		number, err := l.MergedBy(commit)
		if err != nil {
			return err
		}
		return l.Check(number, "")
	}
	return errors.New("this job is not for a pull request, a merge queue or a push to the default branch")
}

// queuedIn returns the queued pull request that a commit belongs to, or 0. The API does not know a
// queue's commits, but each entry has a branch named pr-NUMBER-BASE, which holds the entries before it.
func (g *gate) queuedIn(job pipeline, commit string) int {
	branch := job.queueRef
	if ahead := g.resolve(job.known); g.mergeBase(commit, ahead) == commit {
		out, err := g.repo.Output("for-each-ref", "--format=%(objectname) %(refname)", "--contains="+commit,
			"--merged="+ahead, "refs/remotes/origin/gh-readonly-queue/"+job.branch+"/")
		g.Fail(err)
		var first string
		branch = ""
		for line := range strings.Lines(out) {
			if tip, name, _ := strings.Cut(line, " "); first == "" || g.mergeBase(tip, first) == tip {
				first, branch = tip, name
			}
		}
	}
	entry := strings.TrimPrefix(branch[strings.LastIndexByte(branch, '/')+1:], "pr-")
	digits, _, _ := strings.Cut(entry, "-")
	number, _ := strconv.Atoi(digits)
	return number
}
