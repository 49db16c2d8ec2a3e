package git

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// FindCheckout is [Find], except that it also accepts a folder outside every
// worktree which has a ticket store, such as an unpacked archive or a checkout of
// another version control system. Its state is kept in the user's cache folder.
func FindCheckout(dir string) (*Repo, error) {
	repo, notFound := Find(dir)
	if !errors.Is(notFound, ErrNoRepository) {
		return repo, notFound
	}
	root, err := filepath.Abs(dir)
	for ; err == nil && root != filepath.Dir(root); root = filepath.Dir(root) {
		if !stamp.Exists(filepath.Join(root, adlc.TicketDir)) && !stamp.Exists(filepath.Join(root, adlc.TicketFile)) {
			continue
		}
		cache, err := os.UserCacheDir()
		if err != nil {
			cache = os.TempDir()
		}
		state := filepath.Join(cache, "gatehouse", "checkouts", textfile.NameFor(root))
		return &Repo{Root: root, GitDir: state, CommonDir: state, withoutGit: true}, nil
	}
	return nil, notFound
}

// OpenCheckout is to [FindCheckout] what [Open] is to [Find].
func OpenCheckout(dir string) (*Repo, error) { return open(dir, FindCheckout) }

// jjWorkspace returns the workspace of Jujutsu at a root that has no .git, or nil.
// Its .jj/repo is the repository, or a file that names it, and the repository
// names the git directory that holds its commits.
func jjWorkspace(root string) *Repo {
	own := filepath.Join(root, ".jj")
	if !stamp.Follow(own).Mode.IsDir() {
		return nil
	}
	shared := filepath.Join(own, "repo")
	if named := readLine(shared); named != "" {
		shared = resolve(own, named)
	}
	repo := &Repo{Root: root, GitDir: own, CommonDir: own, withoutGit: true}
	store := filepath.Join(shared, "store")
	if target := readLine(filepath.Join(store, "git_target")); target != "" {
		repo.CommonDir = resolve(store, target)
	}
	return repo
}

// WasEverSparse reports whether the worktree is a sparse checkout, or has been one.
func (r *Repo) WasEverSparse() bool { return stamp.Exists(r.SparsePatterns()) }

// SparsePatterns returns the file that says what a sparse checkout keeps.
func (r *Repo) SparsePatterns() string { return filepath.Join(r.GitDir, "info", "sparse-checkout") }

// ForBranches returns a Repo in which git can read the branches. A workspace of Jujutsu has those of its repository.
func (r *Repo) ForBranches() *Repo {
	if r.HasGit() {
		return r
	}
	return &Repo{Root: r.Root, GitDir: r.CommonDir, CommonDir: r.CommonDir, withoutGit: true}
}

// HasGit reports whether the git program can work in the checkout. Where it
// cannot, each command fails.
func (r *Repo) HasGit() bool { return !r.withoutGit }
