package convert

import (
	"regexp"
	"slices"
	"strings"
)

const ticks = "✓✔✅"

var (
	checkbox = lazily(`^\[([ xX/~` + ticks + `-]?)\]\*?\s+`)
	// fileMark is how Antigravity names a file, in a heading or a list item.
	fileMark = lazily(`(?i)^\W{0,3}\[(new|modify|delete|create|update|edit|remove|rename|move)(?: file)?\]` +
		`(?:[\s*:]+|\b)(.+)`)
	// noChangeMark is how it names a file that stays as it is.
	noChangeMark = lazily(`(?i)^\W{0,3}\[(no[ _-]?changes?|unchanged|keep|verify|reference)\]`)
	phaseHeading = lazily(`(?i)^\W*(phase|stage|milestone|wave|(user )?story) \w+`)
	// background and closingMatter are the headings of sections that seldom hold
	// work, and notWork and overview of those that never do.
	background = lazily(`(?i)^[\W\d]*(\w+ (?:&|and) |global )?(goals?|goal \w+|background|context|introduction|` +
		`objectives?|problem|why|motivation|constraints|conventions|current \w+( analysis)?|desired end state|` +
		`architecture|(implementation )?approach|design|rationale|requirements|tech stack)\W*$`)
	closingMatter = lazily(`(?i)^[\W\d]*(notes?|risks?|references?|dependencies|assumptions|rollout|` +
		`(acceptance|success|(task )?completion) criteria|definition of done|(final|self-review) checklist|` +
		`appendix)( \(.*\))?\W*$`)
	notWork = lazily(`(?i)^[\W\d]*(verification plan|user review|open questions|out of scope|non-goals|` +
		`what we.re not doing|future (work|enhancement|improvement)|alternatives|` +
		`format:|path conventions|dependencies (&|and) execution|parallel (example|opportunit)|implementation strategy)`)
	overview = lazily(`(?i)^[\W\d]*(overview|summary( of changes)?|files? (map|structure|overview|summary|inventory)|` +
		`(critical|key|relevant) files)\W*$`)
	// checking is the heading of a section whose tasks, unless they give an order, only try the work out.
	checking   = lazily(`(?i)\b(verification|manual test(s|ing)?)\b\W*($|&|and )`)
	taskList   = lazily(`(?i)\b(tasks|steps|to-?dos?)\b`)
	imperative = lazily(`(?i)^[\W\d]*(add|build|change|create|delete|document|edit|extend|fix|implement|install|make|` +
		`migrate|modify|move|refactor|remove|rename|replace|update|wire|write)\b`)
)

// A style finds the tasks that are directly in a section, written in one way. It
// reports whether they take in the subsections too.
type style func(s *section) (passages []passage, whole bool)

// holdsNoWork goes by the heading, unless the section plainly asks for changes.
func (s *section) holdsNoWork() bool {
	if overview().MatchString(s.heading.text) {
		return !slices.ContainsFunc(s.children, (*section).hasTaskHeading) && !slices.ContainsFunc(s.all(), isOrder)
	}
	if notWork().MatchString(s.heading.text) {
		return !s.listsFiles()
	}
	return (background().MatchString(s.heading.text) || closingMatter().MatchString(s.heading.text)) &&
		!s.listsFiles() && !s.marksFiles() && !s.parent.proposesChanges() && !slices.ContainsFunc(s.all(), isOrder)
}

// isOrder reports whether a line is a checklist item that asks for a change.
func isOrder(l line) bool {
	return checkbox().MatchString(l.text) && imperative().MatchString(parseHead(l.text).title)
}

// within returns the nearest section, from s outwards, whose heading matches.
func (s *section) within(heading *regexp.Regexp) *section {
	for s != nil && (s.isTitle() || !heading.MatchString(s.heading.text)) {
		s = s.parent
	}
	return s
}

func (s *section) proposesChanges() bool {
	return !s.isTitle() && strings.Contains(strings.ToLower(s.heading.text), "proposed")
}

func (s *section) marksFiles() bool {
	return s.childMarksFiles || marksFile(s.heading) || slices.ContainsFunc(s.lines, marksFile)
}

func marksFile(l line) bool { return fileMark().MatchString(l.text) }

// isTitle reports whether the section is the whole document.
func (s *section) isTitle() bool {
	return s.parent == nil || s.parent.parent == nil && len(s.parent.children) == 1 && !s.isPhase()
}

