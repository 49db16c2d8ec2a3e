package scratch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// What is small is copied, so that a command can even remove it. What is not
// is lent through a mount or, where there are none, through links.
const (
	smallEntries     = 2000
	smallFolderBytes = 64 << 20
	smallFileBytes   = 256 << 20
)

// notLent lists the entries of a dependency folder that work only in the
// checkout: a submodule's link to its repository, and folders that Vite renames,
// which an overlay does not allow.
func notLent() []string { return []string{".git", ".vite", ".vite-temp"} }

// A lender gives a tree the items of the checkout.
type lender struct {
	*Tree
	source    string // the folder into which links to dependencies point
	mustWrite bool   // links will not do for dependencies
	// forAgent leaves out a file that the checkout ignores and the tree does
	// not, since the agent may have to add one by that name.
	forAgent bool
	root     *os.Root
}

func (l lender) lendAll() (err error) {
	if l.root, err = os.OpenRoot(l.Dir); err != nil {
		return err
	}
	defer l.root.Close()
	var lent, files []string
	for _, it := range l.pool.checkout.items {
		if l.root.MkdirAll(path.Dir(it.name), 0o755) != nil {
			continue // this tree has a file there
		}
		isTracked := l.has(it.name)
		if err := l.lend(it); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
		if info, err := l.root.Lstat(it.name); err == nil && info.Mode().IsRegular() && !isTracked {
			files = append(files, it.name)
		} else if err == nil {
			lent = append(lent, it.name)
		}
	}
	if l.forAgent {
		files = l.removeUnignored(files)
	}
	return l.exclude(append(lent, files...))
}

// removeUnignored returns the files that stay.
func (l lender) removeUnignored(files []string) []string {
	repo := &git.Repo{Root: l.Dir, GitDir: l.pool.repo.GitDir, CommonDir: l.pool.repo.CommonDir}
	rules := map[string]folderRules{".": {Ignores: repo.Ignores()}}
	return slices.DeleteFunc(files, func(name string) bool {
		stays := rulesOf(path.Dir(name), rules).ignore(path.Base(name), false) || l.pool.checkout.lists(name)
		return !stays && l.root.Remove(name) == nil
	})
}

func (l lender) lend(it item) error {
	place := l.pool.repo.Abs(it.name)
	info, err := os.Lstat(place)
	if err != nil {
		return err
	}
	isTracked := !info.IsDir() && l.has(it.name)
	if !it.dependency && !it.isPart && !isTracked && l.pool.checkout.withholds(it.name, info.IsDir()) {
		l.withhold(it.name)
		return nil
	}
	layers := l.pool.offer.Layers
	isLink := info.Mode().Type() == fs.ModeSymlink
	switch {
	case isLink && layers:
		l.lendLinkTarget(it)
	case isLink && it.dependency && !l.isInCheckout(place):
		return l.lendFolder(it)
	case info.IsDir():
		return l.lendFolder(it)
	case info.Size() <= smallFileBytes || l.has(it.name):
	case layers:
		l.box.Loans = append(l.box.Loans, sandbox.Loan{Source: place, At: l.seen(it.name), ReadOnly: true})
		return l.root.WriteFile(it.name, nil, 0o600)
	default:
		return l.root.Symlink(place, it.name)
	}
	return copyEntry(l.pool.repo, it.name, info, l.root)
}

// lendLinkTarget makes dependencies writable that a link keeps outside the checkout.
func (l lender) lendLinkTarget(it item) {
	place := l.pool.repo.Abs(it.name)
	if target, err := filepath.EvalSymlinks(place); err == nil && it.dependency && !l.isInCheckout(place) {
		l.mount(it, target, target)
	}
}

