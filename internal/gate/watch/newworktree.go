package watch

import (
	"fmt"
	"io/fs"
	"sort"
	"time"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/gate/session"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
)

// A command may make a worktree and go on to change it. There is nothing to take a snapshot of before that call,
// so an empty one waits in its place, and is filled in from the commit that the worktree began with.

// ExpectWorktree has the call checked in a worktree that it will add at root. Call it after Begin.
func (c Call) ExpectWorktree(repo *git.Repo, root string) error {
	expected := snapshot{root: root, taken: time.Now(), places: []mark{{path: ".", sum: unsettled}}}
	if latest := loadSnapshot(latestFile(repo)); latest != nil {
		expected.history = latest.history
	}
	return statedir.Write(repo, func() error {
		return expected.save(pending{repo, c.Session.dir(repo), newOrder(), shortHash(root), shortHash(c.Key), begun}.path())
	})
}

func (s *snapshot) isExpected() bool { return s.serial == 0 }

// asMade returns how a worktree stood when it was made, given the snapshot that expected it.
func (s Session) asMade(repo *git.Repo, expected *snapshot) (*snapshot, error) {
	session.Open(repo, s.ID).Follow()
	now := scanOnce(repo, loadSnapshot(latestFile(repo)))
	if len(now.history.visited) == 0 { // It has no commit yet, or the repository keeps no reflogs.
		now.history.visited = []string{now.history.head}
	}
	h := expected.history
	h.head, h.branch = now.history.visited[len(now.history.visited)-1], now.history.branch
	h.merging, h.rebase = nil, ""
	made := &snapshot{
		root: repo.Root, store: now.store, taken: expected.taken, history: h, gitHooksLive: now.gitHooksLive,
		places: expected.places,
	}
	var changes []git.Change
	if h.head != "" {
		var err error
		if changes, err = repo.Uncommitted(h.head); err != nil {
			return nil, fmt.Errorf("the new worktree %s cannot be compared with its commit: %w", repo.Root, err)
		}
	}
	changed := map[string]bool{}
	for _, change := range changes {
		if changed[change.Path] = true; change.Old.Exists() && change.Old.Mode != decide.ModeSubmodule {
			made.files = append(made.files, now.committedFile(repo, change.Path, change.Old))
		}
	}
	for _, f := range now.files {
		if !changed[f.path] {
			made.files = append(made.files, f)
		}
	}
	sort.Slice(made.files, func(i, j int) bool { return made.files[i].path < made.files[j].path })
	return made, nil
}

// committedFile describes a file of the worktree as a commit has it.
func (s *snapshot) committedFile(repo *git.Repo, path string, entry git.Entry) file {
	present, _ := s.find(path)
	f := file{mark: mark{path, unsettled, present.follow || s.partOf(path) != decide.None}, id: entry.ID, keptIn: inGit}
	switch f.mode = 0o644; entry.Mode {
	case git.ModeExecutable:
		f.mode = 0o755
	case git.ModeOf(fs.ModeSymlink):
		f.mode = fs.ModeSymlink
	}
	if f.follow { // The receipts of our commands go by this hash.
		data, _ := contents(repo, f)
		f.sha256 = textfile.Hash(data[path])
	}
	return f
}