func (s *section) isPhase() bool {
	return phaseHeading().MatchString(s.heading.text) && s.heading.level > 1
}

func (s *section) asPassage() []passage {
	return []passage{{head: s.heading, lines: s.all(), end: s.end, in: s.parent}}
}

// components reads Antigravity's plans. The files under one heading are one
// task; files with no component over them are one each.
func components(s *section) ([]passage, bool) {
	isFile := func(s *section) bool { return marksFile(s.heading) }
	hasFiles := slices.ContainsFunc(s.children, isFile) || slices.ContainsFunc(s.lines, marksFile)
	amongComponents := s.parent != nil && s.parent.childMarksFiles && s.parent.proposesChanges() && !s.marksFiles()
	isComponent := hasFiles && !s.isTitle() && !s.proposesChanges()
	if isFile(s) || amongComponents || isComponent {
		return s.asPassage(), true
	}
	return s.items(marksFile), false
}

// declared reads sections that list their files or have a task's heading, and
// elsewhere checklists, and lists whose items list their files.
func declared(s *section) ([]passage, bool) {
	items := s.items(func(l line) bool { return checkbox().MatchString(l.text) })
	itemsHaveIDs := slices.ContainsFunc(items, func(item passage) bool { return parseHead(item.head.text).id != "" })
	hasTaskBelow := s.childListsFiles || slices.ContainsFunc(s.children, (*section).hasTaskHeading)
	isTask := s.listsFiles() || s.hasTaskHeading()
	if s.isTitle() {
		isLeaf := items == nil && s.children == nil
		isTask = s.parent != nil && (s.hasScopeLabel() || s.hasTaskHeading() && isLeaf)
	}
	if isTask && !itemsHaveIDs && !hasTaskBelow {
		return s.asPassage(), true
	}
	if len(items) == 0 && !hasTaskBelow {
		items = s.items(func(line) bool { return true })
		if !slices.ContainsFunc(items, func(item passage) bool { return slices.ContainsFunc(item.lines, isScopeLabel) }) {
			return nil, false
		}
	}
	return items, false
}

// wholeDocument reads a document that is one task, with a section for its files.
func wholeDocument(s *section) ([]passage, bool) {
	if s.parent != nil && s.listsFiles() {
		return s.asPassage(), true
	}
	return nil, false
}

func isScopeLabel(l line) bool {
	f, _ := labelled(l)
	return f == scopeField
}

// listsFiles reports whether the section has its own list of files, which is not
// part of some list item.
func (s *section) listsFiles() bool {
	headsFiles := func(child *section) bool { return isScopeLabel(child.heading) }
	return slices.ContainsFunc(s.children, headsFiles) || s.hasScopeLabel()
}

func (s *section) hasScopeLabel() bool {
	return slices.ContainsFunc(s.lines, func(l line) bool {
		return isScopeLabel(l) && (l.depth == 0 || l.depth == 1 && l.opens)
	})
}

func (s *section) hasTaskHeading() bool { return parseHead(s.heading.text).isTask }

// numberedList reads the numbered items of a document without sections, or of a
// section that is called a list of tasks.
func numberedList(s *section) ([]passage, bool) {
	if (!s.isTitle() || s.children != nil) && !taskList().MatchString(s.heading.text) {
		return nil, false
	}
	return s.items(func(l line) bool { return l.ordered }), false
}

// items returns the section's outermost list items whose first line is wanted. A
// checklist item numbered 2.1 is one of its own, even if it is nested in item 2.
func (s *section) items(wanted func(line) bool) (passages []passage) {
	for i := 0; i < len(s.lines); i++ {
		head := s.lines[i]
		if !head.opens || !wanted(head) {
			continue
		}
		item, first := passage{head: head, end: s.ownEnd, in: s, isItem: true}, i+1
		for ; i+1 < len(s.lines); i++ {
			next := s.lines[i+1]
			isSubtask := checkbox().MatchString(next.text) && strings.Contains(parseHead(next.text).number, ".") &&
				!slices.ContainsFunc(s.lines[first:i+1], isScopeLabel)
			if next.depth < head.depth || next.opens && (next.depth == head.depth || isSubtask) {
				item.end = next.start
				break
			}
		}
		item.lines = s.lines[first : i+1]
		passages = append(passages, item)
	}
	return passages
}