func (l lender) lendFolder(it item) error {
	place := l.pool.repo.Abs(it.name)
	if l.root.Mkdir(it.name, 0o755) != nil && !l.isEmptyFolder(it.name) {
		return l.lendBesideTracked(it)
	}
	// Cargo and others mark their folders, which are large and rarely removed.
	isCache := stamp.Exists(filepath.Join(place, "CACHEDIR.TAG"))
	layers := l.pool.offer.Layers
	// Through links, an agent without a sandbox would change a submodule unseen.
	isOpenSubmodule := l.forAgent && !l.pool.offer.Confines && slices.Contains(l.pool.checkout.submodules, it.name)
	switch {
	case layers && (it.dependency || isCache || !isSmall(place)):
		l.mount(it, place, l.seen(it.name))
	case layers || it.dependency && l.mustWrite || isOpenSubmodule || isSmall(place):
		return copyFolder(l.pool.repo, it.name, l.root, l.withholdFrom(it))
	case it.dependency:
		return linkEntries(l.pool.repo, it.name, l.root, l.source, l.withholdFrom(it))
	case l.pool.checkout.lists(it.name):
		return linkEntries(l.pool.repo, it.name, l.root, l.pool.repo.Root, nil)
	default: // a build could not write through links, so it starts afresh
		secrets := l.pool.checkout.secretsIn(it)
		if len(secrets) > smallEntries { // too many to hide one by one
			l.withhold(it.name)
			break
		}
		l.withhold(secrets...)
		l.leftOut = append(l.leftOut, it.name)
	}
	return nil
}

// lendBesideTracked is for a folder that the checkout ignores and this tree has files in.
func (l lender) lendBesideTracked(it item) error {
	if info, err := l.root.Lstat(it.name); err != nil || !info.IsDir() {
		return err
	}
	entries, err := os.ReadDir(l.pool.repo.Abs(it.name))
	secrets := l.pool.checkout.secretsIn(it)
	for _, entry := range entries {
		switch name := it.name + "/" + entry.Name(); {
		case isAmong(name, secrets):
			l.withhold(name)
		case !IsLeftByLastRun(entry.Name()) && !slices.Contains(notLent(), entry.Name()):
			err = errors.Join(err, l.lend(item{name: name, dependency: it.dependency, isPart: true, secrets: secrets}))
		}
	}
	return err
}

func (l lender) mount(it item, source, at string) {
	loan := sandbox.Loan{Source: source, At: at, Omit: notLent()}
	for _, name := range l.withholdFrom(it) {
		loan.Omit = append(loan.Omit, strings.TrimPrefix(name, it.name+"/"))
	}
	l.box.Loans = append(l.box.Loans, loan)
}

// withhold records that the tree lacks some secrets, which a test may not read in the checkout either.
func (l lender) withhold(names ...string) {
	l.leftOut = append(l.leftOut, names...)
	if l.SeenAt == l.pool.repo.Root {
		return // The tree covers the checkout.
	}
	var places []string
	for _, name := range names {
		places = append(places, l.pool.repo.Abs(name))
	}
	l.box.Hide(places...)
}

// withholdFrom does that for the secrets in a folder, and returns them.
func (l lender) withholdFrom(it item) []string {
	secrets := l.pool.checkout.secretsIn(it)
	l.withhold(secrets...)
	return secrets
}

func (l lender) seen(name string) string { return filepath.Join(l.SeenAt, name) }

func (l lender) has(name string) bool {
	_, err := l.root.Lstat(name)
	return err == nil
}

func (l lender) isEmptyFolder(name string) bool {
	entries, err := fs.ReadDir(l.root.FS(), name)
	return err == nil && len(entries) == 0
}

func (l lender) isInCheckout(place string) bool {
	_, inside := l.pool.repo.Rel(git.RealPath(place))
	return inside
}

func isSmall(dir string) bool {
	var entries, bytes int64
	small := func() bool { return entries <= smallEntries && bytes <= smallFolderBytes }
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, entry fs.DirEntry, err error) error {
		if err == nil {
			if info, err := entry.Info(); err == nil {
				entries, bytes = entries+1, bytes+info.Size()
			}
		}
		if !small() {
			return fs.SkipAll
		}
		return nil
	})
	return small()
}
