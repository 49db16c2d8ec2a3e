package watch

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
)

// How many commits are looked at: of those that a rebase replays, and of those that HEAD was at.
const (
	maxReplayed = 200
	maxVisited  = 300
)

// A history is the commits that a repository had. Each id may be empty.
type history struct {
	head, trunk, stash string
	branch             string
	tips               []string
	visited            []string // the commits that HEAD was at, the latest first; no ref may name them
	merging            []string // what an unfinished merge brings in
	rebase             string   // the range of commits that an unfinished rebase replays
}

// readHistory asks git for the refs, unless the places that hold them are as they were.
func (s *scanner) readHistory() {
	if len(s.last.refs) > 0 && s.isFresh(s.last.refs) {
		s.next.refs, s.next.history = s.last.refs, s.last.history
		return
	}
	places := []string{filepath.Join(s.repo.CommonDir, "packed-refs"), filepath.Join(s.repo.CommonDir, "reftable")}
	for _, name := range []string{"HEAD", "reftable", "MERGE_HEAD", "rebase-merge", "rebase-apply"} {
		places = append(places, filepath.Join(s.repo.GitDir, name))
	}
	// Git replaces a ref's file to change it, which stamps the folder.
	_ = filepath.WalkDir(filepath.Join(s.repo.CommonDir, "refs"), func(place string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			places = append(places, place)
		}
		return nil
	})
	s.next.refs = s.mark(relative(s.repo, places...)...)

	var h history
	var reflogRead sync.WaitGroup
	reflogRead.Go(func() {
		out, _ := s.repo.Output("rev-list", "--walk-reflogs", "--max-count="+strconv.Itoa(maxVisited), "HEAD", "--")
		h.visited = slices.Compact(strings.Fields(out))
	})
	// It fails if there are no refs, or a broken one; then no commit excuses a change.
	out, _ := s.repo.Output("show-ref", "--head")
	h.merging, h.rebase = s.repo.MergeHeads(), unfinishedRebase(s.repo)
	h.branch, _ = s.repo.Branch()
	var refs []git.Ref
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		switch name {
		case "HEAD":
			h.head = id
		case "refs/stash":
			h.stash = id
		}
		refs, h.tips = append(refs, git.Ref{Name: name, ID: id}), append(h.tips, id)
	}
	trunk, _ := git.TrunkAmong(refs)
	h.trunk = trunk.ID
	reflogRead.Wait()
	s.next.history = h
}

func unfinishedRebase(repo *git.Repo) string {
	for _, dir := range []string{"rebase-merge", "rebase-apply"} {
		onto, _ := os.ReadFile(filepath.Join(repo.GitDir, dir, "onto"))
		if from, err := os.ReadFile(filepath.Join(repo.GitDir, dir, "orig-head")); err == nil {
			return strings.TrimSpace(string(onto)) + ".." + strings.TrimSpace(string(from))
		}
	}
	return ""
}

// sources returns the commits whose files the worktree had.
func (h history) sources() []string { return append([]string{h.head}, h.merging...) }

// stashes returns the commits of the latest stash: of the tracked files, and of the untracked ones.
func (h history) stashes() []string {
	if h.stash == "" {
		return nil
	}
	return []string{h.stash, h.stash + "^3"}
}

func (h history) recent() []string {
	return slices.Clone(h.visited[:min(len(h.visited), recentCommits)])
}

// idLength returns the length of the repository's ids. Before the first commit, nothing depends on it.
func (h history) idLength() int { return cmp.Or(len(h.head), 40) }

// arrivals returns the commits that HEAD moved or went back to, merged, was rebased
// onto or replayed since before, and that were not made in the meantime.
func arrivals(repo *git.Repo, before, after *snapshot) []string {
	was, now := before.history, after.history
	heads := slices.DeleteFunc(slices.Clone(now.merging), func(id string) bool { return slices.Contains(was.merging, id) })
	if aborted := len(was.merging) > len(now.merging); now.head != "" && (now.head != was.head || aborted) {
		heads = append(heads, now.head)
	}
	if rebase := cmp.Or(now.rebase, was.rebase); rebase != "" && now.head != was.head {
		replayed, _ := repo.Output("rev-list", "--max-count="+strconv.Itoa(maxReplayed), "--end-of-options", rebase)
		heads = append(heads, strings.Fields(replayed)...)
	}
	old, parents := was.had(repo, heads)
	return append(old, slices.DeleteFunc(parents, func(id string) bool { return id == was.head })...)
}

// had returns those of some commits that the repository had or has fetched since, and the commits of that kind
// on which the others were made. A stash does not count, since it may hold what no check has seen.
func (h history) had(repo *git.Repo, commits []string) (old, parents []string) {
	if len(commits) == 0 {
		return nil, nil
	}
	input := slices.Clone(commits)
	for _, tip := range slices.Concat(h.tips, h.merging, h.visited, fetched(repo)) {
		if tip != h.stash {
			input = append(input, "^"+tip)
		}
	}
	out, err := repo.Feed(strings.Join(input, "\n")+"\n", "rev-list", "--boundary", "--ignore-missing", "--stdin")
	if err != nil {
		return nil, nil
	}
	lines := strings.Fields(out)
	for _, line := range lines {
		if id, boundary := strings.CutPrefix(line, "-"); boundary {
			parents = append(parents, id)
		}
	}
	return slices.DeleteFunc(slices.Clone(commits), func(id string) bool { return slices.Contains(lines, id) }), parents
}

// fetched returns the commits that the last fetch brought.
func fetched(repo *git.Repo) []string {
	data, _ := os.ReadFile(filepath.Join(repo.GitDir, "FETCH_HEAD"))
	var ids []string
	for line := range strings.Lines(string(data)) {
		id, _, _ := strings.Cut(line, "\t")
		ids = append(ids, id)
	}
	return ids
}
