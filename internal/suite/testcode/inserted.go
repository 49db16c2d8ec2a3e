package testcode

import (
	"fmt"
	"slices"
)

const jumpWords wordSet = "return break continue goto next yield"

// findJump returns a token by which a statement leaves the code around it, or -1.
func (it *item) findJump() int {
	if jumpWords.has(it.firstWord()) && (it.firstWord() != "next" || it.lang.syntax == ruby) {
		return it.head
	}
	if !it.lang.jumpsInExpressions || it.declaration().role == helperRole {
		return -1
	}
	for i := it.head; i < it.to; i++ {
		if it.is(i, word) && jumpWords.has(it.text(i)) && !it.isMember(i) &&
			(it.text(i) != "next" || it.lang.syntax == ruby && it.code(i+1) != ":") {
			return i
		}
	}
	return -1
}

// hazard returns what a new statement does that no place in a test makes harmless.
func (it *item) hazard() *finding {
	if at := it.findFocus(); at >= 0 {
		return &finding{howFocused, it.file, at}
	}
	if role := it.declaration().role; role == testRole || role == helperRole || role == suiteRole {
		return nil
	}
	if at := it.findCall(it.lang.skips, it.head, it.to); at >= 0 {
		return &finding{howSkipped, it.file, at}
	}
	return nil
}

// appended judges a statement that is added after all old ones of its block.
func (w walk) appended(it *item, was, is *group) *finding {
	if w.mustFail {
		return it.found(howInserted)
	}
	if !w.atEnd {
		return w.inserted(it, is, was.to)
	}
	if f := it.hazard(); f != nil {
		return f
	}
	if at := it.findGenerator(); at >= 0 {
		return &finding{howSkipped, it.file, at}
	}
	if was != w.body && it.leavesBlock() && !it.followsFailure() {
		return it.found(howEarlyEnd)
	}
	// Some declarations hold for the whole block, wherever they stand.
	d := it.declaration()
	isHoisted := (it.lang.syntax == javascript || it.lang.syntax == rust && it.firstWord() != "let") &&
		(d.role != variableRole || it.lang.variables.has(it.firstWord()))
	for _, name := range d.binds {
		isMentioned := d.role == helperRole && len(was.occurrences(name, was.from, was.to)) > 0
		if isHoisted && (isMentioned || was.isUsed(name, was.from, was.to)) {
			return it.found(fmt.Sprintf("a new definition hides %s", name))
		}
	}
	return nil
}

// findGenerator returns the yield by which a statement turns a Python test into a generator, which is never run.
func (it *item) findGenerator() int {
	if it.lang.syntax != python || it.declaration().role != statementRole && it.declaration().role != variableRole {
		return -1
	}
	if places := it.occurrences("yield", it.head, it.to); len(places) > 0 {
		return places[0]
	}
	return -1
}

// leavesBlock reports whether a statement, or one within its conditions, jumps.
func (it *item) leavesBlock() bool {
	if it.findJump() >= 0 && it.firstWord() != "continue" {
		return true
	}
	return controlWords.has(it.firstWord()) && slices.ContainsFunc(it.nodes(), func(n node) bool {
		return n.isBlock() && slices.ContainsFunc(n.group.items(), func(inner *item) bool {
			return inner.leavesBlock() && !inner.followsFailure()
		})
	})
}

// followsFailure reports whether the statement before this one has failed a Go test already.
func (it *item) followsFailure() bool {
	if it.lang.syntax != golang || it.is(it.from-1, opener) {
		return false
	}
	previous := it.statementStart(it.from - 1)
	return it.code(previous+1) == "." && it.asserts(previous+2) && len(it.code(previous)) <= len("tb")
}

// inserted judges a statement of the new block that is put before the old code that starts at token from.
// It may be a subtest, an assertion, or a new variable or function that added code goes on to use.
func (w walk) inserted(it *item, block *group, from int) *finding {
	if f := w.harmIn(it, from, false); f != nil {
		return f
	}
	d := it.declaration()
	switch {
	case w.mustFail:
	case it.lang.syntax == golang && it.code(block.from-2) == "struct", d.role == testRole, it.checks():
		return nil
	case d.role == suiteRole && d.binds == nil, it.isEntryOfMacro():
		return nil
	case w.within.declaration().role == setUpRole && it.addsUnusedRoute(w.within.file):
		return nil
	case slices.ContainsFunc(d.binds, func(name string) bool {
		return name != "_" && it.isUsed(name, it.to, block.to)
	}):
		return nil
	}
	return it.found(howInserted)
}

