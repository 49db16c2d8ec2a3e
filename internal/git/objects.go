package git

import "strings"

// Blobs returns the content of objects named by id or as "rev:path", in one
// process. A missing object is nil; an empty one is not.
func (r *Repo) Blobs(names []string) ([][]byte, error) {
	reader := r.NewReader()
	defer reader.Close()
	blobs := make([][]byte, len(names))
	return blobs, reader.Each(names, func(i int, object Object) { blobs[i] = object.Data })
}

// Contents returns the files of a commit or tree that are at or beneath the
// given paths, by their path.
func (r *Repo) Contents(rev string, paths ...string) (map[string][]byte, error) {
	found, err := r.FilesAt(rev, paths...)
	if err != nil {
		return nil, err
	}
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

// Entries returns all that a commit or tree holds, by path.
func (r *Repo) Entries(rev string) (map[string]Entry, error) {
	listing, err := r.Output("ls-tree", "-r", "-z", "--full-tree", rev)
	entries := map[string]Entry{}
	for _, line := range SplitZ(listing) {
		about, path, _ := strings.Cut(line, "\t")
		fields := strings.Fields(about) // mode, type and id
		entries[path] = Entry{Mode: fields[0], ID: fields[2]}
	}
	return entries, err
}
