package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/plancore"
)

// A key names a piece of work by what it asks for. Keys are in commit messages,
// so the way they are made must never change.
func key(parts ...string) string { return textfile.NameFor(parts...)[:20] }

// planKeys returns each ticket's key. It leaves out routing, rails and edges,
// because changing those asks for no new work.
func planKeys(plan *plancore.Plan) []string {
	keys := make([]string, len(plan.Tickets))
	for i, t := range plan.Tickets {
		keys[i] = key(append([]string{t.ID, t.Title, t.Body}, t.Scope...)...)
	}
	return keys
}

// expandSweep keys a target by its name and the operation, not by its number,
// which shifts when files come and go.
func expandSweep(sweep *planfile.Sweep, tip string, history map[string]string) (*plancore.Plan, []string, error) {
	prefix := key(sweep.Operation) + "-"
	changes, err := standingChanges(sweep.Project.Repo, tip, prefix, history)
	if err != nil {
		return nil, nil, err
	}
	if sweep.Targets == nil {
		sweep.Tracked = filesBefore(sweep.Tracked, changes)
	}
	loaded, err := sweep.Load()
	if err != nil {
		return nil, nil, err
	}
	keys, repeats := make([]string, len(loaded.Plan.Tickets)), map[string]int{}
	for i, t := range loaded.Plan.Tickets {
		keys[i] = prefix + key(t.Title, fmt.Sprint(repeats[t.Title]))
		repeats[t.Title]++
	}
	return loaded.Plan, keys, nil
}

// standingChanges returns what a sweep's merged targets changed. A target whose
// files are all as they were before, however that came about, is due again and
// is deleted from history.
func standingChanges(repo *git.Repo, tip, prefix string, history map[string]string) (changes []git.Change, err error) {
	keys := map[string][]string{} // a squashed commit has many
	var commits []git.Commit
	for key, commit := range history {
		if strings.HasPrefix(key, prefix) {
			if keys[commit] = append(keys[commit], key); len(keys[commit]) == 1 {
				commits = append(commits, git.Commit{ID: commit})
			}
		}
	}
	if len(commits) == 0 {
		return nil, nil
	}
	now, err := repo.Entries(tip)
	if err := errors.Join(err, repo.AddChanges(commits)); err != nil {
		return nil, err
	}
	for _, commit := range commits {
		notUndone := func(c git.Change) bool { return now[c.Path] != c.Old }
		if len(commit.Changes) == 0 || slices.ContainsFunc(commit.Changes, notUndone) {
			changes = append(changes, commit.Changes...)
			continue
		}
		for _, key := range keys[commit.ID] {
			delete(history, key)
		}
	}
	return changes, nil
}

// filesBefore undoes a sweep's own changes in a list of files, so that a resumed
// sweep has the same targets and does not feed on its output.
func filesBefore(files []string, changes []git.Change) []string {
	added := map[string]bool{}
	for _, change := range changes {
		if !change.Old.Exists() {
			added[change.Path] = true
		} else if !change.New.Exists() {
			files = append(files, change.Path)
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return added[file] })
}
