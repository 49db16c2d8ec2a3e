package testcode

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// A comparison pairs the declarations of two versions of a file. Their order does not matter.
type comparison struct {
	changes []Change
	missing []placed // the old declarations that have no partner in their scope, or an altered one
	added   []placed // the new ones that have none
}

// A placed is a declaration and where it stands.
type placed struct {
	*item
	scope   *scope
	altered *Change // what to report if a missing test is not found intact under another name
	partner *item   // the altered version
}

func compareFiles(before, after *file) *comparison {
	c := &comparison{}
	old := before.scope()
	if len(after.tokens) > 0 && len(old.items) > 0 && !slices.Equal(before.runConditions(), after.runConditions()) {
		c.changes = append(c.changes, Change{Test: fileName(after.path), Line: 1, How: howConditions,
			now: strings.Join(after.conditions, "\n")})
	}
	c.compareScopes(old, after.scope())
	return c
}

// runConditions returns a file's conditions in one spelling. Go's older form of a
// build constraint means nothing beside the newer one, which gofmt adds to it.
func (f *file) runConditions() []string {
	var list []string
	hasNewForm := slices.ContainsFunc(f.conditions, func(c string) bool { return strings.HasPrefix(c, goBuild) })
	for _, c := range f.conditions {
		if old, ok := strings.CutPrefix(c, oldGoBuild); !ok {
			list = append(list, strings.ReplaceAll(c, " ", ""))
		} else if !hasNewForm {
			list = append(list, goBuild+strings.ReplaceAll(strings.Join(strings.Fields(old), "||"), ",", "&&"))
		}
	}
	slices.Sort(list)
	return list
}

// changeOf returns a finding as a change to a declaration.
func changeOf(subject *item, s *scope, f *finding, now *item) Change {
	name := ""
	if subject != nil {
		name = subject.declaration().name
	}
	for ; !tellsWhichTest(name) && s != nil && s.owner != nil; s = s.outer {
		name = strings.TrimSpace(s.owner.declaration().name + " " + name)
	}
	change := Change{Test: cmp.Or(name, fileName(f.file.path)), Line: f.file.line(f.at), How: f.how}
	if now != nil && now.declaration().role == suiteRole {
		change.now = now.outline()
	} else if now != nil {
		change.now = now.key()
	}
	return change
}

// tellsWhichTest reports whether a name has a letter of its own, which the title "%s => %s" of a table has not.
func tellsWhichTest(name string) bool {
	for i, r := range name {
		if unicode.IsLetter(r) && (i == 0 || name[i-1] != '%') {
			return true
		}
	}
	return name != "" && !strings.Contains(name, "%")
}

func (c *comparison) compareScopes(before, after *scope) {
	old, now := dropIdentical(before.items, after.items)
	if slices.ContainsFunc(old, (*item).isImport) || slices.ContainsFunc(now, (*item).isImport) {
		for _, change := range compareImports(before, after) {
			c.changes = append(c.changes, changeOf(change.user, after, &change.finding, change.now))
		}
	}
	isAside := func(it *item) bool {
		return it.isImport() || it.declaration().role == packageRole && it.from == it.head
	}
	old, now = slices.DeleteFunc(old, isAside), slices.DeleteFunc(now, isAside)
	likenesses := []func(*item) string{byOnlyName(old, now), (*item).key, byOpening, (*item).outline, byName}
	for _, likeness := range likenesses {
		old, now = pair(old, now, likeness, func(was, is *item) { c.compareDeclarations(was, is, before, after) })
	}
	for _, it := range old {
		c.missing = appendLeaves(c.missing, it, before)
	}
	for _, it := range now {
		if subject, f := judgeAddition(it, before); f != nil {
			c.changes = append(c.changes, changeOf(subject, after, f, it))
		}
		c.added = appendLeaves(c.added, it, after)
	}
}

