package convert

import (
	"fmt"
	"slices"
	"strings"
)

// This file sees to it that no work is lost: a part of the document that asks for
// work and names no files blocks the plan.

// Unscoped is the error for a document with tasks that name no files. It holds a
// line for each of them.
type Unscoped []string

func (u Unscoped) Error() string { return strings.Join(u.Findings(), "\n") }

// Findings lists the tasks, and then says what to add.
func (u Unscoped) Findings() []string {
	return append(slices.Clone(u), `give each of these tasks a line such as "Files: src/a.js", `+
		`or "Files: none" if it changes no file; or `+modelHint)
}

func (t *task) namesNoFiles() string { return fmt.Sprintf("%s names no files: %s", t, t.Title) }

// onlyChecks is the title of a task that tries the work out, and changes nothing.
var onlyChecks = lazily(`(?i)^\W*(` +
	`(re-?)?run\b[^,;]*\b(tests?|suite|lint(er)?|build|checks?|probes|typecheck|vet|validation)\b|` +
	`(verify|ensure|confirm|check) .*\b(tests|suite|build|lint|ci)( still)? (pass|succeed)|` +
	`(manual(ly)?|final|visual) (smoke|walkthrough|tests?\b|testing|verif|check\b|validation|qa)|` +
	`smoke.test|(final )?checkpoint\s*([:–—-]|$)|\w+ (passes|succeeds)\b|` +
	`((full|final) \w+ verification|verification|commit)( (&|and) \w+)?\W*$)`)

// accountForAll leaves out, with a warning, the tasks that change nothing. It
// fails if other work is left that names no files.
func (r *reader) accountForAll(root *section) error {
	var unscoped Unscoped
	for i, t := range r.tasks {
		switch {
		case t.done || len(t.Scope) > 0:
		case r.onlyGroups(i):
			t.leftOut = true
			r.tasks[i+1].Body = t.Body + "\n" + r.tasks[i+1].Body
		case t.changesNothing:
			t.leftOut = true
			r.warn("%s is left out because it changes no file: %s", t, t.Title)
		default:
			unscoped = append(unscoped, t.namesNoFiles())
		}
	}
	if unscoped = append(unscoped, r.leftovers(root)...); len(unscoped) > 0 {
		return unscoped
	}
	return nil
}

// onlyGroups reports whether a task is a bare heading for those numbered under it.
func (r *reader) onlyGroups(i int) bool {
	if len(r.passages[i].lines) > 0 || i+1 >= len(r.tasks) {
		return false
	}
	return strings.HasPrefix(r.tasks[i+1].number, r.tasks[i].number+".")
}

// leftovers returns the list items and sections that stand among tasks, and are
// not written as one. It warns of the other sections that became no ticket.
func (r *reader) leftovers(root *section) (unscoped Unscoped) {
	holdsTask, isTask := map[*section]bool{}, map[int]bool{}
	for _, passage := range r.passages {
		isTask[passage.head.start] = true
		for s := passage.in; s != nil && !holdsTask[s]; s = s.parent {
			holdsTask[s] = true
		}
	}
	isUsed := func(s *section) bool { return holdsTask[s] || isTask[s.heading.start] }
	report := func(l line, isWork bool) {
		if title := plainTitle(parseHead(l.text).title); isWork && !onlyChecks().MatchString(title) {
			unscoped = append(unscoped, fmt.Sprintf("line %d stands among the tasks and lists no files: %s", l.number, title))
		} else {
			r.warn("line %d is left out because it is not written as a task: %s", l.number, title)
		}
	}
	var visit func(s *section)
	visit = func(s *section) {
		for _, l := range s.lines {
			if l.start > s.openingEnd && l.opens && l.depth == 1 && !isTask[l.start] {
				report(l, imperative().MatchString(l.text))
			}
		}
		used := slices.DeleteFunc(slices.Clone(s.children), func(child *section) bool { return !isUsed(child) })
		for _, child := range s.children {
			if holdsTask[child] {
				visit(child)
			} else if !isUsed(child) && !child.holdsNoWork() && !isScopeLabel(child.heading) {
				report(child.heading, child.asksForWork(used))
			}
		}
	}
	visit(root)
	return unscoped
}

// asksForWork reports whether a section opens with an order, stands between the
// given sections that hold tasks, or is numbered as they are.
func (s *section) asksForWork(tasks []*section) bool {
	if imperative().MatchString(s.heading.text) || len(s.lines) > 0 && imperative().MatchString(s.lines[0].text) {
		return true
	}
	if len(tasks) == 0 || s.isEmptyPhase() {
		return false
	}
	first, last := tasks[0].heading, tasks[len(tasks)-1].heading
	isBetween := first.start < s.heading.start && s.heading.start < last.start
	return isBetween || countedAs(first.text) != "" && countedAs(first.text) == countedAs(s.heading.text)
}

// hasNoTasks is what a template's phase says when a plan has no use for it.
var hasNoTasks = lazily(`(?i)(^|: |\*\* )\W*no [\w ]*(tasks|setup|work)\b`)

func (s *section) isEmptyPhase() bool {
	lines := s.all()
	isListed := slices.ContainsFunc(lines, func(l line) bool { return l.opens })
	saysNone := slices.ContainsFunc(lines, func(l line) bool { return hasNoTasks().MatchString(l.text) })
	return s.isPhase() && (len(lines) == 0 || saysNone && !isListed)
}

var counter = lazily(`^[^\pL\d]*(\pL* ?)\d`)

// countedAs returns "Phase #" for "Phase 2: Store" and "#" for "2. Store", in any
// language. It returns "" for a heading without such a number.
func countedAs(heading string) string {
	if m := counter().FindStringSubmatch(heading); m != nil {
		return m[1] + "#"
	}
	return ""
}