// harmIn returns how a new statement can change what the old code after it does.
// A nested one is within a new block, and what it declares stays there.
func (w walk) harmIn(it *item, from int, nested bool) *finding {
	if f := it.hazard(); f != nil || it.declaration().role == testRole {
		return f
	}
	if at := it.findJump(); at >= 0 && !it.followsFailure() {
		return &finding{howEarlyEnd, it.file, at}
	}
	if at := it.findCall(it.lang.mocks, it.head, it.to); at >= 0 {
		return &finding{howMocked, it.file, at}
	}
	if f := it.harmInHelpers(); f != nil {
		return f
	}
	for _, name := range it.assigned(nested) {
		if name != "_" && w.within.isUsed(name, from, w.within.to) {
			return it.found(fmt.Sprintf("a statement is inserted that sets %s", name))
		}
	}
	if it.firstWord() == "defer" || it.firstWord() == "go" || it.assignsToMember() {
		return it.found(howInserted)
	}
	if !controlWords.has(it.firstWord()) {
		return nil
	}
	for _, n := range it.nodes() {
		for i := 0; n.isBlock() && i < len(n.group.items()); i++ {
			inner := n.group.items()[i]
			if f := w.harmIn(inner, from, true); f != nil {
				return f
			}
			if !inner.isPartOfCheck() && !it.expectsFailure() && it.firstWord() != "try" {
				return inner.found(howInserted)
			}
		}
	}
	return nil
}

// harmInHelpers finds a call of a function of this file that passes for a check, and skips or mocks.
func (it *item) harmInHelpers() *finding {
	const commonName = 100 // A name that is used more often than this is a library's.
	callee, _ := it.plainCall()
	for i := it.head; i < it.to; i++ {
		if isCheck := it.asserts(i) || it.is(i, word) && it.text(i) == callee; !isCheck || it.code(i) == "assert" {
			continue
		}
		places := it.occurrences(it.text(i), 0, len(it.tokens))
		for _, at := range places[:min(len(places), commonName)] {
			before := it.code(at - 1)
			if !it.lang.functions.has(before) && !it.lang.variables.has(before) && before != "void" {
				continue
			}
			if it.findCall(it.lang.skips, at, it.statementEnd(at)) >= 0 {
				return it.found(howSkipped)
			} else if it.findCall(it.lang.mocks, at, it.statementEnd(at)) >= 0 {
				return it.found(howMocked)
			}
		}
	}
	return nil
}

// isPartOfCheck reports whether a statement may stand within a new condition or loop.
func (it *item) isPartOfCheck() bool {
	return it.checks() || it.declaration().role != statementRole || it.followsFailure() ||
		wordSet("raise throw panic").has(it.firstWord())
}

// assigned returns the names to which a statement gives a value that outlives it.
func (it *item) assigned(nested bool) (names []string) {
	hasBlockScope := it.lang.syntax != python && it.lang.syntax != ruby
	d := it.declaration()
	declares := it.lang.variables.has(it.firstWord()) || d.role != variableRole || it.code(it.head+1) != "="
	if staysInside := nested && hasBlockScope && declares; !staysInside {
		names = slices.Clone(d.binds)
	}
	if d.role == helperRole || d.role == suiteRole && d.name != "" {
		return names
	}
	for i := it.head + 1; i < it.to; i++ {
		if !it.is(i, word) || it.isMember(i) {
			continue
		}
		next, before := it.code(i+1), it.code(i-1)
		hasType := it.lang.syntax == java && it.endsValue(i-1) && before != ")"
		isDeclared := it.lang.variables.has(before) || before == "mut" || hasType
		namesArgument := !it.lang.assignsInExpressions && it.opens(it.parent(i), '(')
		assigns := wordSet("= += -= *= ++ --").has(next) && !isDeclared && !namesArgument
		isInHeader := it.parent(i) == it.parent(it.head)
		leaks := !hasBlockScope && (next == ":=" || before == "as" || isInHeader && it.isBound(i))
		if assigns || leaks {
			names = append(names, it.text(i))
		}
	}
	return names
}
