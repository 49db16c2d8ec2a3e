package worktree

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
)

// dependencies are the folders of the user's checkout that gate commands need and a new
// worktree lacks: installed packages and checked-out submodules.
type dependencies struct {
	root       string
	packages   []string // relative to root, as are the submodules
	submodules []string
	// copied returns a folder that holds a copy of them all, laid out as in root.
	copied func() (string, error)
}

func findDependencies(repo *git.Repo, copyDir string) (*dependencies, error) {
	root := repo.Root
	d := &dependencies{root: root}
	d.copied = sync.OnceValues(func() (string, error) { return copyDir, d.copyTo(copyDir) })
	untracked, err := repo.ListFiles("--others", "--directory")
	if err != nil {
		return nil, err
	}
	for _, name := range untracked {
		if holdsPackages(repo, path.Clean(name)) {
			d.packages = append(d.packages, filepath.Clean(name))
		}
	}
	tracked, err := repo.ListFiles("--stage")
	for _, entry := range tracked {
		if _, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(entry, git.ModeSubmodule+" ") {
			if _, err := os.Stat(filepath.Join(root, name, ".git")); err == nil {
				d.submodules = append(d.submodules, filepath.Clean(name))
			}
		}
	}
	return d, err
}

func (d *dependencies) all() []string { return slices.Concat(d.submodules, d.packages) }

func holdsPackages(repo *git.Repo, name string) bool {
	switch path.Base(name) {
	case "vendor", "deps", "Pods":
		if !repo.Ignored(name, true) { // may be the user's own work
			return false
		}
		fallthrough
	case "node_modules", "bower_components", ".venv", "venv":
		return stamp.Follow(repo.Abs(name)).Mode.IsDir()
	}
	return false
}

func (d *dependencies) copyTo(dir string) error {
	for _, name := range d.all() {
		source := os.DirFS(filepath.Join(d.root, name))
		err := fs.WalkDir(source, ".", func(inner string, entry fs.DirEntry, err error) error {
			if err == nil {
				err = d.copyEntry(filepath.Join(name, inner), entry, dir)
			}
			if errors.Is(err, fs.ErrPermission) {
				return nil // a gate command could not read it either
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (d *dependencies) copyEntry(name string, entry fs.DirEntry, dir string) error {
	target := filepath.Join(dir, name)
	switch {
	case entry.IsDir() && isScratch(entry.Name()):
		return fs.SkipDir
	case entry.IsDir():
		return os.MkdirAll(target, 0o755)
	case entry.Type()&fs.ModeSymlink != 0:
		destination, err := d.readLink(name)
		if err != nil {
			return err
		}
		return os.Symlink(destination, target)
	case !entry.Type().IsRegular():
		return nil
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	from, err := os.Open(filepath.Join(d.root, name))
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_EXCL, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from) // shares the blocks, where the file system can
	return errors.Join(err, to.Close())
}

// readLink returns where a copy of the checkout's link should point. A link
// into the checkout, as to a workspace package, comes to mean the same place in
// the worktree, so that gate commands test the ticket's code and not the user's.
func (d *dependencies) readLink(name string) (string, error) {
	link := filepath.Join(d.root, name)
	destination, err := os.Readlink(link)
	if err != nil {
		return "", err
	}
	if !filepath.IsAbs(destination) {
		destination = filepath.Join(filepath.Dir(link), destination)
	}
	if inside, err := filepath.Rel(d.root, destination); err == nil && filepath.IsLocal(inside) {
		return filepath.Rel(filepath.Dir(link), destination)
	}
	return destination, nil
}

// isScratch reports whether tools write to this entry of a dependency folder.
// Each worktree starts without it.
func isScratch(name string) bool {
	switch name {
	case ".git", ".gitignore", ".cache", ".vite", ".vite-temp", ".vitest", ".tmp":
		return true
	}
	return false
}

// link gives a worktree each dependency folder as a real folder of links into
// source. Tools can then add their caches to it, and git can ignore it.
func (d *dependencies) link(dir, source string) error {
	tree, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer tree.Close()
	for _, name := range d.submodules {
		if _, err := tree.Lstat(filepath.Join(name, ".gitignore")); err == nil || isEmptyDir(tree, name) {
			_ = tree.RemoveAll(name) // git does not clean inside a submodule
		}
	}
	for _, name := range d.all() {
		if tree.Mkdir(name, 0o755) != nil {
			continue // this commit tracks the folder, or lacks its parent
		}
		if err := tree.WriteFile(filepath.Join(name, ".gitignore"), []byte("*\n"), 0o644); err != nil {
			return err
		}
		if err := d.linkEntries(tree, name, source); err != nil {
			return err
		}
	}
	return nil
}

func isEmptyDir(tree *os.Root, name string) bool {
	entries, err := fs.ReadDir(tree.FS(), filepath.ToSlash(name))
	return err == nil && len(entries) == 0
}

func (d *dependencies) linkEntries(tree *os.Root, dir, source string) error {
	entries, err := os.ReadDir(filepath.Join(d.root, dir))
	if err != nil {
		return err
	}
	for _, entry := range entries {
		name := filepath.Join(dir, entry.Name())
		switch {
		case isScratch(entry.Name()):
		case entry.Type()&fs.ModeSymlink != 0:
			var destination string
			if destination, err = d.readLink(name); err == nil {
				err = tree.Symlink(destination, name)
			}
		case entry.IsDir() && (entry.Name() == ".bin" || entry.Name()[0] == '@'): // may hold links to workspace packages
			if err = tree.Mkdir(name, 0o755); err == nil {
				err = d.linkEntries(tree, name, source)
			}
		default:
			err = tree.Symlink(filepath.Join(source, name), name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