// dropIdentical returns the items of each side that the other does not have letter for letter.
func dropIdentical(old, now []*item) (onlyOld, onlyNew []*item) {
	for len(old) > 0 && len(now) > 0 && old[0].source() == now[0].source() {
		old, now = old[1:], now[1:]
	}
	for len(old) > 0 && len(now) > 0 && old[len(old)-1].source() == now[len(now)-1].source() {
		old, now = old[:len(old)-1], now[:len(now)-1]
	}
	return pair(slices.Clone(old), slices.Clone(now), (*item).source, func(_, _ *item) {})
}

// pair matches, in order, the items whose likeness is the same and not empty. It returns the rest.
func pair(old, now []*item, likeness func(*item) string, matched func(was, is *item)) (onlyOld, onlyNew []*item) {
	if len(old) == 0 || len(now) == 0 {
		return old, now
	}
	waiting := make(map[string][]int, len(now))
	for i, it := range now {
		if like := likeness(it); like != "" {
			waiting[like] = append(waiting[like], i)
		}
	}
	isTaken := make([]bool, len(now))
	for _, it := range old {
		like := likeness(it)
		if places := waiting[like]; len(places) > 0 {
			waiting[like], isTaken[places[0]] = places[1:], true
			matched(it, now[places[0]])
		} else {
			onlyOld = append(onlyOld, it)
		}
	}
	for i, it := range now {
		if !isTaken[i] {
			onlyNew = append(onlyNew, it)
		}
	}
	return onlyOld, onlyNew
}

// byName likens declarations of one kind and name. Those without a name go by their first word.
func byName(it *item) string {
	d := it.declaration()
	if d.name == "" {
		return "\x00" + nodeAt(it.nodes(), 0).text
	}
	if d.role == suiteRole || d.isCall {
		return string(rune('a'+d.role)) + d.name
	}
	return " " + d.name
}

// byOnlyName likens by name where neither side has that name twice.
func byOnlyName(old, now []*item) func(*item) string {
	count := map[string][2]int{}
	for side, items := range [][]*item{old, now} {
		for _, it := range items {
			name := byName(it)
			n := count[name]
			n[side]++
			count[name] = n
		}
	}
	return func(it *item) string {
		if name := byName(it); count[name] == [2]int{1, 1} {
			return name
		}
		return ""
	}
}

func byOpening(it *item) string { return it.outline() + "\x00" + it.opening() }

// opening returns the outline of the first statement in an item's body, or "".
func (it *item) opening() string {
	if body := cmp.Or(it.declaration().body, lastBlock(it.nodes())); body != nil && len(body.items()) > 0 {
		return body.items()[0].outline()
	}
	return ""
}

func (c *comparison) compareDeclarations(was, is *item, before, after *scope) {
	old, now := was.declaration(), is.declaration()
	if old.role == suiteRole && now.role == suiteRole {
		if f := (walk{within: was, skip: old.body}).declarations(was, is); f != nil {
			c.changes = append(c.changes, changeOf(is, after, f, is))
		}
		c.compareScopes(newScope(before, was, old.body), newScope(after, is, now.body))
		return
	}
	f := walk{within: was}.declarations(was, is)
	if f == nil {
		return
	}
	change := changeOf(was, before, f, is)
	if old.role != testRole {
		c.changes = append(c.changes, change)
		return
	}
	c.missing = append(c.missing, placed{was, before, &change, is})
	c.added = append(c.added, placed{item: is, scope: after})
}

// appendLeaves adds a declaration, or if it is a suite, all that is declared within it.
func appendLeaves(list []placed, it *item, s *scope) []placed {
	d := it.declaration()
	if d.role != suiteRole || len(d.body.items()) == 0 {
		return append(list, placed{item: it, scope: s})
	}
	inner := newScope(s, it, d.body)
	for _, member := range inner.items {
		if !member.isImport() {
			list = appendLeaves(list, member, inner)
		}
	}
	return list
}
