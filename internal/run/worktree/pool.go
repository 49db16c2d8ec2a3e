// Package worktree gives each ticket a git worktree of its own, outside the
// user's checkout, with the project's installed dependencies in it.
//
// The files of a finished worktree are kept for the next one, so a ticket
// costs what changed and not a whole checkout.
package worktree

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A Pool holds the worktrees of one run. It is safe for concurrent use.
type Pool struct {
	// Dir holds the worktrees, and anything else that ends with the run.
	Dir string

	repo *git.Repo
	home string // Dir and those of earlier runs in this repository
	deps *dependencies

	mu     sync.Mutex // git's list of worktrees is not safe to change in parallel
	spares []string
	made   int
}

// Open clears away what an earlier run left, and starts a pool. The caller
// must hold the repository's run lock until after Close.
func Open(repo *git.Repo) (*Pool, error) {
	id := sha256.Sum256([]byte(repo.CommonDir))
	p := &Pool{repo: repo, home: filepath.Join(stateHome(), "gatehouse", fmt.Sprintf("%x", id[:6]))}
	_ = p.Close() // a dying process may still be writing there; the final Close reports
	if err := os.MkdirAll(p.home, 0o700); err != nil {
		return nil, fmt.Errorf("making a folder for worktrees: %w\nSet XDG_STATE_HOME to a folder that can be written", err)
	}
	// A new name each time keeps a stray process of a killed run out of this one.
	dir, err := os.MkdirTemp(p.home, "")
	if err != nil {
		return nil, err
	}
	if p.Dir, err = filepath.EvalSymlinks(dir); err != nil {
		return nil, err
	}
	p.deps, err = findDependencies(repo, filepath.Join(p.Dir, "deps"))
	if err := errors.Join(err, p.listBranches()); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	return p, nil
}

// stateHome is neither a cache nor a temporary folder, which gate commands may write,
// nor inside the repository, where the user's own tools would find it. Only a
// user without a home to write in, as in a container, gets a temporary folder.
func stateHome() string {
	for _, variable := range []string{"XDG_STATE_HOME", "LOCALAPPDATA"} {
		if dir := os.Getenv(variable); filepath.IsAbs(dir) {
			return dir
		}
	}
	home, _ := os.UserHomeDir()
	if dir := filepath.Join(home, ".local", "state"); filepath.IsAbs(dir) && os.MkdirAll(dir, 0o700) == nil {
		return dir
	}
	return os.TempDir()
}

// Close removes every worktree of ours, and none of the user's.
func (p *Pool) Close() error {
	ours, _ := records(p.repo)
	var errs []error
	for _, record := range ours {
		errs = append(errs, p.unregister(record))
	}
	return errors.Join(append(errs, removeAll(p.home))...)
}

// Dependencies lists the user's folders that worktrees link to.
func (p *Pool) Dependencies() (dirs []string) {
	for _, name := range p.deps.all() {
		dirs = append(dirs, p.repo.Abs(name))
	}
	return dirs
}

// ForBuilder returns a clean worktree of commit for an agent to work in. Its
// dependencies are the run's copy, so the agent cannot damage the user's.
func (p *Pool) ForBuilder(commit string) (*Tree, error) {
	copied, err := p.deps.copied()
	if err != nil {
		return nil, fmt.Errorf("copying the installed dependencies: %w", err)
	}
	return p.take(commit, copied)
}

// ForGates returns a clean worktree of commit whose dependencies are the
// user's own, which no builder has touched.
func (p *Pool) ForGates(commit string) (*Tree, error) {
	return p.take(commit, p.repo.Root)
}

func (p *Pool) take(commit, depsRoot string) (*Tree, error) {
	for {
		tree, spare, err := p.register(commit)
		if err != nil {
			return nil, err
		}
		if err = tree.fill(commit, spare); err == nil {
			return tree, p.deps.link(tree.Dir, depsRoot)
		}
		tree.discard()
		if spare == "" {
			return nil, err
		}
		// The spare's last user left something that git cannot clear.
	}
}

// register makes an empty worktree known to git, and picks a spare to fill it.
func (p *Pool) register(commit string) (tree *Tree, spare string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.made++
	dir := filepath.Join(p.Dir, fmt.Sprint(entryPrefix, p.made))
	writer := p.repo.Writer()
	if _, err := writer.Output("worktree", "add", "--quiet", "--detach", "--no-checkout", dir, commit); err != nil {
		return nil, "", err
	}
	added, err := git.Find(dir)
	if err != nil {
		return nil, "", err
	}
	if last := len(p.spares) - 1; last >= 0 {
		spare, p.spares = p.spares[last], p.spares[:last]
	}
	return &Tree{Dir: dir, pool: p, repo: added}, spare, nil
}

// removeAll also removes read-only folders, such as those of Go's module cache.
func removeAll(dir string) error {
	if os.RemoveAll(dir) == nil {
		return nil
	}
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700) // the second removal reports what is left
		}
		return nil
	})
	return os.RemoveAll(dir)
}
