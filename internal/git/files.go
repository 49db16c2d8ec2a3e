package git

import (
	"path"
	"slices"
)

// Files lists the tracked paths, in git's order.
func (r *Repo) Files() ([]string, error) {
	paths, err := r.ListFiles()
	return slices.Compact(paths), err // A conflicted path is listed once per side.
}

// ListFiles returns what `git ls-files` prints with these arguments.
func (r *Repo) ListFiles(args ...string) ([]string, error) {
	out, err := r.Output(append([]string{"ls-files", "-z"}, args...)...)
	return SplitZ(out), err
}

// FilesAt lists the paths that a commit or tree holds, at or beneath the given ones if there are any.
func (r *Repo) FilesAt(rev string, paths ...string) ([]string, error) {
	out, err := r.Output(append([]string{"ls-tree", "-r", "-z", "--name-only", "--full-tree", rev, "--"}, paths...)...)
	return SplitZ(out), err
}

// A Status is an uncommitted file, and the two letters that `git status --porcelain` gives it.
type Status struct{ Letters, Path string }

// Status lists the uncommitted files, untracked ones included. The options are those of `git status`.
func (r *Repo) Status(options ...string) ([]Status, error) {
	command := []string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"}
	out, err := r.Output(append(command, options...)...)
	var list []Status
	for _, line := range SplitZ(out) {
		list = append(list, Status{Letters: line[:len("XY")], Path: line[len("XY "):]})
	}
	return list, err
}

// FoldersAbove returns the set of the folders that hold some paths, at any depth. The root is ".".
func FoldersAbove(paths []string) map[string]bool {
	above := map[string]bool{}
	for _, file := range paths {
		for dir := path.Dir(file); !above[dir]; dir = path.Dir(dir) {
			above[dir] = true
		}
	}
	return above
}

// VisibleFiles lists the paths that git tracks or does not ignore.
func (r *Repo) VisibleFiles() ([]string, error) {
	return r.ListFiles("--cached", "--others", "--exclude-standard")
}
