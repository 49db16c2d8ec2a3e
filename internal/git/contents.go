package git

// Contents returns the files of a commit or tree that are at or beneath the
// given paths, by their path.
func (r *Repo) Contents(rev string, paths ...string) (map[string][]byte, error) {
	listing, err := r.Output(append([]string{"ls-tree", "-r", "-z", "--name-only", "--full-tree", rev, "--"}, paths...)...)
	if err != nil {
		return nil, err
	}
	found := SplitZ(listing)
	names := make([]string, len(found))
	for i, path := range found {
		names[i] = rev + ":" + path
	}
	blobs, err := r.Blobs(names)
	files := map[string][]byte{}
	for i, blob := range blobs {
		files[found[i]] = blob
	}
	return files, err
}
