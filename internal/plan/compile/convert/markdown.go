package convert

import (
	"errors"
	"slices"

	"github.com/gatehouse/gatehouse/plancore"
)

var (
	phaseHeading = lazily(`(?i)^\W*(phase|stage|milestone|wave) \w+`)
	specKitID    = lazily(`^T\d{3}`)
)

// A reader finds the tasks of a Markdown document.
type reader struct {
	list
	document string
	files    *finder
	passages []passage // parallel to tasks
}

// A passage is the part of the document that is one task.
type passage struct {
	head       line
	lines      []line // after head
	end        int
	in         *section // the one that holds it
	isItem     bool
	isParallel bool // Spec Kit's [P]
}

func fromMarkdown(document string, repo Repo) (*plancore.Plan, []string, error) {
	if err := checkSize(document); err != nil {
		return nil, nil, err
	}
	document = tidy(document)
	root, files := outline(document), newFinder(repo, document)
	// The styles go from the one that leaves least to guess.
	styles := []style{components, declared, wholeDocument}
	table := files.taskTable(root)
	if table == "" {
		styles = append(styles, files.namingSections, listItems)
	}
	for i, style := range styles {
		r := &reader{document: document, files: files}
		r.gather(root, style)
		if !r.foundWork() {
			continue
		}
		if len(r.tasks) > plancore.MaxTickets {
			return nil, nil, errTooManyTasks
		}
		r.name()
		if err := r.link(false); err != nil {
			return nil, nil, err
		}
		if err := r.order(i == 0); err != nil {
			return nil, nil, err
		}
		return r.finish(root)
	}
	if table != "" {
		return fromCSV(table)
	}
	return nil, nil, errors.New("found no task that names its files, and free prose needs a model; " +
		"give each task a section or a checklist item with a line such as \"Files: src/a.js\", or " + modelHint)
}

// foundWork reports whether some task has files. One section that only speaks
// of a file, and gives no order, is prose.
func (r *reader) foundWork() bool {
	givesOrder := func(l line) bool { return imperative().MatchString(l.text) || isScopeLabel(l) || marksFile(l) }
	found := 0
	for i, passage := range r.passages {
		if len(r.tasks[i].Scope) == 0 {
			continue
		}
		found++
		if found > 1 || passage.isWork() {
			return true
		}
		if slices.ContainsFunc(passage.lines, givesOrder) || len(r.files.mentioned(passage.head.text)) > 0 {
			return true
		}
	}
	return false
}

// isWork reports whether the passage's place or first line makes it a task.
func (s passage) isWork() bool {
	if s.isItem || s.in.proposesChanges() {
		return true
	}
	return parseHead(s.head.text).isTask || marksFile(s.head) || imperative().MatchString(s.head.text)
}

func (r *reader) gather(s *section, find style) {
	passages, whole := find(s)
	for _, passage := range passages {
		r.add(passage)
	}
	for _, child := range s.children {
		if !whole && !child.holdsNoWork() {
			r.gather(child, find)
		}
	}
}

// order adds the edges that a format implies. Phases follow each other. In Spec
// Kit so do tasks, except neighbours marked [P]; and Antigravity lists components
// with their dependencies first.
func (r *reader) order(isAntigravity bool) error {
	phases := map[*task]*section{}
	for i, passage := range r.passages {
		phases[r.tasks[i]] = passage.in.phase()
	}
	statesOrder := slices.ContainsFunc(r.tasks, func(t *task) bool {
		return slices.ContainsFunc(t.next, func(next *task) bool { return isAntigravity || phases[next] != phases[t] })
	})
	isSpecKit := slices.ContainsFunc(r.passages, func(s passage) bool { return s.isParallel }) ||
		r.passages[0].isItem && specKitID().MatchString(r.tasks[0].ID)
	var previous, current []*task
	for i, passage := range r.passages {
		if i > 0 {
			last := r.passages[i-1]
			together := passage.isParallel && last.isParallel && passage.in == last.in
			newPhase := phases[r.tasks[i]] != phases[r.tasks[i-1]]
			orderIsImplied := !statesOrder && (isAntigravity || newPhase)
			if orderIsImplied || isSpecKit && !together {
				previous, current = current, nil
			}
		}
		for _, earlier := range previous {
			if err := r.join(earlier, r.tasks[i]); err != nil {
				return err
			}
		}
		current = append(current, r.tasks[i])
	}
	return nil
}

func (s *section) phase() *section {
	for s != nil && !phaseHeading().MatchString(s.heading.text) {
		s = s.parent
	}
	return s
}

// finish completes the bodies, and orders the tasks that share a file.
func (r *reader) finish(root *section) (*plancore.Plan, []string, error) {
	for _, passage := range r.passages {
		if passage.isItem {
			passage.in.openingEnd = min(passage.in.openingEnd, passage.head.start)
		}
	}
	r.placeFileless()
	contexts := map[*section]string{}
	for i, t := range r.tasks {
		in := r.passages[i].in
		if _, known := contexts[in]; !known {
			contexts[in] = r.context(in)
		}
		t.Body += contexts[in]
	}
	r.warnOfLeftovers(root)
	plan, err := r.plan()
	if err != nil {
		return nil, nil, err
	}
	if added := orderOverlaps(plan, r.files.Tree); added > 0 {
		r.warn("tasks that share a file run one after the other (edges added: %d)", added)
	}
	return plan, r.warnings, nil
}
