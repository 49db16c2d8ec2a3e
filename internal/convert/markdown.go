package convert

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/plancore"
)

var (
	checkbox = regexp.MustCompile(`^\[([ xX/~-]?)\]\s+`)
	// fileHeading is how Antigravity names a file under a component.
	fileHeading = regexp.MustCompile(`(?i)^\W{0,3}\[(new|modify|delete|create|update|edit|remove|rename|move)\]\W?\s*(.+)`)
	// background and aftermath are the headings of sections that hold no work.
	background = regexp.MustCompile(`(?i)^[\W\d]*(overview|goals?|goal description|summary|background|context|introduction|objectives?|problem|motivation|constraints|conventions)\W*$`)
	aftermath  = regexp.MustCompile(`(?i)^[\W\d]*((notes?|risks?|references?|dependencies|assumptions|rollout|verification|testing|acceptance criteria|definition of done|checklist)\W*$|` +
		`(verification plan|user review|open questions|out of scope|non-goals|future work|alternatives|format:|path conventions|dependencies (&|and) execution|parallel (example|opportunit)|implementation strategy))`)
	taskList     = regexp.MustCompile(`(?i)\b(tasks?|steps|to-?dos?|plan|changes|work|phase)\b`)
	phaseHeading = regexp.MustCompile(`(?i)^\W*(phase|stage|milestone|wave) \w+`)
)

// A reader finds the tasks of a Markdown document.
type reader struct {
	list
	document string
	files    *finder
	spots    []spot // parallel to tasks
}

// A spot is the part of the document that is one task.
type spot struct {
	head       line
	lines      []line // after head
	end        int
	in         *section // the one that holds it
	isItem     bool
	isParallel bool // Spec Kit's [P]
}

// A style finds the tasks that are directly in a section, written in one way. It
// reports whether they take in the subsections too.
type style func(s *section) (spots []spot, whole bool)

func fromMarkdown(document string, repo Repo) (*plancore.Plan, []string, error) {
	document = withoutFrontMatter(strings.ReplaceAll(document, "\u00a0", " "))
	root, err := outline(document)
	if err != nil {
		return nil, nil, err
	}
	files := newFinder(repo, document)
	// The styles go from the one that leaves least to guess.
	styles := []style{components, declared}
	table := taskTable(root)
	if table == "" {
		styles = append(styles, files.namingSections, listItems)
	}
	for i, style := range styles {
		r := &reader{document: document, files: files}
		r.gather(root, style)
		if !slices.ContainsFunc(r.tasks, func(t *task) bool { return len(t.Scope) > 0 }) {
			continue
		}
		r.name()
		if err := r.link(false); err != nil {
			return nil, nil, err
		}
		r.order(i == 0)
		return r.finish(root)
	}
	if table != "" {
		return fromCSV(table)
	}
	return nil, nil, errors.New("found no task that names its files, and free prose needs a model; " +
		"give each task a section or a checklist item with a line such as \"Files: src/a.js\", or " + modelHint)
}

func (r *reader) gather(s *section, find style) {
	spots, whole := find(s)
	for _, spot := range spots {
		r.add(spot)
	}
	for _, child := range s.children {
		if !whole && !child.holdsNoWork() {
			r.gather(child, find)
		}
	}
}

// holdsNoWork goes by the heading, unless the section lists files of its own.
func (s *section) holdsNoWork() bool {
	return (background.MatchString(s.heading.text) || aftermath.MatchString(s.heading.text)) && !s.listsFiles() &&
		!(strings.EqualFold(s.heading.text, "checklist") && s.parent.isTitle() && len(s.parent.children) == 1)
}

// isTitle reports whether the section is the whole document.
func (s *section) isTitle() bool {
	return s.parent == nil || s.parent.parent == nil && len(s.parent.children) == 1
}

func (s *section) asSpot() []spot {
	return []spot{{head: s.heading, lines: s.all(), end: s.end, in: s.parent}}
}

// components reads Antigravity's plans. The files under one heading are one
// task; files with no component over them are one each.
func components(s *section) ([]spot, bool) {
	isFile := func(s *section) bool { return fileHeading.MatchString(s.heading.text) }
	isComponent := !s.isTitle() && !strings.Contains(strings.ToLower(s.heading.text), "proposed") && slices.ContainsFunc(s.children, isFile)
	if isFile(s) || isComponent {
		return s.asSpot(), true
	}
	return nil, false
}

// declared reads sections that list their files or have a task's heading, and
// elsewhere checklists, and lists whose items list their files.
func declared(s *section) ([]spot, bool) {
	items := s.items(func(l line) bool { return checkbox.MatchString(l.text) })
	itemsHaveIDs := slices.ContainsFunc(items, func(item spot) bool { return parseHead(item.head.text).id != "" })
	hasTaskBelow := slices.ContainsFunc(s.children, func(child *section) bool { return child.listsFiles() || child.hasTaskHeading() })
	if s.parent != nil && !itemsHaveIDs && !hasTaskBelow && (s.listsFiles() || s.hasTaskHeading() && !s.isTitle()) {
		return s.asSpot(), true
	}
	if len(items) == 0 && !hasTaskBelow {
		items = s.items(func(line) bool { return true })
		if !slices.ContainsFunc(items, func(item spot) bool { return slices.ContainsFunc(item.lines, isScopeLabel) }) {
			return nil, false
		}
	}
	return items, false
}

