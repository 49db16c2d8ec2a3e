package convert

import (
	"slices"
	"strings"
)

const ticks = "✓✔✅"

var (
	checkbox = lazily(`^\[([ xX/~` + ticks + `-]?)\]\*?\s+`)
	// fileMark is how Antigravity names a file, in a heading or a list item.
	fileMark = lazily(`(?i)^\W{0,3}\[(new|modify|delete|create|update|edit|remove|rename|move)\](?:[\s*:]+|\b)(.+)`)
	// background and closingMatter are the headings of sections that seldom hold
	// work, and notWork of those that never do.
	background = lazily(`(?i)^[\W\d]*(overview|goals?|goal description|summary|background|context|introduction|` +
		`objectives?|problem|why|motivation|constraints|conventions|current \w+|architecture|approach|design|rationale|` +
		`requirements|tech stack)\W*$`)
	closingMatter = lazily(`(?i)^[\W\d]*(notes?|risks?|references?|dependencies|assumptions|rollout|verification|` +
		`acceptance criteria|definition of done|appendix)\W*$`)
	notWork = lazily(`(?i)^[\W\d]*(verification plan|user review|open questions|out of scope|non-goals|` +
		`future (work|enhancement|improvement)|alternatives|` +
		`format:|path conventions|dependencies (&|and) execution|parallel (example|opportunit)|implementation strategy)`)
	taskList   = lazily(`(?i)\b(tasks?|steps|to-?dos?|plan|changes|work|phase)\b`)
	imperative = lazily(`(?i)^[\W\d]*(add|build|change|create|delete|document|edit|extend|fix|implement|install|make|` +
		`migrate|modify|move|refactor|remove|rename|replace|update|wire|write)\b`)
)

// A style finds the tasks that are directly in a section, written in one way. It
// reports whether they take in the subsections too.
type style func(s *section) (passages []passage, whole bool)

// holdsNoWork goes by the heading, unless the section plainly asks for changes.
func (s *section) holdsNoWork() bool {
	if notWork().MatchString(s.heading.text) {
		return !s.listsFiles()
	}
	asksForChange := func(l line) bool {
		return marksFile(l) || checkbox().MatchString(l.text) && imperative().MatchString(parseHead(l.text).title)
	}
	return (background().MatchString(s.heading.text) || closingMatter().MatchString(s.heading.text)) &&
		!s.listsFiles() && !s.parent.proposesChanges() && !slices.ContainsFunc(s.all(), asksForChange)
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
	return s.parent == nil || s.parent.parent == nil && len(s.parent.children) == 1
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
	if isFile(s) || amongComponents || hasFiles && !s.isTitle() && !s.proposesChanges() {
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
	isTask := s.listsFiles() || s.hasTaskHeading() || len(items) == 0 && s.commandsAmongTasks()
	if s.isTitle() {
		isTask = s.parent != nil && (s.hasScopeLabel() || s.hasTaskHeading() && items == nil && s.children == nil)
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

// commandsAmongTasks reports whether the section starts with an order, and stands
// beside one that lists its files.
func (s *section) commandsAmongTasks() bool {
	commands := imperative().MatchString(s.heading.text) || len(s.lines) > 0 && imperative().MatchString(s.lines[0].text)
	return commands && s.parent != nil && s.parent.childListsFiles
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

// namingSections reads sections, short of the whole document, that mention files.
func (f *finder) namingSections(s *section) ([]passage, bool) {
	mentionsFiles := func(l line) bool { return len(f.mentioned(l.text)) > 0 }
	isList := taskList().MatchString(s.heading.text) && len(s.items(mentionsFiles)) > 0
	if s.isTitle() || s.children != nil && !slices.ContainsFunc(append([]line{s.heading}, s.lines...), mentionsFiles) {
		return nil, false
	}
	if isList {
		return s.items(func(line) bool { return true }), false
	}
	return s.asPassage(), true
}

// listItems reads a document that is one numbered list, or a list called a plan.
func listItems(s *section) ([]passage, bool) {
	return s.items(func(l line) bool { return l.ordered || taskList().MatchString(s.heading.text) }), false
}

// items returns the section's outermost list items whose first line is wanted.
func (s *section) items(wanted func(line) bool) (passages []passage) {
	for i := 0; i < len(s.lines); i++ {
		head := s.lines[i]
		if !head.opens || !wanted(head) {
			continue
		}
		item, first := passage{head: head, end: s.ownEnd, in: s, isItem: true}, i+1
		for ; i+1 < len(s.lines); i++ {
			if next := s.lines[i+1]; next.depth < head.depth || next.depth == head.depth && next.opens {
				item.end = next.start
				break
			}
		}
		item.lines = s.lines[first : i+1]
		passages = append(passages, item)
	}
	return passages
}
