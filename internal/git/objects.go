package git

import "slices"

// Files lists the tracked paths, in git's order.
func (r *Repo) Files() ([]string, error) {
	out, err := r.Output("ls-files", "-z")
	return slices.Compact(SplitZ(out)), err // A conflicted path is listed once per side.
}

// Blobs returns the content of objects named by id or as "rev:path", in one
// process. A missing object is nil; an empty one is not.
func (r *Repo) Blobs(names []string) ([][]byte, error) {
	reader := r.NewReader()
	defer reader.Close()
	blobs := make([][]byte, len(names))
	return blobs, reader.Each(names, func(i int, object Object) { blobs[i] = object.Data })
}