func isScopeLabel(l line) bool {
	f, _ := labelled(l)
	return f == scopeField
}

// listsFiles reports whether the section has its own list of files, which is not
// part of some list item.
func (s *section) listsFiles() bool {
	return slices.ContainsFunc(s.children, func(child *section) bool { return isScopeLabel(child.heading) }) ||
		slices.ContainsFunc(s.lines, func(l line) bool { return isScopeLabel(l) && (l.depth == 0 || l.depth == 1 && l.opens) })
}

func (s *section) hasTaskHeading() bool { return parseHead(s.heading.text).isTask }

// namingSections reads sections, short of the whole document, that mention files.
func (f *finder) namingSections(s *section) ([]spot, bool) {
	mentionsFiles := func(l line) bool { return len(f.mentioned(l.text)) > 0 }
	isList := taskList.MatchString(s.heading.text) && len(s.items(mentionsFiles)) > 0
	if s.isTitle() || s.children != nil && !slices.ContainsFunc(append([]line{s.heading}, s.lines...), mentionsFiles) {
		return nil, false
	}
	if isList {
		return s.items(func(line) bool { return true }), false
	}
	return s.asSpot(), true
}

// listItems reads a document that is one numbered list, or a list called a plan.
func listItems(s *section) ([]spot, bool) {
	return s.items(func(l line) bool { return l.ordered || taskList.MatchString(s.heading.text) }), false
}

// items returns the section's outermost list items whose first line is wanted.
func (s *section) items(wanted func(line) bool) (spots []spot) {
	for i := 0; i < len(s.lines); i++ {
		head := s.lines[i]
		if !head.opens || !wanted(head) {
			continue
		}
		item, first := spot{head: head, end: s.ownEnd, in: s, isItem: true}, i+1
		for ; i+1 < len(s.lines); i++ {
			if next := s.lines[i+1]; next.depth < head.depth || next.depth == head.depth && next.opens {
				item.end = next.start
				break
			}
		}
		item.lines = s.lines[first : i+1]
		spots = append(spots, item)
	}
	return spots
}

// order adds the edges that a format implies. Phases follow each other. In Spec
// Kit so do tasks, except neighbours marked [P]; and Antigravity lists components
// with their dependencies first.
func (r *reader) order(isAntigravity bool) {
	statesOrder := slices.ContainsFunc(r.tasks, func(t *task) bool { return len(t.next) > 0 })
	isSpecKit := slices.ContainsFunc(r.spots, func(s spot) bool { return s.isParallel }) ||
		r.spots[0].isItem && specKitID.MatchString(r.tasks[0].ID)
	var previous, current []*task
	for i, spot := range r.spots {
		if i > 0 {
			last := r.spots[i-1]
			together := spot.isParallel && last.isParallel && spot.in == last.in
			if isSpecKit && !together || !statesOrder && (isAntigravity || spot.in.phase() != last.in.phase()) {
				previous, current = current, nil
			}
		}
		for _, earlier := range previous {
			earlier.next = append(earlier.next, r.tasks[i])
		}
		current = append(current, r.tasks[i])
	}
}

var specKitID = regexp.MustCompile(`^T\d{3}`)

func (s *section) phase() *section {
	for s != nil && !phaseHeading.MatchString(s.heading.text) {
		s = s.parent
	}
	return s
}

// finish leaves out the tasks without files, and orders those that share one.
func (r *reader) finish(root *section) (*plancore.Plan, []string, error) {
	contexts := map[*section]string{}
	for i, t := range r.tasks {
		if t.leftOut = len(t.Scope) == 0; t.leftOut && !t.done {
			r.warn("%s is left out because it names no files: %s", t, t.Title)
		}
		in := r.spots[i].in
		if _, known := contexts[in]; !known {
			contexts[in] = r.context(in)
		}
		t.Body += contexts[in]
	}
	r.warnOfStrays(root)
	plan, err := r.plan()
	if err != nil {
		return nil, nil, err
	}
	if added := orderOverlaps(plan, r.files.Tree); added > 0 {
		r.warn("tasks that share a file run one after the other (edges added: %d)", added)
	}
	return plan, r.warnings, nil
}

// warnOfStrays names the sections beside tasks that became no task and hold none.
func (r *reader) warnOfStrays(root *section) {
	used := map[*section]bool{}
	isTask := map[int]bool{}
	for _, spot := range r.spots {
		isTask[spot.head.start] = true
		for s := spot.in; s != nil && !used[s]; s = s.parent {
			used[s] = true
		}
	}
	var visit func(s *section)
	visit = func(s *section) {
		for _, child := range s.children {
			if used[child] {
				visit(child)
			} else if !isTask[child.heading.start] && !child.holdsNoWork() {
				r.warn("the section %q (line %d) is left out because no task in it lists files", child.heading.text, child.heading.number)
			}
		}
	}
	visit(root)
}
