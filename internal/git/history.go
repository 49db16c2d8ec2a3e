package git

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Commit is one step of history.
type Commit struct {
	ID      string
	Parents []string
	Changes []Change // set by AddChanges
}

// Commits lists the commits that rev-list arguments select, parents first.
func (r *Repo) Commits(selection ...string) ([]Commit, error) {
	command := []string{"rev-list", "--topo-order", "--reverse", "--parents"}
	out, err := r.Output(slices.Concat(command, selection, []string{"--"})...)
	var commits []Commit
	for line := range strings.Lines(out) {
		if ids := strings.Fields(line); len(ids) > 0 {
			commits = append(commits, Commit{ID: ids[0], Parents: ids[1:]})
		}
	}
	return commits, err
}

// AddChanges fills in what each commit changed, in one process. A merge's
// changes are the paths in which it differs from all its parents.
func (r *Repo) AddChanges(commits []Commit) error {
	if len(commits) == 0 {
		return nil
	}
	var ids strings.Builder
	byID := map[string]*Commit{}
	for i := range commits {
		ids.WriteString(commits[i].ID + "\n")
		byID[commits[i].ID] = &commits[i]
	}
	out, err := r.Feed(ids.String(), append([]string{"diff-tree", "--stdin", "--root", "-c"}, rawDiff...)...)
	if err != nil {
		return err
	}
	current := &Commit{}
	for fields := SplitZ(out); len(fields) > 0; {
		if commit, ok := byID[fields[0]]; ok {
			current, fields = commit, fields[1:]
			continue
		}
		change, err := parseChange(fields)
		if err != nil {
			return err
		}
		current.Changes, fields = append(current.Changes, change), fields[2:]
	}
	return nil
}

// MergeBase returns the best common ancestor of one commit and a merge of the
// others, or "" if they have none.
func (r *Repo) MergeBase(one string, others ...string) (string, error) {
	id, err := r.Output(append([]string{"merge-base", one}, others...)...)
	if ExitCode(err) == 1 {
		return "", nil
	}
	return id, err
}

// Fork returns where the work at hand left a commit's history, or "" if they share none.
// What is being merged counts as part of the work.
func (r *Repo) Fork(tip string) (string, error) {
	return r.MergeBase(tip, append([]string{"HEAD"}, r.MergeHeads()...)...)
}

// TrunkFork returns trunk, which is zero if there is none, and the commit at which the work at
// hand left it. That is HEAD if they share no history, and "" before the first commit.
func (r *Repo) TrunkFork() (trunk Ref, fork string, err error) {
	if trunk, err = r.Trunk(); err != nil && !errors.Is(err, ErrNoTrunk) {
		return Ref{}, "", err
	}
	head, err := r.Commit("HEAD")
	if head == "" || trunk.ID == "" {
		return trunk, head, err
	}
	fork, err = r.Fork(trunk.ID)
	return trunk, cmp.Or(fork, head), err
}

// MergeHeads returns the commits that are being merged into HEAD.
func (r *Repo) MergeHeads() []string {
	if r.merging != nil {
		return r.merging
	}
	heads, _ := os.ReadFile(filepath.Join(r.GitDir, "MERGE_HEAD")) // A file under every ref format.
	return strings.Fields(string(heads))
}

// ExpectMerge is for the pre-merge-commit hook, which git runs before it writes MERGE_HEAD. It takes the commits
// being merged from the variables GITHEAD_<id>, which `git merge` sets for its strategies.
func (r *Repo) ExpectMerge() {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if id, found := strings.CutPrefix(name, "GITHEAD_"); found {
			r.merging = append(r.merging, id)
		}
	}
}

// ShallowEdges returns the commits whose parents a shallow clone lacks.
func (r *Repo) ShallowEdges() []string {
	return strings.Fields(readLine(filepath.Join(r.CommonDir, "shallow")))
}

// IsAncestor reports whether a commit is in the history of another. It is false if either cannot be found.
func (r *Repo) IsAncestor(commit, of string) bool {
	_, err := r.Output("merge-base", "--is-ancestor", "--end-of-options", commit, of)
	return err == nil
}
