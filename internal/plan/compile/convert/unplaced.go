package convert

import "strings"

// This file sees to it that no part of a document is lost in silence.

// placeFileless hands each task that names no files to a neighbouring ticket,
// since a scope of its own would have to be invented.
func (r *reader) placeFileless() {
	before, after := r.nearestTickets(0, 1), r.nearestTickets(len(r.tasks)-1, -1)
	handed := map[*task][]string{}
	for i, t := range r.tasks {
		if t.leftOut = len(t.Scope) == 0; !t.leftOut || t.done || r.onlyGroups(i) {
			continue
		}
		host, passage := before[i], r.passages[i]
		inSameSection := func(other int) bool { return other >= 0 && r.passages[other].in == passage.in }
		if host < 0 || !inSameSection(host) && inSameSection(after[i]) {
			host = after[i]
		}
		if host < 0 || !passage.isWork() {
			r.warn("%s is left out because it names no files: %s", t, t.Title)
			continue
		}
		r.warn("%s names no files, so it is part of %s: %s", t, r.tasks[host].ID, t.Title)
		handed[r.tasks[host]] = append(handed[r.tasks[host]], t.Body)
	}
	for host, bodies := range handed {
		host.Body += "\n\nThe plan names no files for the following. " +
			"Do as much of it as belongs in this ticket's files:\n\n" + strings.Join(bodies, "\n")
	}
}

// nearestTickets walks the tasks in one direction, and gives for each the last
// one passed that becomes a ticket, or -1.
func (r *reader) nearestTickets(from, step int) []int {
	nearest, last := make([]int, len(r.tasks)), -1
	for i := from; 0 <= i && i < len(r.tasks); i += step {
		if t := r.tasks[i]; len(t.Scope) > 0 && !t.done {
			last = i
		}
		nearest[i] = last
	}
	return nearest
}

// onlyGroups reports whether a task is a bare heading for those numbered under it.
func (r *reader) onlyGroups(i int) bool {
	if len(r.passages[i].lines) > 0 || i+1 >= len(r.tasks) {
		return false
	}
	return strings.HasPrefix(r.tasks[i+1].number, r.tasks[i].number+".")
}

// warnOfLeftovers names the sections and list items beside tasks that became no
// task and hold none.
func (r *reader) warnOfLeftovers(root *section) {
	used := map[*section]bool{}
	inTask := map[int]bool{}
	for _, passage := range r.passages {
		inTask[passage.head.start] = true
		for s := passage.in; s != nil && !used[s]; s = s.parent {
			used[s] = true
		}
	}
	var visit func(s *section)
	visit = func(s *section) {
		for _, l := range s.lines {
			if l.start > s.openingEnd && l.opens && l.depth == 1 && !inTask[l.start] {
				r.warn("line %d is left out because it is not written like the tasks beside it: %s", l.number, plainTitle(l.text))
			}
		}
		for _, child := range s.children {
			if used[child] {
				visit(child)
			} else if !inTask[child.heading.start] && !child.holdsNoWork() {
				r.warn("the section %q (line %d) is left out because no task in it lists files",
					child.heading.text, child.heading.number)
			}
		}
	}
	visit(root)
}
