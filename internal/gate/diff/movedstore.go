package diff

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// placeElsewhere returns where the working store is, if that is not the usual
// place: its path in the worktree, or "" outside it.
func (g *gate) placeElsewhere(l *local) (rel string, elsewhere bool) {
	if l.Store == nil {
		return "", false
	}
	abs, err := filepath.Abs(l.Store.Path)
	g.Fail(err)
	rel, _ = g.repo.Rel(git.RealPath(abs))
	return rel, !rules.IsStoreFile(rel)
}

// committedElsewhere returns what a commit has of a store that is not in the
// usual place. Its history is not followed.
func (g *gate) committedElsewhere(l *local, commit string) []*rules.InForce {
	rel, elsewhere := g.placeElsewhere(l)
	if !elsewhere || rel == "" {
		return nil
	}
	return []*rules.InForce{g.Elsewhere(commit, rel, nil)}
}

// usualName returns the path that a file of a moved store would have in .adlc. Any other path stays.
func (j *judgement) usualName(path string) string {
	return cmp.Or(rules.UsualName(j.movedStore, path), path)
}

// checkMovedStore refuses a store outside .adlc that the span as a whole loosens without a record.
func (j *judgement) checkMovedStore() {
	if j.movedStore == "" {
		return
	}
	isOutside := func(c git.Change) bool { return rules.UsualName(j.movedStore, c.Path) == "" }
	changes := slices.DeleteFunc(slices.Clone(j.net), isOutside)
	if len(changes) == 0 {
		return
	}
	before, after := j.Elsewhere(j.base, j.movedStore, nil), j.Elsewhere(j.base, j.movedStore, changes)
	behind := map[string][]decide.Loosening{}
	for _, l := range decide.Loosenings(before.Tickets, after.Tickets, j.Tree(j.base)) {
		for _, c := range j.culprits(l, changes) {
			behind[c.Path] = append(behind[c.Path], l)
		}
	}
	for _, c := range changes {
		j.refuse(c, j.verdict(c, nil, behind[c.Path]...))
	}
}
