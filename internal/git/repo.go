// Package git finds repositories and reads their configuration and ignore rules
// in process, and runs the git program for everything else.
package git

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

// ErrNoRepository is returned for a place that no worktree contains.
var ErrNoRepository = errors.New("not in a git repository")

// A Repo is one worktree. Its paths are absolute.
type Repo struct {
	Root      string
	GitDir    string // this worktree's own
	CommonDir string // shared by all the repository's worktrees

	inHook     bool
	merging    []string // see ExpectMerge
	target     Ref      // see Towards
	withoutGit bool     // see HasGit
	configOnce sync.Once
	config     *config
}

// Find returns the innermost worktree that contains dir, which need not exist. A workspace
// of Jujutsu counts as one. It neither resolves links nor reads the environment.
func Find(dir string) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for root := dir; ; root = filepath.Dir(root) {
		if gitDir, ok := gitDirOf(root); ok {
			return newRepo(root, gitDir), nil
		}
		if workspace := jjWorkspace(root); workspace != nil {
			return workspace, nil
		}
		if root == filepath.Dir(root) {
			return nil, fmt.Errorf("%s: %w", dir, ErrNoRepository)
		}
	}
}

// Open returns the worktree that an existing folder is really in.
func Open(dir string) (*Repo, error) { return open(dir, Find) }

func open(dir string, find func(string) (*Repo, error)) (*Repo, error) {
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	return find(dir)
}

// ForHook returns the worktree that git started this hook for. Its commands keep
// git's variables, so they see the index that is being committed.
func ForHook() (*Repo, error) {
	repo, err := Open(".")
	if gitDir := os.Getenv("GIT_DIR"); gitDir != "" && errors.Is(err, ErrNoRepository) {
		var root string
		root, err = os.Getwd()
		repo = newRepo(root, resolve(root, gitDir))
	}
	if err != nil {
		return nil, err
	}
	repo.inHook = true
	return repo, nil
}

// ProjectRoot returns the folder whose .adlc applies in dir: the worktree's root
// or, outside git, the nearest folder that has one, else dir.
func ProjectRoot(dir string) (string, error) {
	repo, err := Open(dir)
	if err == nil {
		return repo.Root, nil
	}
	if !errors.Is(err, ErrNoRepository) {
		return "", err
	}
	dir, err = filepath.Abs(dir)
	for root := dir; err == nil && root != filepath.Dir(root); root = filepath.Dir(root) {
		if stamp.Exists(filepath.Join(root, adlc.Dir)) {
			return root, nil
		}
	}
	return dir, err
}

func gitDirOf(root string) (string, bool) {
	dotGit := filepath.Join(root, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return "", false
	}
	if info.IsDir() {
		return dotGit, stamp.Exists(filepath.Join(dotGit, "HEAD"))
	}
	target, ok := strings.CutPrefix(readLine(dotGit), "gitdir: ")
	return resolve(root, target), ok
}

func newRepo(root, gitDir string) *Repo {
	return &Repo{Root: root, GitDir: gitDir, CommonDir: resolve(gitDir, readLine(filepath.Join(gitDir, "commondir")))}
}

// StateDir returns the folder for this worktree's caches and hook state. It may
// not exist yet.
func (r *Repo) StateDir() string { return filepath.Join(r.GitDir, "gatehouse") }

// SharedStateDir is StateDir for what all the repository's worktrees share.
func (r *Repo) SharedStateDir() string { return filepath.Join(r.CommonDir, "gatehouse") }

// Abs returns the place on disk of a path in the worktree.
func (r *Repo) Abs(rel string) string { return filepath.Join(r.Root, filepath.FromSlash(rel)) }

// Rel returns the slash-separated path of abs in the worktree, "" for the root.
func (r *Repo) Rel(abs string) (rel string, inside bool) { return Within(r.Root, abs) }

// Within returns the slash-separated path of abs in dir, "" for dir itself.
func Within(dir, abs string) (rel string, inside bool) {
	rel, err := filepath.Rel(dir, abs)
	switch {
	case err != nil || rel == ".." || strings.HasPrefix(rel, ".."+string(filepath.Separator)):
		return "", false
	case rel == ".":
		return "", true
	}
	return filepath.ToSlash(rel), true
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// readLine returns the content of a one-line file, or "" if it cannot be read.
func readLine(path string) string {
	data, _ := os.ReadFile(path)
	return strings.TrimRight(string(data), "\r\n")
}
