package testcode

import (
	"slices"
	"strings"
)

// A walk compares two versions of one test or helper, statement by statement.
type walk struct {
	within *item  // the old declaration
	skip   *group // an old block that is compared elsewhere
	rename int    // an old token that may differ, or 0

	body      *group // the old body of the test or subtest that is being compared
	atEnd     bool   // no existing statement of that test follows
	mustFail  bool   // the block is expected to fail
	statement *item  // the old statement that is being compared
}

// declarations compares a declaration with its new version.
func (w walk) declarations(was, is *item) *finding {
	f := w.statements(was, is)
	if f == nil && was.declaration().role == testRole && is.declaration().role != testRole {
		return is.found(howUndiscovered)
	}
	return f
}

func (w walk) statements(was, is *item) *finding {
	if w.rename == 0 && was.source() == is.source() {
		return nil
	}
	was.markTables()
	w.statement = was
	if d := was.declaration(); d.role == testRole {
		w.body, w.atEnd, w.mustFail = d.body, true, was.isMarkedToFail()
	} else {
		w.mustFail = w.mustFail || was.expectsFailure()
	}
	if f := w.decorators(was, is); f != nil {
		return f
	}
	return w.items(was, is)
}

// Decorators that add a case may be added, and those that only label a test or quiet a linter do not count.
const (
	caseDecorators  wordSet = "case test_case example NullSource EmptySource NullAndEmptySource"
	labelDecorators wordSet = "DisplayName SuppressWarnings Suppress OptIn allow doc"
)

func (it *item) isLabel() bool { return labelDecorators.has(it.decoratorName()) }

func (w walk) decorators(was, is *item) *finding {
	counting := func(it *item) []*item {
		return slices.DeleteFunc(slices.Clone(it.decorators()), (*item).isLabel)
	}
	old, now := pair(counting(was), counting(is), (*item).key, func(_, _ *item) {})
	var first *finding
	old, now = pair(old, now, (*item).decoratorName, func(was, is *item) {
		if first == nil {
			first = w.items(was, is)
		}
	})
	now = slices.DeleteFunc(now, func(d *item) bool { return caseDecorators.has(d.decoratorName()) })
	switch {
	case first != nil:
		return first
	case len(now) > 0:
		return now[0].found(howOfHeading(was, is))
	case len(old) > 0 && caseDecorators.has(old[0].decoratorName()):
		return old[0].found(howCaseChanged)
	case len(old) > 0:
		return old[0].found(howHeading)
	}
	return nil
}

// items compares two statements or elements node by node.
func (w walk) items(was, is *item) *finding {
	old, now := was.nodes(), is.nodes()
	for i, o := range old {
		n := nodeAt(now, i)
		switch {
		case i >= len(now):
			return w.altered(is, is.to-1)
		case o.group != nil && n.group != nil && o.group.shape() == n.group.shape():
			if f := w.groups(o.group, n.group, is); f != nil {
				return f
			}
		case o.at == w.rename && o.at > 0 && n.group == nil:
		case o.kind != n.kind || o.text != n.text || o.group != nil:
			return w.altered(is, n.at)
		}
	}
	if len(now) > len(old) {
		return w.altered(is, now[len(old)].at)
	}
	return nil
}

// altered describes a difference at a token of the new version of the statement.
func (w walk) altered(is *item, at int) *finding {
	f := &finding{howStatementAltered, is.file, at}
	switch role := w.statement.declaration().role; {
	case role == testRole || role == suiteRole || role == helperRole:
		start := is.statementStart(at)
		f.how = howOfHeading(w.statement, &item{file: is.file, from: start, head: start, to: is.statementEnd(at)})
	case w.statement.checks():
		f.how = howAssertionAltered
	}
	return f
}

// checks reports whether a statement is an assertion, or a condition or a loop around one, or hands on a table.
func (it *item) checks() bool {
	return it.isAssertion() || controlWords.has(it.firstWord()) && it.holdsChecks(it.head, it.to) ||
		it.markHandedTables()
}

// howOfHeading says how the part of a declaration that stands before its body was changed.
func howOfHeading(was, is *item) string {
	switch {
	case is.findFocus() >= 0 && was.findFocus() < 0:
		return howFocused
	case is.skipWords() > was.skipWords():
		return howSkipped
	}
	return howHeading
}

