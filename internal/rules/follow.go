package rules

import (
	"os"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/ticket"
)

// The rules of the worktree where a session started follow it into the other
// worktrees of the repository. While it works in one, a note there names its
// origins, so that git's hooks and the check after a call know of them too.

const originsFormat = "origins 1"

func originsFile(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "origins") }

// NoteOrigins makes the rules of other worktrees hold in repo. With none, it ends that.
func NoteOrigins(repo *git.Repo, origins ...*git.Repo) error {
	roots := make([]string, len(origins))
	for i, origin := range origins {
		roots[i] = origin.Root
	}
	switch {
	case slices.Equal(roots, notedOrigins(repo)):
		return nil
	case len(roots) == 0:
		return os.Remove(originsFile(repo))
	}
	w := cachefile.NewWriter(originsFormat)
	w.Strings(roots)
	return w.Save(originsFile(repo))
}

func notedOrigins(repo *git.Repo) []string {
	return cachefile.Open(originsFile(repo), originsFormat).Strings()
}

// Origins returns the worktrees that NoteOrigins was last given, if they still exist.
func Origins(repo *git.Repo) (origins []*git.Repo) {
	for _, root := range notedOrigins(repo) {
		if origin, err := git.Find(root); err == nil && origin.Root == root {
			origins = append(origins, origin)
		}
	}
	return origins
}

// Following returns the rules of a worktree together with those of some others.
func Following(repo *git.Repo, origins []*git.Repo) *InForce {
	return onDisk(repo).withLeftOut(repo).following(origins)
}

// Around adds, to the rules in a worktree's files, those that hold there all the
// same: the ones that a sparse checkout leaves out, and those of its origins.
func (f *InForce) Around(repo *git.Repo) *InForce {
	return f.withLeftOut(repo).following(Origins(repo))
}

// SourcesAround returns the files and folders on which Around depends. Some may be missing.
func SourcesAround(repo *git.Repo) []string {
	places := append(sparseSources(repo), originsFile(repo))
	for _, origin := range Origins(repo) {
		places = append(places, sparseSources(origin)...)
		places = append(places, origin.Abs(settings.File), origin.Abs(ticket.SingleFile), origin.Abs(ticket.Directory))
		files, _ := os.ReadDir(origin.Abs(ticket.Directory)) // A store in a single file has no folder.
		for _, file := range files {
			places = append(places, origin.Abs(ticket.Directory+"/"+file.Name()))
		}
	}
	return places
}

func (f *InForce) following(origins []*git.Repo) *InForce {
	for _, origin := range origins {
		f = f.joined(Following(origin, nil))
	}
	return f
}

// IsBrought reports whether a rule is that of another worktree, from which a session has brought it.
func (f *InForce) IsBrought(r decide.Rule) bool {
	return slices.ContainsFunc(f.others, func(other *InForce) bool { return slices.Contains(other.All(), r) })
}

// joined returns the rules with others beside them. The tickets and settings stay f's own.
func (f *InForce) joined(other *InForce) *InForce {
	if !other.HasStore {
		return f
	}
	both := *f
	both.HasStore, both.Rules = true, f.With(other.Rules)
	both.others = append(slices.Clone(f.others), other)
	return &both
}
