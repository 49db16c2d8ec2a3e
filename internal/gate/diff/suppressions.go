package diff

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/gate/diff/suppress"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// checkSuppressions refuses markers that the span adds while a ticket answers
// for the file. Usually no changed file holds any, and one read settles it.
func (j *judgement) checkSuppressions() {
	ticketed := map[string]bool{}
	for _, s := range j.steps {
		for _, c := range s.Changes {
			if !ticketed[c.Path] && suppress.Scanned(c.Path) {
				ticketed[c.Path] = j.focus != nil || j.isTicketed(s, c)
			}
		}
	}
	added := j.addedMarkers(j.net, func(path string) bool { return ticketed[path] })
	if len(added) == 0 {
		return
	}
	forbidden := func(h suppress.Hit) bool { return !h.AllowedBy(j.focus.body) }
	if j.focus == nil {
		lines := j.forbiddenLines()
		forbidden = func(h suppress.Hit) bool { return lines[markedLineOf(h)] }
	}
	for _, h := range slices.DeleteFunc(added, func(h suppress.Hit) bool { return !forbidden(h) }) {
		// A marker is excused as any other change to a frozen file is.
		c := j.netByPath[h.Path]
		if verdict := j.verdict(c, []decide.Rule{{Kind: decide.Frozen}}); stands(verdict) {
			j.refuseAs(Violation{File: h.Path, Type: Suppression, Marker: h.Marker, LineNo: h.LineNo, Line: h.Line}, c, verdict)
		}
	}
}

type markedLine struct{ marker, line string }

func markedLineOf(h suppress.Hit) markedLine { return markedLine{h.Marker, strings.TrimSpace(h.Line)} }

// forbiddenLines returns the markers that some commit added under a ticket
// that does not allow them.
func (j *judgement) forbiddenLines() map[markedLine]bool {
	lines := map[markedLine]bool{}
	for _, commit := range j.steps {
		changes := byPath(commit.Changes)
		isTicketed := func(path string) bool { return j.isTicketed(commit, changes[path]) }
		for _, h := range j.addedMarkers(commit.Changes, isTicketed) {
			if !j.anyAnswerable(commit, changes[h.Path], func(id string) bool { return j.allows(id, h, commit) }) {
				lines[markedLineOf(h)] = true
			}
		}
	}
	return lines
}

func (j *judgement) isTicketed(commit step, c git.Change) bool {
	return j.anyAnswerable(commit, c, func(string) bool { return true })
}

// anyAnswerable reports whether accept is true of a ticket that a change was
// made under: the active one, or an open one that has the file in scope.
func (j *judgement) anyAnswerable(commit step, c git.Change, accept func(id string) bool) bool {
	if j.wasActive(commit.Commit, c) && accept(j.local.active) {
		return true
	}
	uncommittedOwners := slices.DeleteFunc(j.local.Owners(c.Path), func(id string) bool {
		return !isUncommitted(commit.Commit) && (j.local.committed().Has(id) || !j.isMadeSince(id, commit.Commit, c))
	})
	return slices.ContainsFunc(commit.owners[c.Path], accept) || slices.ContainsFunc(uncommittedOwners, accept)
}

// allows reports whether a ticket permits a marker. Adding the permission to a
// committed ticket is a loosening, and is judged as one.
func (j *judgement) allows(id string, h suppress.Hit, commit step) bool {
	permits := func(s *rules.InForce) bool {
		t, known := s.Find(id)
		return known && h.AllowedBy(t.Body)
	}
	return permits(j.At(j.end)) || permits(j.At(j.tip)) || permits(j.local.whole()) || permits(j.At(commit.ID))
}

// addedMarkers returns the markers that changes add to the wanted files.
func (g *gate) addedMarkers(changes []git.Change, wanted func(path string) bool) []suppress.Hit {
	changes = slices.DeleteFunc(slices.Clone(changes), func(c git.Change) bool { return !suppress.Scanned(c.Path) })
	entries := make([]git.Entry, len(changes))
	for i, c := range changes {
		if c.New.IsFile() && wanted(c.Path) {
			entries[i] = c.New
		}
	}
	marked := false
	g.Each(entries, func(i int, content []byte) {
		marked = marked || suppress.Find(changes[i].Path, decoded(content)) != nil
	})
	if !marked {
		return nil
	}
	// A marker may have come from any of the files, wanted or not.
	var tally suppress.Tally
	for _, c := range changes {
		tally.Add(c.Path, decoded(g.Content(c.Old)), decoded(g.Content(c.New)))
		for _, theirs := range c.Merged {
			tally.Add(c.Path, decoded(g.Content(theirs)), "")
		}
	}
	return slices.DeleteFunc(tally.Added(), func(h suppress.Hit) bool { return !wanted(h.Path) })
}
