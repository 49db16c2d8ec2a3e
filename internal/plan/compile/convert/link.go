package convert

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/plancore"
)

// A list is the tasks of one document, in its order.
type list struct {
	tasks    []*task
	byName   map[string]int // by id, title and number, squashed
	warnings []string
	edges    int

	statesOrder bool // some task has a line such as "Depends on:"
	missesOrder bool // one such line was not understood, so the document's order is the safe one
	isSequence  bool // the format lists dependencies first, as Antigravity's does
}

// maxEdges bounds the order of phases and ranges, where each task follows many.
const maxEdges = 1_000_000

var errTooManyTasks = fmt.Errorf("the document has more than the limit of %d tasks", plancore.MaxTickets)

func (l *list) precede(first, second *task) error {
	if l.edges++; l.edges > maxEdges {
		return fmt.Errorf("the order of the tasks takes more than the limit of %d edges", maxEdges)
	}
	first.next = append(first.next, second)
	return nil
}

func (l *list) warn(format string, args ...any) {
	l.warnings = append(l.warnings, fmt.Sprintf(format, args...))
}

// name gives each task without an id a free one, after its number if it has one.
func (l *list) name() {
	used := map[string]bool{}
	for _, t := range l.tasks {
		used[strings.ToUpper(t.ID)] = true
	}
	claim := func(t *task, id string) {
		if t.ID == "" && !used[id] {
			t.ID, used[id] = id, true
		}
	}
	for _, t := range l.tasks {
		if t.number != "" {
			claim(t, "T"+t.number)
		}
	}
	n := 0
	for i, t := range l.tasks {
		for n = max(n, i); t.ID == ""; {
			n++
			claim(t, "T"+strconv.Itoa(n))
		}
	}
	l.byName = map[string]int{}
	for _, nameOf := range []func(*task) string{
		func(t *task) string { return t.Title },
		func(t *task) string { return t.number },
		func(t *task) string { return t.ID },
	} {
		for i, t := range slices.Backward(l.tasks) {
			l.byName[lookupKey(nameOf(t))] = i
		}
	}
	delete(l.byName, "")
}

// lookupKey keeps dots between digits, so that 1.1 is not 11.
func lookupKey(name string) string {
	parts := strings.Split(name, ".")
	for i := range parts {
		parts[i] = lettersAndDigits(parts[i])
	}
	return strings.Trim(strings.Join(parts, "."), ".")
}

var (
	aside     = lazily(`\([^)]*\)|\s[-–—]\s+\pL\pL.*`)
	separator = lazily(`[,;|\n]|\s(and|&|\+)\s`)
	taskRange = lazily(`(?i)^(?:tasks?|steps?)?\s*(\pL*\d[\d.]*)\s*(?:[-–—]|\.\.|to|through)\s*(\pL*\d[\d.]*)$`)
	noun      = lazily(`(?i)\b(task|step|ticket)s?\s+`)
	reference = lazily(`^((?i:task|step|ticket)\s+)?#?(\d[\d.]*|T\d+|[A-Z]+-\d+)$`)
)

// find returns the tasks that a list names, and the names that it does not know.
func (l *list) find(names string) (found []*task, unknown []string) {
	if at, ok := l.byName[lookupKey(names)]; ok && !strings.ContainsAny(names, ",;|") {
		return l.tasks[at : at+1], nil
	}
	var pieces []string
	if value := gjson.Parse(names); strings.HasPrefix(names, "[") && gjson.Valid(names) {
		for _, item := range value.Array() {
			pieces = append(pieces, item.Get("to").String()+item.Str)
		}
	} else {
		pieces = separator().Split(aside().ReplaceAllString(names, ""), -1)
	}
	for _, piece := range pieces {
		piece = strings.Trim(piece, "`*_[]. ")
		tasks := l.findOne(piece)
		found = append(found, tasks...)
		if tasks == nil && piece != "" {
			unknown = append(unknown, piece)
		}
	}
	return found, unknown
}

