package scratch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// A Pool opens many trees of one checkout. It keeps the files of a closed tree
// for the next one, which then costs only what differs. It is safe for
// concurrent use.
type Pool struct {
	// Dir holds the trees, and anything else that is to end with the pool.
	// Commands can read it.
	Dir string

	repo     *git.Repo
	settings settings.Scratch
	release  func() error
	offer    sandbox.Offer
	checkout *inventory
	gitFiles map[string][]byte // what each tree's git folder starts with
	// copied returns a folder with a copy of the checkout's dependencies, laid out as there.
	copied func() (string, error)

	mu      sync.Mutex
	box     sandbox.Box // what the trees' boxes have in common
	spares  []spare
	made    int
	leftOut []string // of the tree that was closed last
}

// A spare is the place of a closed tree.
type spare struct {
	place   string
	indexed string // the id of the git tree that its index holds
}

// NewPool takes stock of the checkout. The caller must close the pool.
func NewPool(repo *git.Repo, configured settings.Settings) (*Pool, error) {
	p := &Pool{repo: repo, settings: configured.Scratch}
	var err error
	if p.Dir, p.release, err = claimFolder(StateHome()); err != nil {
		return nil, err
	}
	p.copied = sync.OnceValues(p.copyDependencies)
	checkouts := repo.Checkouts()
	others := []string{p.Dir}
	for _, checkout := range checkouts {
		others = append(others, checkout.Root)
	}
	var group sync.WaitGroup
	var errs [2]error
	group.Go(func() { p.offer = offerIn(p.Dir) })
	group.Go(func() { p.checkout, errs[0] = takeInventory(repo, p.settings.Copy, others) })
	group.Go(func() { p.gitFiles, errs[1] = gitFiles(repo) })
	for _, checkout := range checkouts {
		p.box.AddCheckout(checkout)
	}
	group.Wait()
	if err := errors.Join(errs[:]...); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	if sandbox.MustLeaveHome(p.offer, repo.Root) {
		_ = p.release() // the next pool clears away what is left
		if p.Dir, p.release, err = claimFolder("/var/tmp"); err != nil {
			return nil, err
		}
	}
	if err := p.writePythonSite(); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.box.Protected = append(p.box.Protected, p.Dir)
	for _, item := range p.checkout.items {
		if item.dependency {
			p.box.Protected = append(p.box.Protected, repo.Abs(item.name)) // it may be a link to elsewhere
		}
	}
	return p, nil
}

// Close removes all the pool's trees.
func (p *Pool) Close() error { return p.release() }

// Open is the package's Open, for a tree of this pool.
func (p *Pool) Open(ctx context.Context, treeish string) (*Tree, error) {
	t, err := p.checkOut(treeish)
	if err != nil {
		return nil, err
	}
	if _, inside := p.repo.Rel(p.Dir); p.offer.Layers && !inside {
		t.SeenAt, t.box.SeenAt = p.repo.Root, p.repo.Root
		t.box.Loans = append(t.box.Loans, sandbox.Loan{Source: p.objects(), At: t.path(objectsName), ReadOnly: true})
	}
	needsSetup := p.settings.Setup != "" && len(t.changedDependencyFiles()) > 0
	err = lender{Tree: t, source: p.repo.Root, mustWrite: needsSetup}.lendAll()
	if err == nil && needsSetup {
		err = t.setUp(ctx)
	}
	if err != nil {
		return nil, errors.Join(err, t.Close())
	}
	return t, nil
}

// OpenForAgent opens a tree for an agent to work in. The agent sees it at its
// own path, and the checkout where it is. It installs what it needs itself.
func (p *Pool) OpenForAgent(commit string) (*Tree, error) {
	source := p.repo.Root
	if !p.offer.Confines { // a link would let the agent damage the user's dependencies
		var err error
		if source, err = p.copied(); err != nil {
			return nil, fmt.Errorf("copying the installed dependencies: %w", err)
		}
	}
	t, err := p.checkOut(commit)
	if err != nil {
		return nil, err
	}
	if err := (lender{Tree: t, source: source, forAgent: true}).lendAll(); err != nil {
		return nil, errors.Join(err, t.Close())
	}
	t.noteSubmodules()
	return t, nil
}

// checkOut returns a tree that has its tracked files and nothing else.
func (p *Pool) checkOut(treeish string) (*Tree, error) {
	treeID, head, err := p.resolve(treeish)
	if err != nil {
		return nil, err
	}
	for {
		t, isSpare := p.take(treeID)
		err := t.fill(treeID, head, isSpare)
		if err == nil {
			return t, nil
		}
		_ = removeAll(t.place) // closing the pool reports what is left
		if !isSpare {
			return nil, err
		}
		// The spare's last user left something that git cannot clear.
	}
}

// take prefers a spare that holds the wanted tree, and otherwise the one closed last.
func (p *Pool) take(treeID string) (t *Tree, isSpare bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	t = &Tree{pool: p, box: p.box}
	if isSpare = len(p.spares) > 0; isSpare {
		i := slices.IndexFunc(p.spares, func(s spare) bool { return s.indexed == treeID })
		if i < 0 {
			i = len(p.spares) - 1
		}
		t.place, t.indexed = p.spares[i].place, p.spares[i].indexed
		p.spares = slices.Delete(p.spares, i, i+1)
	} else {
		p.made++
		t.place = filepath.Join(p.Dir, fmt.Sprint(p.made))
	}
	// Some tools take the project's name from its folder.
	t.Dir = filepath.Join(t.place, "tree", filepath.Base(p.repo.Root))
	t.SeenAt, t.box.Worktree, t.box.Private = t.Dir, t.Dir, t.path("box")
	return t, isSpare
}

func (p *Pool) takeBack(t *Tree) error {
	// A command that was not confined may have put a link in the folder's place.
	info, err := os.Lstat(t.Dir)
	if err != nil || !info.IsDir() || t.hasNewSubmodule ||
		errors.Join(removeAll(t.gitDir()), removeAll(t.box.Private)) != nil {
		return removeAll(t.place)
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.spares, p.leftOut = append(p.spares, spare{t.place, t.indexed}), t.leftOut
	return nil
}
