package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Uncommitted returns the changes from a commit or tree to the work tree, with
// untracked files that git does not ignore, as `git add -A` would see them if no
// file were marked assume-unchanged or skip-worktree. It writes nothing in the
// repository, so git may lack the new blobs.
func (r *Repo) Uncommitted(from string) ([]Change, error) {
	unstaged, err := changesOf(r.diffFiles())
	if err != nil {
		return nil, err
	}
	unseen, err := r.unseenFiles()
	if err != nil {
		return nil, err
	}
	if len(unstaged)+len(unseen.untracked)+len(unseen.assumed)+len(unseen.skipped) == 0 {
		return r.Staged(from)
	}
	dir, err := os.MkdirTemp("", "gatehouse-index-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	scratch := filepath.Join(dir, "index")
	if err := CopyIndex(r.indexFile(), scratch); err != nil {
		return nil, err
	}
	if len(unseen.assumed)+len(unseen.skipped) > 0 {
		if unstaged, err = r.unmark(scratch, unseen); err != nil {
			return nil, err
		}
	}
	if err := r.addAll(scratch, unstaged, unseen.untracked); err != nil {
		return nil, err
	}
	return changesOf(withIndex(r.diffIndex(from), scratch))
}

func (r *Repo) diffFiles() *exec.Cmd {
	return r.Command(slices.Concat([]string{"diff-files"}, rawDiff)...)
}

// unseenFiles are those that git does not compare with the index.
type unseenFiles struct {
	untracked []string
	assumed   []string // marked assume-unchanged
	skipped   []string // marked skip-worktree by hand
}

func (r *Repo) unseenFiles() (unseen unseenFiles, err error) {
	listing, err := r.ListFiles("-v", "--cached", "--sparse", "--others", "--exclude-standard")
	for _, line := range listing {
		tag, path, _ := strings.Cut(line, " ")
		if tag == "?" && !strings.HasSuffix(path, "/") { // Not another repository, whose files cannot be committed here.
			unseen.untracked = append(unseen.untracked, path)
		}
		if tag == "h" || tag == "s" {
			unseen.assumed = append(unseen.assumed, path)
		}
		if tag == "S" || tag == "s" {
			unseen.skipped = append(unseen.skipped, path)
		}
	}
	// In a sparse checkout, git itself takes the mark off each file that is on disk.
	if unseen.skipped != nil && r.IsSparse() {
		unseen.skipped = nil
	}
	return unseen, err
}

// IsSparse reports whether the worktree is a sparse checkout now.
func (r *Repo) IsSparse() bool {
	value, _ := r.Output("config", "--bool", "core.sparseCheckout") // Git fails if it is not set.
	return value == "true"
}

// unmark takes the marks off an index's files, and returns its changes to the work tree.
func (r *Repo) unmark(index string, unseen unseenFiles) ([]Change, error) {
	if err := r.updateIndex(index, unseen.assumed, "--no-assume-unchanged"); err != nil {
		return nil, err
	}
	if err := r.updateIndex(index, unseen.skipped, "--no-skip-worktree"); err != nil {
		return nil, err
	}
	return changesOf(withIndex(r.diffFiles(), index))
}

// addAll brings an index up to the work tree, without storing any blob.
func (r *Repo) addAll(index string, unstaged []Change, untracked []string) error {
	var present, removed []string
	for _, c := range unstaged {
		if c.New.Exists() {
			present = append(present, c.Path)
		} else {
			removed = append(removed, c.Path)
		}
	}
	if err := r.updateIndex(index, removed, "--force-remove"); err != nil {
		return err
	}
	return r.updateIndex(index, append(present, untracked...), "--add", "--remove", "--replace", "--info-only")
}
