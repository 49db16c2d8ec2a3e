package scratch

import (
	"crypto/sha256"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
)

// An inventory is what a checkout has that a new copy of its tree lacks. Its
// paths are relative to the checkout, with forward slashes.
type inventory struct {
	items      []item
	submodules []string
	// dependencyFiles holds the hash of each file that says what is installed.
	dependencyFiles map[string][sha256.Size]byte
	// samples holds the ids of the tracked files that are named like secrets, by the last part of their paths.
	samples map[string][]string

	repo   *git.Repo
	listed []string // the copy setting
	others []string // absolute: other worktrees, and our own folder
}

// An item is an ignored file or folder, or one that holds dependencies.
type item struct {
	name string
	// dependency says that it is installed packages or a submodule.
	dependency bool
	// isPart says that it is an entry of a folder that is lent piece by piece, and secrets are that folder's.
	isPart  bool
	secrets []string
}

func takeInventory(repo *git.Repo, listed, others []string) (*inventory, error) {
	inv := &inventory{repo: repo, listed: listed, others: others, dependencyFiles: map[string][sha256.Size]byte{}}
	inv.samples = map[string][]string{}
	tracked, err := repo.ListFiles("--stage")
	if err != nil {
		return nil, err
	}
	for _, entry := range tracked {
		about, name, _ := strings.Cut(entry, "\t")
		inv.noteDependencyFile(name)
		if isSecretPath(name, false) {
			inv.samples[path.Base(name)] = append(inv.samples[path.Base(name)], strings.Fields(about)[1])
		}
		if strings.HasPrefix(entry, git.ModeSubmodule+" ") {
			inv.submodules = append(inv.submodules, name)
			if stamp.Exists(repo.Abs(name + "/.git")) {
				inv.items = append(inv.items, item{name: name, dependency: true})
			}
		}
	}
	untracked, err := repo.ListFiles("--others", "--directory")
	rules := map[string]folderRules{".": {Ignores: repo.Ignores()}}
	for _, name := range untracked {
		name, isDir := strings.CutSuffix(name, "/")
		inv.add(name, isDir, rules)
	}
	return inv, err
}

// folderRules say what is ignored in one folder.
type folderRules struct {
	git.Ignores
	all bool
}

func (r folderRules) ignore(name string, isDir bool) bool { return r.all || r.Match(name, isDir) }

func rulesOf(dir string, known map[string]folderRules) folderRules {
	rules, ok := known[dir]
	if !ok {
		above := rulesOf(path.Dir(dir), known)
		rules = folderRules{above.Enter(path.Base(dir)), above.ignore(path.Base(dir), true)}
		known[dir] = rules
	}
	return rules
}

// add takes an untracked path, or looks inside it.
func (inv *inventory) add(name string, isDir bool, rules map[string]folderRules) {
	place := inv.repo.Abs(name)
	isOurs := strings.HasPrefix(name+"/", adlc.Dir+"/")
	if isOurs || IsLeftByLastRun(path.Base(name)) || slices.Contains(inv.others, place) {
		return
	}
	ignored := rulesOf(path.Dir(name), rules).ignore(path.Base(name), isDir)
	holdsOthers := isDir && slices.ContainsFunc(inv.others, func(other string) bool {
		_, inside := git.Within(place, other)
		return inside
	})
	switch {
	case holdsPackages(place, ignored):
		inv.items = append(inv.items, item{name: name, dependency: true})
	case (ignored || inv.lists(name)) && !holdsOthers:
		inv.items = append(inv.items, item{name: name})
	case !isDir:
		inv.noteDependencyFile(name)
	case !stamp.Exists(place + "/.git"):
		entries, _ := os.ReadDir(place) // a test could not read it either
		for _, entry := range entries {
			inv.add(name+"/"+entry.Name(), entry.IsDir(), rules)
		}
	}
}

// lists reports whether the copy setting names a path.
func (inv *inventory) lists(name string) bool {
	return slices.ContainsFunc(inv.listed, func(p string) bool {
		return pattern.Pattern(p).Match(name, inv.repo.IgnoreCase())
	})
}

func holdsPackages(place string, ignored bool) bool {
	if stamp.Follow(place).Mode&fs.ModeDir == 0 {
		return false
	}
	switch path.Base(strings.ReplaceAll(place, `\`, "/")) {
	case "node_modules", "bower_components", ".venv", "venv":
		return true
	case "vendor", "deps", "Pods":
		return ignored // otherwise it may be the user's own work
	}
	return stamp.Exists(place + "/pyvenv.cfg")
}

// IsLeftByLastRun reports whether a tool left an entry of this name for people, or for its own next run in the
// checkout. It could change which code or tests run, and no suite needs it. So it is not copied to a tree.
func IsLeftByLastRun(name string) bool {
	switch name {
	case "__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".coverage", ".nyc_output", ".vite-temp",
		".DS_Store":
		return true
	}
	return false
}
