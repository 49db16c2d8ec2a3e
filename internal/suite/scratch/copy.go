package scratch

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
)

// copyFolder copies a folder of the checkout to the same path in to, less the files in skip.
func copyFolder(repo *git.Repo, dir string, to *os.Root, skip []string) error {
	isLeftOut := func(name string, entry fs.DirEntry) bool {
		return IsLeftByLastRun(entry.Name()) || entry.Name() == ".git" || isAmong(name, skip)
	}
	return fs.WalkDir(os.DirFS(repo.Abs(dir)), ".", func(inner string, entry fs.DirEntry, err error) error {
		name := path.Join(dir, inner)
		if err == nil && inner != "." && isLeftOut(name, entry) {
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		}
		var info fs.FileInfo
		if err == nil {
			info, err = entry.Info()
		}
		if err == nil {
			err = copyEntry(repo, name, info, to)
		}
		if errors.Is(err, fs.ErrPermission) || errors.Is(err, fs.ErrNotExist) {
			return nil // a test could not read it in the checkout either
		}
		return err
	})
}

func isAmong(name string, sorted []string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}

// copyEntry leaves alone what is there already.
func copyEntry(repo *git.Repo, name string, info fs.FileInfo, to *os.Root) (err error) {
	switch info.Mode().Type() {
	case fs.ModeDir:
		err = to.MkdirAll(name, 0o755)
	case fs.ModeSymlink:
		err = copyLink(repo, name, to)
	case 0:
		err = copyFile(repo.Abs(name), name, info, to)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// copyFile keeps the file's time. It is then older than the tree's sources, so
// make and the like build it again.
func copyFile(source, name string, info fs.FileInfo, root *os.Root) error {
	from, err := os.Open(source)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from) // shares the blocks, where the file system can
	return errors.Join(err, to.Close(), root.Chtimes(name, info.ModTime(), info.ModTime()))
}

// copyLink makes a link into the checkout, as to a workspace package, mean the
// same place in the tree. Commands then test the tree's code and not the user's.
func copyLink(repo *git.Repo, name string, to *os.Root) error {
	link := repo.Abs(name)
	destination, err := os.Readlink(link)
	if err != nil {
		return err
	}
	if !filepath.IsAbs(destination) {
		destination = filepath.Join(filepath.Dir(link), destination)
	}
	if _, inside := repo.Rel(destination); inside {
		if destination, err = filepath.Rel(filepath.Dir(link), destination); err != nil {
			return err
		}
	}
	return to.Symlink(destination, name)
}

// linkEntries fills a folder with links to the entries of the same folder in
// source, less those in skip. Tools can then add their caches to it.
func linkEntries(repo *git.Repo, dir string, to *os.Root, source string, skip []string) error {
	entries, err := os.ReadDir(repo.Abs(dir))
	if err != nil {
		return err
	}
	caches := append(notLent(), ".cache", ".vitest", ".tmp")
	for _, entry := range entries {
		name := dir + "/" + entry.Name()
		switch {
		case slices.Contains(caches, entry.Name()), isAmong(name, skip):
		case entry.Type() == fs.ModeSymlink:
			err = copyLink(repo, name, to)
		case entry.IsDir() && (entry.Name() == ".bin" || entry.Name()[0] == '@'): // may hold links to workspace packages
			if err = to.Mkdir(name, 0o755); err == nil {
				err = linkEntries(repo, name, to, source, skip)
			}
		default:
			err = to.Symlink(filepath.Join(source, name), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *Pool) copyDependencies() (string, error) {
	dir := filepath.Join(p.Dir, "dependencies")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	for _, it := range p.checkout.items {
		if it.dependency {
			err = errors.Join(err, copyFolder(p.repo, it.name, root, p.checkout.secretsIn(it)))
		}
	}
	return dir, err
}
