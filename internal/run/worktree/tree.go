package worktree

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
)

// A Tree is one worktree, with a detached HEAD.
type Tree struct {
	Dir string

	pool *Pool
	repo *git.Repo
}

// indexOf names our own index of a worktree. It lies outside, so nothing that a
// builder stages, commits or marks as unchanged affects what we see.
func indexOf(dir string) string { return dir + ".index" }

func (t *Tree) git() git.Writer {
	return t.repo.Writer().With("GIT_DIR="+t.repo.GitDir, "GIT_WORK_TREE="+t.Dir).
		WithIndex(indexOf(t.Dir)).
		WithConfig("core.sparseCheckout=false", "core.splitIndex=false", "core.ignoreStat=false", "core.untrackedCache=false")
}

// fill checks commit out, starting from the files of a spare if there is one.
func (t *Tree) fill(commit, spare string) error {
	if spare != "" {
		if err := t.adopt(spare); err != nil {
			return err
		}
	}
	if _, err := t.git().Output("read-tree", "--reset", "-u", "--no-recurse-submodules", commit); err != nil {
		return err
	}
	if _, err := t.git().Output("clean", "-ffdxq"); err != nil {
		return err
	}
	return t.shareIndex()
}

func (t *Tree) adopt(spare string) error {
	if err := os.Rename(filepath.Join(t.Dir, ".git"), filepath.Join(spare, ".git")); err != nil {
		return err
	}
	if err := os.Remove(t.Dir); err != nil {
		return err
	}
	if err := os.Rename(spare, t.Dir); err != nil {
		return err
	}
	return os.Rename(indexOf(spare), indexOf(t.Dir))
}

func (t *Tree) shareIndex() error {
	return git.CopyIndex(indexOf(t.Dir), filepath.Join(t.repo.GitDir, "index"))
}

// Commit records the files as they now are in one commit on top of parent,
// whatever was staged or committed here meanwhile, and moves HEAD to it. Files
// that git ignores are left out, and so is the litter of common tools. If
// nothing differs from parent, it returns parent. If git cannot add some file,
// the error comes with a commit of the rest.
func (t *Tree) Commit(parent, message string) (string, error) {
	paths := ".\x00"
	untracked, _ := t.git().Output("ls-files", "-z", "--others", "--exclude-standard") // Adding reports a failure.
	for _, path := range git.SplitZ(untracked) {
		if decide.IsLitter(path) {
			paths += ":(exclude,literal)" + path + "\x00"
		}
	}
	_, skipped := t.git().Feed(paths, "add", "--all", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul")
	commit, err := t.commitIndex(parent, message)
	return commit, cmp.Or(skipped, err)
}

func (t *Tree) commitIndex(parent, message string) (string, error) {
	tree, err := t.git().Output("write-tree")
	if err != nil {
		return "", err
	}
	if before, err := t.git().Output("rev-parse", parent+"^{tree}"); err != nil || before == tree {
		return parent, err
	}
	commit, err := t.git().Draft(tree, parent, message)
	if err != nil {
		return "", err
	}
	if _, err := t.git().Output("update-ref", "--no-deref", "HEAD", commit); err != nil {
		return "", err
	}
	return commit, t.shareIndex()
}

// Release ends the worktree. What cannot be removed now is left to Pool.Close.
func (t *Tree) Release() {
	// A builder may have put a link in the folder's place.
	if info, err := os.Lstat(t.Dir); err != nil || !info.IsDir() || removeAll(filepath.Join(t.Dir, ".git")) != nil {
		t.discard()
		return
	}
	_ = t.pool.unregister(t.repo.GitDir)
	t.pool.mu.Lock()
	defer t.pool.mu.Unlock()
	t.pool.spares = append(t.pool.spares, t.Dir)
}

func (t *Tree) discard() {
	_, _ = removeAll(t.Dir), t.pool.unregister(t.repo.GitDir)
}
