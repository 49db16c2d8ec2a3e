package scratch

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// codeExtensions mark source and compiled code. Inside an ignored folder it is taken for generated, whatever its name.
const codeExtensions = ".js .mjs .cjs .jsx .ts .mts .cts .tsx .map .html .css .py .pyi .pyc .rb .php .go .rs .java " +
	".kt .c .cc .cpp .h .class .jar .beam .app .dll .pdb .o .a .so .dylib .d .rlib .rmeta"

// isSecretPath reports whether a path is named like a secret, or lies in a folder that is.
func isSecretPath(name string, isDir bool) bool {
	secret := !isDir && sandbox.IsNamedLikeSecret(name) || isDir && sandbox.IsNamedLikeSecret(name+"/")
	for dir := path.Dir(name); dir != "." && !secret; dir = path.Dir(dir) {
		secret = sandbox.IsNamedLikeSecret(dir + "/")
	}
	return secret
}

// withholds reports whether a path looks secret, and the copy setting names neither it nor something inside it.
func (inv *inventory) withholds(name string, isDir bool) bool {
	listsInside := func(listed string) bool { return isDir && strings.HasPrefix(listed, name+"/") }
	return isSecretPath(name, isDir) && !inv.lists(name) && !slices.ContainsFunc(inv.listed, listsInside)
}

// isCopyOfTracked reports whether git has a file of this name and content, which tests can read anyway.
// Builds copy such files, like a test's certificates, to their output.
func (inv *inventory) isCopyOfTracked(file string) bool {
	ids := inv.samples[path.Base(file)]
	if len(ids) == 0 || !stamp.Of(inv.repo.Abs(file)).Mode.IsRegular() {
		return false
	}
	id, _ := inv.repo.Output("hash-object", "--", inv.repo.Abs(file)) // Without an id it is withheld.
	return slices.Contains(ids, id)
}

// secretsIn lists the files to withhold from a folder as it now is, at any depth, sorted.
func (inv *inventory) secretsIn(it item) []string {
	if it.isPart {
		first, _ := slices.BinarySearch(it.secrets, it.name+"/")
		end, _ := slices.BinarySearch(it.secrets, it.name+string('/'+1))
		return it.secrets[first:end]
	}
	found := inv.search(it.name, it.dependency)
	slices.Sort(found)
	return found
}

// search passes over what came with an installed package or a cloned repository.
// Those are public, and often have certificates and sample keys that they need.
func (inv *inventory) search(dir string, holdsPackages bool) (found []string) {
	entries, _ := os.ReadDir(inv.repo.Abs(dir)) // a test could not read it either
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return entry.Name() == ".git" }) {
		if found, err := inv.searchClone(dir); err == nil {
			return found
		}
	}
	holdsPackages = holdsPackages || isInstalled(path.Base(dir)) || slices.ContainsFunc(entries, marksPackages)
	for _, entry := range entries {
		switch name := dir + "/" + entry.Name(); {
		case !entry.IsDir():
			found = inv.addIfSecret(found, name)
		case !holdsPackages && !IsLeftByLastRun(entry.Name()):
			found = append(found, inv.search(name, false)...)
		}
	}
	return found
}

// searchClone searches what a submodule or another repository does not track, and its own submodules.
func (inv *inventory) searchClone(dir string) (found []string, err error) {
	clone, err := git.Open(inv.repo.Abs(dir))
	if err != nil || clone.Root != git.RealPath(inv.repo.Abs(dir)) {
		return nil, fs.ErrInvalid
	}
	listing, err := clone.Writer().Output("ls-files", "-z", "-t", "--stage", "--others", "--directory")
	for _, entry := range git.SplitZ(listing) {
		name, isUntracked := strings.CutPrefix(entry, "? ")
		switch {
		case isUntracked && strings.HasSuffix(name, "/"):
			found = append(found, inv.search(path.Join(dir, name), false)...)
		case isUntracked:
			found = inv.addIfSecret(found, path.Join(dir, name))
		case strings.HasPrefix(entry[2:], git.ModeSubmodule+" "):
			_, name, _ = strings.Cut(entry, "\t")
			found = append(found, inv.search(path.Join(dir, name), true)...)
		}
	}
	return found, err
}

func (inv *inventory) addIfSecret(found []string, file string) []string {
	if inv.withholds(file, false) && !cmdline.Among(path.Ext(file), codeExtensions) && !inv.isCopyOfTracked(file) {
		return append(found, file)
	}
	return found
}

// marksPackages reports whether an entry shows that the folders beside it were installed by Python's tools or Conda.
func marksPackages(entry fs.DirEntry) bool {
	name := entry.Name()
	return name == "pyvenv.cfg" || name == "conda-meta" || strings.HasSuffix(name, ".dist-info")
}

// isInstalled reports whether a folder inside an ignored one holds packages, or is a module in Go's cache.
func isInstalled(name string) bool {
	return cmdline.Among(name, "node_modules bower_components vendor deps Pods gems site-packages") ||
		strings.HasPrefix(name, "index.crates.io-") || strings.Contains(name, "@v")
}
