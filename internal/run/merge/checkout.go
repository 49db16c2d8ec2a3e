package merge

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

// Held says that merging would have destroyed uncommitted work of the user's.
type Held struct {
	Checkout string
	Cause    error
}

func (h *Held) Error() string {
	cause, _, _ := strings.Cut(h.Cause.Error(), "\n")
	if _, said, ok := strings.Cut(cause, ": error: "); ok { // git's words, without its command line
		cause = said
	}
	return fmt.Sprintf("uncommitted work in %s is in the way (%s)", h.Checkout, cause)
}

// A checkout is the user's worktree that has the branch checked out.
type checkout struct {
	repo  *git.Repo
	index string
}

func newCheckout(repo *git.Repo) *checkout {
	return &checkout{repo: repo, index: filepath.Join(repo.GitDir, "index")}
}

// held reports git's error as caused by the user's uncommitted work, unless git
// stopped before it could tell, as when Ctrl-C ended it.
func (c *checkout) held(cause error) error {
	if _, conflict := errors.AsType[git.Conflict](cause); !conflict && git.ExitCode(cause) < 0 {
		return cause
	}
	return &Held{c.repo.Root, cause}
}

func isOn(repo *git.Repo, ref string) (bool, error) {
	branch, err := repo.Branch()
	return "refs/heads/"+branch == ref, err
}

// findCheckout returns nil if no worktree has the branch, and errBusy during a
// rebase, merge or the like, whose abort would drop what we merged.
func (b *Base) findCheckout() (*checkout, error) {
	var found *checkout
	for _, repo := range b.repo.Checkouts() {
		for _, name := range []string{"rebase-merge/head-name", "rebase-apply/head-name"} {
			if ref, _ := os.ReadFile(filepath.Join(repo.GitDir, name)); strings.TrimSpace(string(ref)) == b.ref() {
				return nil, fmt.Errorf("%w: finish or abort the rebase in %s", errBusy, repo.Root)
			}
		}
		if on, err := isOn(repo, b.ref()); err != nil {
			return nil, err
		} else if !on || found != nil {
			continue
		}
		found = newCheckout(repo)
		for _, name := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-apply"} {
			if _, err := os.Stat(filepath.Join(repo.GitDir, name)); err == nil {
				return nil, fmt.Errorf("%w: finish or abort what `git status` shows in %s", errBusy, repo.Root)
			}
		}
	}
	return found, nil
}

// lockMark tells an index.lock of ours from one of git's.
const lockMark = "held by agb while it merges; if agb was killed, run it again\n"

// lock takes git's own lock on the index. Only one run exists at a time, so a
// lock with our mark is a dead run's.
func (c *checkout) lock() error {
	c.unlock()
	file, err := os.OpenFile(c.index+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%w: %s.lock exists", errBusy, c.index)
	}
	if err != nil {
		return err
	}
	_, err = file.WriteString(lockMark)
	return errors.Join(err, file.Close())
}

func (c *checkout) unlock() {
	if held, _ := os.ReadFile(c.index + ".lock"); string(held) == lockMark {
		for _, suffix := range []string{".agb", ".agb.lock", ".lock"} {
			_ = os.Remove(c.index + suffix) // git names a lock that remains
		}
	}
}

// catchUp updates the checkout after its branch has moved. It does nothing if the
// move never happened, or if the user has since moved on from it.
func (c *checkout) catchUp(m move) error {
	if err := c.lock(); err != nil {
		return err
	}
	defer c.unlock()
	if on, err := isOn(c.repo, m.Ref); err != nil || !on {
		return err
	}
	if head, err := c.repo.Commit("HEAD"); err != nil || head != m.To {
		return err
	}
	carry, err := c.prepare(m.From, m.To)
	if err != nil {
		return err
	}
	return carry()
}

// prepare works out how the index and the files follow the branch, keeping the
// user's staged and unstaged changes as they are on top of it. It changes
// nothing; carry does. Doing both again after a crash is harmless.
func (c *checkout) prepare(from, to string) (carry func() error, err error) {
	draft := c.index + ".agb"
	g := c.repo.Writer().WithIndex(draft)
	if err := git.CopyIndex(c.index, draft); err != nil {
		return nil, err
	}
	staged, err := g.Output("write-tree")
	if err != nil {
		return nil, fmt.Errorf("%w: resolve the conflicts in %s", errBusy, c.repo.Root)
	}
	files, err := c.filesTree(g, from, to)
	if err != nil {
		return nil, c.held(err)
	}
	newStaged, err := g.Merge(from, staged, to)
	newFiles := newStaged
	if err == nil && files != staged {
		newFiles, err = g.Merge(from, files, to)
	}
	if err == nil {
		_, err = g.Output("read-tree", "-m", "-u", "--dry-run", "--no-recurse-submodules", files, newFiles)
	}
	if err != nil {
		return nil, c.held(err)
	}
	if err := c.checkUntracked(files, newFiles); err != nil {
		return nil, err
	}

	return func() error {
		if _, err := g.Output("read-tree", "-m", "-u", "--no-recurse-submodules", files, newFiles); err != nil {
			return err
		}
		if files != staged { // the draft now has unstaged changes in it
			if err := git.CopyIndex(c.index, draft); err != nil {
				return err
			}
			if _, err := g.Output("read-tree", "-m", "-i", staged, newStaged); err != nil {
				return err
			}
			if _, err := g.Output("update-index", "-q", "--refresh"); err != nil {
				return err
			}
		}
		return os.Rename(draft, c.index)
	}, nil
}

// filesTree stages, in g's index, whatever the user has at the paths that the
// move touches, ignored files included, and returns that index as a tree.
func (c *checkout) filesTree(g git.Writer, from, to string) (string, error) {
	touched, err := c.repo.Diff(from, to)
	if err != nil {
		return "", err
	}
	var paths strings.Builder
	for _, change := range touched {
		// A folder that gives way to a file is judged by the files in it.
		if info, err := os.Lstat(c.repo.Abs(change.Path)); err != nil || !info.IsDir() {
			paths.WriteString(change.Path + "\x00")
		}
	}
	update := []string{"update-index", "--add", "--remove", "--ignore-skip-worktree-entries", "-z", "--stdin"}
	if _, err := g.Feed(paths.String(), update...); err != nil {
		return "", err
	}
	return g.Output("write-tree")
}