func (it *item) skipWords() (count int) {
	for i := it.from; i < it.to && !it.looksLikeBlock(i); i++ {
		name := strings.ToLower(strings.TrimPrefix(it.text(i), ":"))
		if startsWithAnyWord(name, "skip skipif skipunless xfail ignore disabled pending todo fixme expectedfailure") ||
			strings.HasPrefix(name, "x") && (it.lang.tests.has(name) || it.lang.suites.has(name)) {
			count++
		}
	}
	return count
}

func (w walk) groups(was, is *group, parent *item) *finding {
	switch {
	case was == w.skip:
		return nil
	case was.isBlock:
		w.mustFail = w.mustFail || was.isCaught()
		return w.blocks(was, is)
	}
	old, now := was.items(), is.items()
	if was.tableOf != nil {
		if f, isTable := w.rows(was, is); isTable {
			return f
		}
	}
	if d := w.statement.declaration(); was.lang.syntax == python && d.role == testRole && was.from == d.nameAt+2 {
		old, now = withoutSelf(old), withoutSelf(now) // The test may have moved into a class, or out of one.
	}
	for i := range min(len(old), len(now)) {
		if w.rename == 0 && old[i].source() == now[i].source() {
			continue
		}
		if f := w.items(old[i], now[i]); f != nil {
			return f
		}
	}
	if len(old) < len(now) {
		return w.altered(parent, now[len(old)].from)
	} else if len(old) > len(now) {
		return w.altered(parent, min(is.to, parent.to-1))
	}
	return nil
}

func withoutSelf(parameters []*item) []*item {
	if len(parameters) > 0 && parameters[0].source() == "self" {
		return parameters[1:]
	}
	return parameters
}

// blocks requires each old statement to stay, in order, and judges what is put between them.
func (w walk) blocks(was, is *group) *finding {
	old, now := was.items(), is.items()
	if slices.ContainsFunc(old, (*item).isImport) || slices.ContainsFunc(now, (*item).isImport) {
		if changes := compareImports(bodyScope(was), bodyScope(is)); len(changes) > 0 {
			return &changes[0].finding
		}
		old = slices.DeleteFunc(slices.Clone(old), (*item).isImport)
		now = slices.DeleteFunc(slices.Clone(now), (*item).isImport)
	}
	// Only a block that checks something has an end at which more may be checked.
	w.atEnd = w.atEnd && !w.mustFail && (was == w.body || was.holdsChecks(was.from, was.to))
	a := aligner{old: old, now: now}
	for i, statement := range old {
		at, renamed := a.find(i)
		if at < 0 {
			return w.lost(statement, &a)
		}
		for _, added := range now[a.next:at] {
			if f := w.inserted(added, is, statement.from); f != nil {
				return f
			}
		}
		inner := w
		inner.atEnd = w.atEnd && i == len(old)-1
		if a.next = at + 1; renamed {
			inner.rename = statement.declaration().nameAt
		} else {
			inner.rename = 0
		}
		if f := inner.statements(statement, now[at]); f != nil {
			return f
		}
	}
	for _, added := range now[a.next:] {
		if f := w.appended(added, was, is); f != nil {
			return f
		}
	}
	return nil
}

func bodyScope(block *group) *scope {
	return &scope{outer: block.scope(), block: block, items: block.items()}
}

// lost describes an old statement that has no new version.
func (w walk) lost(statement *item, a *aligner) *finding {
	w.statement = statement
	if a.next < len(a.now) && !a.isWanted(a.now[a.next]) {
		next := a.now[a.next]
		if next.surrounds(statement) {
			return next.found(howWrapped)
		}
		if f := w.statements(statement, next); f != nil {
			return f
		}
	}
	switch {
	case statement.declaration().role == testRole:
		return statement.found("a subtest is removed")
	case statement.checks():
		return statement.found(howAssertionRemoved)
	}
	return statement.found(howStatementRemoved)
}

func (it *item) surrounds(statement *item) bool {
	return slices.ContainsFunc(it.nodes(), func(n node) bool {
		return n.isBlock() && slices.ContainsFunc(n.group.items(), func(inner *item) bool {
			return inner.outline() == statement.outline()
		})
	})
}
