package diffgate

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/frozen"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/planfile"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suppress"
	"github.com/gatehouse/gatehouse/plancore"
)

// checkPlans refuses changed plans and sweeps that are invalid.
func (j *judgement) checkPlans() {
	for _, c := range j.net {
		if !c.New.IsFile() || !plancore.MayBePlan(c.Path) {
			continue
		}
		kind, problems := plancore.Check(c.Path, j.content(c.New), planfile.Rules(j.settings()))
		if len(problems) > 0 && !j.byTrunk()[version{c.Path, c.New}] {
			j.report.Violations = append(j.report.Violations, Violation{
				File: c.Path, Type: InvalidPlan, Message: "the " + string(kind) + " is invalid: " + strings.Join(problems.Strings(), "; "),
			})
		}
	}
}

// settings returns those that the span ends with, else the work tree's.
func (j *judgement) settings() settings.Settings {
	s, err := settings.Load(j.repo.Root)
	if entry, committed := j.listing(j.end)[settings.File]; committed {
		s, err = settings.Parse(j.content(entry))
	}
	if err != nil {
		return settings.Default()
	}
	return s
}

// checkSuppressions refuses markers that the span adds while a ticket answers
// for the file. Usually no changed file holds any, and one read settles it.
func (j *judgement) checkSuppressions() {
	ticketed := map[string]bool{}
	for i := range j.commits {
		for _, c := range j.commits[i].Changes {
			if !ticketed[c.Path] && suppress.Scanned(c.Path) {
				ticketed[c.Path] = j.everywhere || j.isTicketed(&j.commits[i], c)
			}
		}
	}
	added := j.addedMarkers(j.net, func(path string) bool { return ticketed[path] })
	if len(added) == 0 {
		return
	}
	forbidden := func(h suppress.Hit) bool { return !h.AllowedBy(j.body) }
	if !j.everywhere {
		lines := j.forbiddenLines()
		forbidden = func(h suppress.Hit) bool { return lines[markedLineOf(h)] }
	}
	for _, h := range added {
		if forbidden(h) && !j.byTrunk()[version{h.Path, j.netByPath[h.Path].New}] {
			j.report.Violations = append(j.report.Violations, Violation{File: h.Path, Type: Suppression, Marker: h.Marker, LineNo: h.LineNo, Line: h.Line})
		}
	}
}

type markedLine struct{ marker, line string }

func markedLineOf(h suppress.Hit) markedLine { return markedLine{h.Marker, strings.TrimSpace(h.Line)} }

// forbiddenLines returns the markers that some commit added under a ticket
// that does not allow them.
func (j *judgement) forbiddenLines() map[markedLine]bool {
	lines := map[markedLine]bool{}
	for i := range j.commits {
		commit := &j.commits[i]
		changes := byPath(commit.Changes)
		for _, h := range j.addedMarkers(commit.Changes, func(path string) bool { return j.isTicketed(commit, changes[path]) }) {
			if !j.anyAnswerable(commit, changes[h.Path], func(id string) bool { return j.allows(id, h, commit) }) {
				lines[markedLineOf(h)] = true
			}
		}
	}
	return lines
}

func (j *judgement) isTicketed(commit *git.Commit, c git.Change) bool {
	return j.anyAnswerable(commit, c, func(string) bool { return true })
}

// anyAnswerable reports whether accept is true of a ticket that a change was
// made under: the active one, or an open one that has the file in scope.
func (j *judgement) anyAnswerable(commit *git.Commit, c git.Change, accept func(id string) bool) bool {
	if j.local.active != "" && (isUncommitted(commit) || !commit.Authored.Before(j.local.activeSince)) && accept(j.local.active) {
		return true
	}
	stores := append(j.parentStores(commit), j.store(commit.ID))
	if !j.landed {
		stores = append(stores, j.store(j.tip))
	}
	for _, s := range slices.Compact(stores) {
		if slices.ContainsFunc(s.scopes().Rails(c.Path), func(scope frozen.Rail) bool { return accept(scope.Ticket) }) {
			return true
		}
	}
	return slices.ContainsFunc(j.local.scopes().Rails(c.Path), func(scope frozen.Rail) bool {
		id := scope.Ticket
		return (isUncommitted(commit) || !j.local.committed().has(id) && j.local.binds(id, commit, c)) && accept(id)
	})
}

// allows reports whether a ticket permits a marker. Adding the permission to a
// committed ticket is a loosening, and is judged as one.
func (j *judgement) allows(id string, h suppress.Hit, commit *git.Commit) bool {
	return slices.ContainsFunc([]*store{j.store(j.end), j.store(j.tip), j.store(commit.ID), j.local.whole()}, func(s *store) bool {
		t, known := s.find(id)
		return known && h.AllowedBy(t.Body)
	})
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
	g.each(entries, func(i int, content []byte) { marked = marked || suppress.Find(changes[i].Path, text(content)) != nil })
	if !marked {
		return nil
	}
	// A marker may have come from any of the files, wanted or not.
	var tally suppress.Tally
	for _, c := range changes {
		tally.Add(c.Path, text(g.content(c.Old)), text(g.content(c.New)))
		for _, theirs := range c.Merged {
			tally.Add(c.Path, text(g.content(theirs)), "")
		}
	}
	return slices.DeleteFunc(tally.Added(), func(h suppress.Hit) bool { return !wanted(h.Path) })
}
