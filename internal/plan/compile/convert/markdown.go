package convert

import (
	"errors"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/plancore"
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
	head   line
	lines  []line // after head
	end    int
	in     *section // the one that holds it
	isItem bool
}

var errProse = errors.New("found no task that names its files, and free prose needs a model; " +
	"give each task a section or a checklist item with a line such as \"Files: src/a.js\", or " + modelHint)

func fromMarkdown(document string, repo Repo) (*plancore.Plan, []string, error) {
	if err := checkSize(document); err != nil {
		return nil, nil, err
	}
	document = tidy(document)
	root, files := outline(document), newFinder(repo, document)
	read := func(find style) *reader {
		r := &reader{document: document, files: files}
		r.gather(root, find)
		return r
	}
	if r := read(components); r.namesFiles() {
		r.isSequence = true
		return r.finish(root)
	}
	tasks := read(declared)
	if tasks.namesFiles() {
		return tasks.finish(root)
	}
	if table := files.taskTable(root); table != "" {
		return fromCSV(table)
	}
	if r := read(wholeDocument); r.namesFiles() {
		return r.finish(root)
	}
	if len(tasks.tasks) == 0 {
		tasks = read(numberedList)
	}
	if len(tasks.tasks) == 0 {
		return nil, nil, errProse
	}
	return tasks.finish(root)
}

func (r *reader) namesFiles() bool {
	return slices.ContainsFunc(r.tasks, func(t *task) bool { return len(t.Scope) > 0 })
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

// finish turns the tasks into tickets: grouped, in order, and with their context.
func (r *reader) finish(root *section) (*plancore.Plan, []string, error) {
	if len(r.tasks) > plancore.MaxTickets {
		return nil, nil, errTooManyTasks
	}
	for _, passage := range r.passages {
		if passage.isItem {
			passage.in.openingEnd = min(passage.in.openingEnd, passage.head.start)
		}
	}
	r.name()
	if err := r.accountForAll(root); err != nil {
		return nil, nil, err
	}
	if err := r.link(false); err != nil {
		return nil, nil, err
	}
	tickets := r.group(r.open(), r.files)
	if err := r.order(tickets); err != nil {
		return nil, nil, err
	}
	contexts := map[*section]string{}
	for _, t := range tickets {
		if len(t.members) > 0 {
			r.warn("%s also holds %s, so that it can pass the gate", t.ID, strings.Join(t.members, ", "))
			t.Body += r.context(t.sections...)
			continue
		}
		in := t.sections[0]
		if _, known := contexts[in]; !known {
			contexts[in] = r.context(in)
		}
		t.Body += contexts[in]
	}
	plan, err := r.plan()
	if err != nil {
		return nil, nil, err
	}
	if added := orderOverlaps(plan, r.files.Tree); added > 0 {
		r.warn("tasks that share a file run one after the other (edges added: %d)", added)
	}
	return plan, r.warnings, nil
}
