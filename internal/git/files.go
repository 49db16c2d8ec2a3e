package git

import "slices"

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
