package diff

import (
	"maps"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
	"github.com/gatehouse/gatehouse/override"
)

// A listing is the trust root's files in one commit.
type listing map[string]git.Entry

func (g *gate) listing(commit string) listing {
	files, known := g.listings[commit]
	if !known {
		var err error
		files, err = g.objects.List(commit, rules.Dir, func(dir string) bool { return rules.TrustRoot(dir, false) != rules.None })
		g.note(err)
		g.listings[commit] = files
	}
	return files
}

// with returns the listing after changes: l itself, if none is in the trust root.
func (l listing) with(changes []git.Change) listing {
	next, shared := l, true
	for _, c := range changes {
		if rules.TrustRoot(c.Path, false) == rules.None {
			continue
		}
		if shared {
			next, shared = maps.Clone(l), false
		}
		if c.New.Exists() {
			next[c.Path] = c.New
		} else {
			delete(next, c.Path)
		}
	}
	return next
}

// read returns the content of the files that keep accepts.
func (g *gate) read(files listing, keep func(path string) bool) map[string][]byte {
	var paths []string
	var entries []git.Entry
	for path, entry := range files {
		if keep(path) {
			paths, entries = append(paths, path), append(entries, entry)
		}
	}
	contents := map[string][]byte{}
	g.each(entries, func(i int, content []byte) { contents[paths[i]] = content })
	return contents
}

func (g *gate) ledger(commit string) override.History {
	return override.FromFiles(g.read(g.listing(commit), override.IsFile))
}

func isStoreFile(path string) bool { return rules.TrustRoot(path, false) == rules.Store }

func storeChanges(changes []git.Change) []git.Change {
	var kept []git.Change
	for _, c := range changes {
		if isStoreFile(c.Path) {
			kept = append(kept, c)
		}
	}
	return kept
}