// findOne reads a name, a range such as T1-T3, or names with only spaces between.
func (l *list) findOne(piece string) (found []*task) {
	if m := taskRange().FindStringSubmatch(piece); m != nil {
		from, fromKnown := l.byName[lookupKey(m[1])]
		to, toKnown := l.byName[lookupKey(m[2])]
		at, named := l.byName[lookupKey(piece)]
		isID := named && l.tasks[at].ID == piece // An id can look like a range.
		if fromKnown && toKnown && from <= to && !isID {
			return l.tasks[from : to+1]
		}
	}
	if at, ok := l.byName[lookupKey(piece)]; ok {
		return l.tasks[at : at+1]
	}
	for word := range strings.FieldsSeq(noun().ReplaceAllString(piece, "")) {
		at, ok := l.byName[lookupKey(word)]
		if !ok {
			at, ok = l.byName["t"+lookupKey(word)]
		}
		if !ok && (found == nil || reference().MatchString(word)) {
			return nil
		} else if !ok {
			break // The rest is a remark, as in "T1 for its types".
		}
		found = append(found, l.tasks[at])
	}
	return found
}

// link follows what the tasks say of their order. An unknown name is an error if
// strict or if it looks like an id; in prose it may well be a library's.
func (l *list) link(strict bool) error {
	for at, t := range l.tasks {
		if key := lookupKey(t.number); key != "" && l.tasks[l.byName[key]].number == t.number {
			l.byName[key] = at // Where each phase has a step 1, the latest is meant.
		}
		for i, names := range slices.Concat(t.after, t.before) {
			if err := l.linkNamed(t, names, i >= len(t.after), strict); err != nil {
				return err
			}
		}
	}
	if l.missesOrder && !slices.ContainsFunc(l.tasks, (*task).precedesEarlier) {
		l.statesOrder, l.isSequence = false, true
	}
	return nil
}

// linkNamed orders a task and those that one of its lists names.
func (l *list) linkNamed(t *task, names string, runsFirst, strict bool) error {
	found, unknown := l.find(names)
	for _, name := range unknown {
		if strict || reference().MatchString(name) {
			return fmt.Errorf("%s refers to the unknown ticket %q", t, name)
		}
		l.warn("%s: %q names no task, so it gives no edge", t, name)
		l.missesOrder = l.missesOrder || found == nil
	}
	l.statesOrder = l.statesOrder || t.statesOrder && len(found) > 0
	for _, other := range found {
		first, second := other, t
		if runsFirst {
			first, second = t, other
		}
		if err := l.precede(first, second); err != nil {
			return err
		}
	}
	return nil
}

// precedesEarlier reports whether a task is to run before one that stands above it.
func (t *task) precedesEarlier() bool {
	return slices.ContainsFunc(t.next, func(next *task) bool { return next.line < t.line })
}

// open returns the tasks that get a ticket.
func (l *list) open() []*task {
	return slices.DeleteFunc(slices.Clone(l.tasks), func(t *task) bool { return t.done || t.leftOut })
}

// plan makes tickets of the open tasks.
func (l *list) plan() (*plancore.Plan, error) {
	open := l.open()
	for _, t := range open {
		for _, next := range t.successors() {
			t.Edges = append(t.Edges, plancore.Edge{To: next.ID})
		}
	}
	var done []string
	for _, t := range l.tasks {
		if t.done {
			done = append(done, t.ID)
		}
	}
	l.warnings = append(l.warnings, doneWarning(done)...)
	text, err := json.Marshal(struct {
		Tickets []*task `json:"tickets"`
	}{open})
	if err != nil {
		return nil, err
	}
	return plancore.Parse(text)
}

// successors keeps the order that runs through tasks which get no ticket.
func (t *task) successors() (open []*task) {
	seen := map[*task]bool{t: true}
	var visit func(from *task)
	visit = func(from *task) {
		for _, next := range from.next {
			if seen[next] {
				continue
			}
			seen[next] = true
			if next.done || next.leftOut {
				visit(next)
			} else {
				open = append(open, next)
			}
		}
	}
	visit(t)
	return open
}
