package watch

import (
	"maps"

	"github.com/gatehouse/gatehouse/internal/files/cachefile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// Notes say which version each of some files had, and as of which snapshot. They only
// ever excuse a change, so losing them lets nothing through.
type notes map[string]note

type note struct {
	version string
	serial  uint64
}

// The kinds of notes.
const (
	reportedNotes = "reported" // what a held file has, which the person may have been shown
	settledNotes  = "settled"  // what a file had when its hold ended
	stashedNotes  = "stashed"  // what `git stash` took away, by path and version
	pickedNotes   = "picked"   // what a cherry-pick or a squash brought, by path and id
)

const (
	notesFormat = "notes 1"
	maxOldNotes = 2000
)

func loadNotes(repo *git.Repo, kind string) notes {
	r := cachefile.Open(ownFiles(repo, kind)[0], notesFormat)
	loaded := notes{}
	for range r.Len() {
		path := r.String()
		loaded[path] = note{r.String(), r.Uint()}
	}
	return loaded
}

// addNotes adds to the notes of a kind, and drops the old ones once they are many.
func addNotes(repo *git.Repo, kind string, added notes) {
	if len(added) == 0 {
		return
	}
	all := loadNotes(repo, kind)
	if len(all) > maxOldNotes {
		clear(all)
	}
	maps.Copy(all, added)
	w := cachefile.NewWriter(notesFormat)
	w.Len(len(all))
	for path, n := range all {
		w.String(path)
		w.String(n.version)
		w.Uint(n.serial)
	}
	_ = w.Save(ownFiles(repo, kind)[0])
}
