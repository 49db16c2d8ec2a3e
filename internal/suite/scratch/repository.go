package scratch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/suite/sandbox"
)

// A tree has a git folder of its own, so the refs, stash and configuration that
// its commands change are not the user's. It borrows the user's objects.
//
// Our own git commands never read that folder, whose configuration could make
// them run anything. They use the user's, with an index that lies outside the tree.

// The names of our files in a tree's place.
const (
	indexName    = "index"
	excludesName = "excludes"
	// objectsName is where commands see the user's objects while the tree covers the checkout.
	objectsName = "objects"
)

func (p *Pool) objects() string { return filepath.Join(p.repo.CommonDir, "objects") }

func (t *Tree) gitDir() string { return filepath.Join(t.Dir, ".git") }

func (t *Tree) git() git.Writer {
	repo := t.pool.repo
	return repo.Writer().In(t.Dir).With("GIT_DIR="+repo.GitDir, "GIT_WORK_TREE="+t.Dir).WithIndex(t.path(indexName)).
		WithConfig("core.sparseCheckout=false", "core.splitIndex=false", "core.ignoreStat=false",
			"core.untrackedCache=false", "core.hooksPath="+os.DevNull, "core.excludesFile="+t.path(excludesName),
			"lfs.skipDownloadErrors=true") // A large file that cannot be fetched stays a pointer, as in the checkout.
}

// gitFiles returns the files of a git folder with the user's refs and settings.
func gitFiles(repo *git.Repo) (map[string][]byte, error) {
	refs, err := repo.Output("for-each-ref", "--format=%(objectname) %(refname)",
		"refs/heads", "refs/remotes", "refs/tags")
	if err != nil {
		return nil, err
	}
	format, err := repo.Output("rev-parse", "--show-object-format")
	if err != nil {
		return nil, err
	}
	// Git takes the layout of a repository from this file alone, not from one that it includes.
	config := "[include]\npath = config.inherited\n[core]\nrepositoryformatversion = 0\n" +
		"bare = false\nsparseCheckout = false\nsplitIndex = false\nfsmonitor = false\n[gc]\nauto = 0\n"
	// A habitual push is sent nowhere, and not to the user's remote.
	config += "[url \"/dev/null/a-scratch-tree-is-not-pushed/\"]\npushInsteadOf = \"\"\n"
	if format != "sha1" {
		config += "[core]\nrepositoryformatversion = 1\n[extensions]\nobjectformat = " + format + "\n"
	}
	inherited, err := sandbox.RepositoryConfig(repo)
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{"config": []byte(config), "config.inherited": inherited}
	if refs != "" {
		files["packed-refs"] = []byte(refs + "\n")
	}
	for _, name := range []string{"shallow", "info/attributes"} {
		if data, err := os.ReadFile(filepath.Join(repo.CommonDir, name)); err == nil {
			files[name] = data
		}
	}
	return files, nil
}

// resolve returns the id of a tree, and the commit to show as checked out: the
// one that is named, or else the checkout's, on top of which the tree is then staged.
func (p *Pool) resolve(treeish string) (treeID, head string, err error) {
	objects := p.repo.NewReader()
	defer objects.Close()
	found, err := objects.Get(treeish+"^{tree}", treeish+"^{commit}", "HEAD^{commit}")
	if err == nil && found[0].Type != "tree" {
		err = fmt.Errorf("%q is neither a commit nor a tree", treeish)
	}
	if err != nil {
		return "", "", err
	}
	return found[0].ID, cmp.Or(found[1].ID, found[2].ID, "ref: refs/heads/main"), nil
}

// fill checks a tree out, starting from the files of a spare if it is one.
func (t *Tree) fill(treeID, head string, isSpare bool) error {
	for _, dir := range []string{t.Dir, t.box.Private, t.path(objectsName)} {
		if err := os.MkdirAll(dir, 0o755); err != nil {
			return err
		}
	}
	if isSpare {
		// Cleaning comes first: git would take files behind a link for those of the folder that it replaced.
		if _, err := t.git().Output("clean", "-ffdxq"); err != nil {
			return err
		}
		if err := t.emptySubmodules(); err != nil {
			return err
		}
	}
	checkOut := []string{"read-tree", "--reset", "-u", "--no-recurse-submodules", treeID}
	if t.indexed == treeID { // This reads no trees, and so is several times quicker.
		checkOut = []string{"checkout-index", "--all", "--force", "--index"}
	}
	if _, err := t.git().Output(checkOut...); err != nil {
		return err
	}
	t.indexed = treeID
	return t.makeGitDir(head)
}

// emptySubmodules is needed because git does not clean inside them.
func (t *Tree) emptySubmodules() error {
	root, err := os.OpenRoot(t.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range t.pool.checkout.submodules {
		err = errors.Join(err, root.RemoveAll(name))
	}
	return err
}

func (t *Tree) makeGitDir(head string) error {
	files := maps.Clone(t.pool.gitFiles)
	files["HEAD"] = []byte(head + "\n")
	files["objects/info/alternates"] = fmt.Appendf(nil, "%s\n%s\n", t.pool.objects(), t.path(objectsName))
	for _, dir := range []string{"refs/heads", "objects/info", "objects/pack", "info", "hooks"} {
		if err := os.MkdirAll(filepath.Join(t.gitDir(), dir), 0o755); err != nil {
			return err
		}
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join(t.gitDir(), name), data, 0o644); err != nil {
			return err
		}
	}
	return git.CopyIndex(t.path(indexName), filepath.Join(t.gitDir(), "index"))
}

// exclude makes git ignore what was lent, even if the tree's own rules do not.
func (t *Tree) exclude(lent []string) error {
	var rules []byte
	for _, file := range t.pool.repo.IgnoreFiles() {
		data, _ := os.ReadFile(file) // each is optional
		rules = slices.Concat(rules, data, []byte("\n"))
	}
	literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?")
	for _, name := range lent {
		rules = append(rules, "/"+literal.Replace(name)+"\n"...)
	}
	return errors.Join(os.WriteFile(t.path(excludesName), rules, 0o644),
		os.WriteFile(filepath.Join(t.gitDir(), "info", "exclude"), rules, 0o644))
}

// Snapshot stores the files as they now are in the user's repository, whatever
// was staged or committed in the tree, and returns the id of that git tree.
// Ignored files are left out, and so is the litter of common tools. If git
// cannot add some file, as in a submodule, the error comes with a tree of the rest.
func (t *Tree) Snapshot(ctx context.Context) (string, error) {
	paths := ".\x00"
	untracked, _ := t.git().Output("ls-files", "-z", "--others", "--exclude-standard") // Adding reports a failure.
	for _, path := range git.SplitZ(untracked) {
		if decide.IsLitter(path) {
			paths += ":(exclude,literal)" + path + "\x00"
		}
	}
	_, skipped := t.git().Feed(paths, "add", "--all", "--ignore-errors", "--pathspec-from-file=-", "--pathspec-file-nul")
	tree, err := t.git().Output("write-tree")
	start := t.indexed
	t.indexed = tree
	return tree, cmp.Or(skipped, err, t.checkSubmodules(ctx, start))
}
