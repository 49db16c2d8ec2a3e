package runner

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/planfile"
	"github.com/gatehouse/gatehouse/plancore"
)

// A key names a piece of work by what it asks for. Keys are in commit messages,
// so the way they are made must never change.
func key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return fmt.Sprintf("%x", sum[:10])
}

// planKeys leave out routing, rails and edges: changing those asks for no new work.
func planKeys(plan *plancore.Plan) []string {
	keys := make([]string, len(plan.Tickets))
	for i, t := range plan.Tickets {
		keys[i] = key(append([]string{t.ID, t.Title, t.Body}, t.Scope...)...)
	}
	return keys
}

// expandSweep keys a target by its name and the operation, not by its number,
// which shifts when files come and go.
func expandSweep(sweep *planfile.Sweep, history map[string]string) (*plancore.Plan, []string, error) {
	prefix := key(sweep.Operation) + "-"
	var commits []string
	for key, commit := range history {
		if strings.HasPrefix(key, prefix) {
			commits = append(commits, commit)
		}
	}
	if sweep.Targets == nil && len(commits) > 0 {
		var err error
		if sweep.Tracked, err = filesBefore(sweep.Project.Repo, sweep.Tracked, commits); err != nil {
			return nil, nil, err
		}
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

// filesBefore undoes in a list of files what a sweep's own commits did to it, so
// that a resumed sweep has the same targets and does not feed on its output.
func filesBefore(repo *git.Repo, files, commits []string) ([]string, error) {
	out, err := repo.Feed(strings.Join(commits, "\n")+"\n",
		"diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--no-renames", "--name-status", "--diff-filter=AD")
	added := map[string]bool{}
	for pair := range slices.Chunk(git.SplitZ(out), 2) {
		if pair[0] == "A" {
			added[pair[1]] = true
		} else {
			files = append(files, pair[1])
		}
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return added[file] }), err
}
