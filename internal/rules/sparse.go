package rules

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
)

const leftOutFormat = "left out 1"

// sparseSources returns the files that say what a sparse checkout leaves out, or nil for a whole checkout.
func sparseSources(repo *git.Repo) []string {
	if !repo.WasEverSparse() {
		return nil
	}
	return []string{repo.SparsePatterns(), filepath.Join(repo.GitDir, "index")}
}

// LeavesOutStore reports whether a sparse checkout has a ticket store that is not all on disk.
func LeavesOutStore(repo *git.Repo) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(leftOut(repo))), IsStoreFile)
}

// withLeftOut adds the rules in git's index, if a sparse checkout leaves any of their files out.
func (f *InForce) withLeftOut(repo *git.Repo) *InForce {
	files := leftOut(repo)
	if len(files) == 0 {
		return f
	}
	indexed := InFiles(files, repo.IgnoreCase())
	indexed.Store = nil // It is not on disk.
	if !f.HasStore {
		return indexed
	}
	return f.joined(indexed)
}

// leftOut is readLeftOut with a cache, since a hook cannot afford to start git.
func leftOut(repo *git.Repo) map[string][]byte {
	sources := sparseSources(repo)
	if sources == nil {
		return nil
	}
	start := time.Now()
	state := stamp.Follow(sources[0]).And(stamp.Follow(sources[1]))
	cache := filepath.Join(repo.StateDir(), "left-out")
	if r := cachefile.Open(cache, leftOutFormat); r.Uint() == state.Sum && r.OK() {
		files := map[string][]byte{}
		for _, path := range r.Strings() {
			files[path] = []byte(r.String())
		}
		return files
	}
	paths, contents, err := readLeftOut(repo)
	files := map[string][]byte{}
	w := cachefile.NewWriter(leftOutFormat)
	w.Uint(state.Sum)
	w.Strings(paths)
	for i, path := range paths {
		files[path] = contents[i]
		w.String(string(contents[i]))
	}
	if err == nil && state.SettledBy(start) {
		_ = w.Save(cache) // Without a cache, the next call is only slower.
	}
	return files
}

// readLeftOut returns the store and the settings in the index, or nothing if all their files are checked out.
func readLeftOut(repo *git.Repo) (paths []string, contents [][]byte, err error) {
	listing, err := repo.ListFiles("-t", "--", adlc.Dir)
	var names []string
	anyLeftOut := false
	for _, line := range slices.Compact(listing) {
		if tag, path, _ := strings.Cut(line, " "); IsStoreFile(path) || path == settings.File {
			paths, names = append(paths, path), append(names, ":"+path)
			anyLeftOut = anyLeftOut || tag == "S"
		}
	}
	if !anyLeftOut {
		return nil, nil, err
	}
	contents, err = repo.Blobs(names)
	return paths, contents, err
}
