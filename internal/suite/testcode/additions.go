package testcode

import (
	"fmt"
	"slices"
	"strings"
)

// judgeAddition returns how a new declaration changes the tests that were in its scope, and which of them.
func judgeAddition(it *item, before *scope) (subject *item, f *finding) {
	d := it.declaration()
	if at := it.findFocus(); at >= 0 {
		return it, &finding{howFocused, it.file, at}
	}
	if before.isInRustSource() && len(before.items) == 0 {
		return nil, nil
	}
	if old := before.block.file; it.takesEffect(before) && !it.addsUnusedRoute(old) || it.redefinesMethod(old) {
		return it, it.found(howSetUp)
	}
	if it.lang.syntax == ruby && d.role == suiteRole && !d.isCall {
		return judgeReopening(it, before)
	}
	for _, name := range slices.Concat(d.binds, it.alsoBound()) {
		if name == "_" || it.lang.syntax == golang && !it.lang.builtins.has(name) { // Go's compiler refuses the rest.
			continue
		}
		if it.lang.syntax == rust && d.role == testRole && !strings.Contains(before.block.src, name+"(") {
			continue // A test can only take the place of a function.
		}
		user := before.firstUser(name, it.isFixture())
		switch {
		case user == nil && name == "subject" && it.lang.syntax == ruby:
			if user = before.firstUser("is_expected", false); user == nil {
				continue
			}
		case user == nil, it.lang.overloads && before.definition(name) != nil && d.role != variableRole:
			continue
		case slices.Contains(user.declaration().binds, name):
			return user, it.found(howShadowed)
		}
		return user, it.found(fmt.Sprintf("a new definition hides %s", name))
	}
	return nil, nil
}

// alsoBound returns the further names that a Python statement gives a value, as in a = b = 1 and (c := 1).
func (it *item) alsoBound() (names []string) {
	if role := it.declaration().role; it.lang.syntax != python || role != variableRole && role != statementRole {
		return nil
	}
	if controlWords.has(it.firstWord()) { // The statements of its blocks are judged one by one.
		return nil
	}
	for i := it.head + 1; i < it.to; i++ {
		if it.is(i, word) && (it.code(i+1) == ":=" || it.code(i-1) == "=" && it.code(i+1) == "=") {
			names = append(names, it.text(i))
		}
	}
	return names
}

// redefinesMethod reports whether new Ruby code reopens a class that the old file uses,
// to define a method that it calls.
func (it *item) redefinesMethod(old *file) bool {
	isCalled := func(method *item) bool {
		d := method.declaration()
		return d.role == helperRole && slices.ContainsFunc(old.occurrences(d.name, 0, len(old.tokens)), old.isMember)
	}
	isUsed := func(name string) bool {
		places := old.occurrences(name, 0, len(old.tokens))
		declares := func(at int) bool { return old.lang.classes.has(old.code(at - 1)) }
		return name != "self" && len(places) > 0 && !slices.ContainsFunc(places, declares)
	}
	switch d := it.declaration(); {
	case it.lang.syntax != ruby:
		return false
	case d.role == suiteRole && !d.isCall:
		return isUsed(d.name) && slices.ContainsFunc(d.body.items(), isCalled)
	}
	return it.firstWord() == "def" && it.code(it.head+2) == "." && isUsed(it.code(it.head+1)) && isCalled(it)
}

// judgeReopening judges what a Ruby class or module adds to one of the same name.
func judgeReopening(it *item, before *scope) (subject *item, f *finding) {
	d := it.declaration()
	for _, at := range before.block.occurrences(d.name, before.block.from, before.block.to) {
		old := before.itemAt(at)
		if old == nil || old.declaration().nameAt != at || old.declaration().role != suiteRole {
			continue
		}
		inner := newScope(before, old, old.declaration().body)
		for _, member := range d.body.items() {
			if subject, f = judgeAddition(member, inner); f != nil {
				return subject, f
			}
		}
	}
	return nil, nil
}

// takesEffect reports whether a new statement outside any test can steer the tests around it.
func (it *item) takesEffect(before *scope) bool {
	d, end := it.declaration(), it.to
	switch d.role {
	case setUpRole:
		return true
	case packageRole:
		return it.from < it.head && it.findCall("Ignore Disabled .Ignore .Disabled", it.from, it.head) >= 0
	case variableRole:
		if body := lastBlock(it.nodes()); body != nil && !it.opens(body.to+1, '(') && !it.opens(body.to+2, '(') {
			end = body.from // A function does nothing until it is called.
		}
		return it.findCall(it.lang.skips, it.head, end) >= 0 || it.findCall(it.lang.mocks, it.head, end) >= 0 ||
			it.assignsToMember()
	case testRole: // Vitest moves this call to the top of the file.
		return it.lang.syntax == javascript && it.findCall("vi.mock", it.head, end) >= 0
	case suiteRole:
		return slices.ContainsFunc(d.body.items(), func(member *item) bool { return member.reachesOut(d, before) })
	case helperRole:
		if before.owner == nil || before.owner.declaration().isCall {
			return false
		}
		isConstructor := d.name == before.owner.declaration().name
		return it.overrides() || isConstructor && it.findCall(it.lang.skips, it.head, end) >= 0
	case statementRole:
		return !it.isHarmless(before)
	}
	return false
}

// reachesOut reports whether a member of a new suite can steer the tests outside it.
// The body of a suite runs as the file is loaded, and a loop or a condition confines no set-up.
func (it *item) reachesOut(suite *declaration, before *scope) bool {
	isConfined := suite.name != "" || suite.isCall
	switch role := it.declaration().role; {
	case !isConfined && it.lang.syntax == python:
		_, f := judgeAddition(it, before)
		return f != nil
	case role == testRole || role == suiteRole:
		return it.takesEffect(before)
	case role == setUpRole:
		return !isConfined && it.lang.syntax != rust || it.findCall("vi.mock", it.head, it.to) >= 0
	case role == helperRole, it.lang.syntax != javascript && it.lang.syntax != python && it.lang.syntax != golang:
		return false
	case role == variableRole:
		return it.takesEffect(before)
	}
	const exits wordSet = "process.exit sys.exit os._exit pytest.skip pytest.exit"
	end := it.to
	if body := lastBlock(it.nodes()); body != nil && !controlWords.has(it.firstWord()) {
		end = body.from
	}
	return it.findCall(exits, it.head, end) >= 0 || it.findCall(it.lang.mocks, it.head, end) >= 0
}

// assignsToMember reports whether a statement sets a member or an element of something, within its brackets too.
func (it *item) assignsToMember() bool {
	nodes := it.nodes()
	for i, n := range nodes {
		if !it.isStatement && (n.is("=>") || n.is("->") || n.is("|")) {
			break // A function does nothing until it is called.
		} else if n.group != nil && !n.isBlock() && slices.ContainsFunc(n.group.items(), (*item).assignsToMember) {
			return true
		}
		target := nodeAt(nodes, i-1)
		isTyped := slices.ContainsFunc(nodes[:min(i, 3)], func(n node) bool { return n.is(":") })
		isElement := target.isList('[') && target.group.isCall && (it.lang.hashComments || !it.isStatement)
		if n.is("=") && !isTyped && it.lang.syntax != golang && (nodeAt(nodes, i-2).is(".") || isElement) {
			return true
		}
	}
	return false
}

// overrides reports whether a method takes the place of one that its class inherits.
func (it *item) overrides() bool {
	name := it.declaration().name
	if wordSet("toString __repr__ __str__").has(name) {
		return false
	}
	if it.lang.syntax == python {
		return strings.HasPrefix(name, "__") && strings.HasSuffix(name, "__") || name == "run"
	}
	hasModifier := len(it.occurrences("override", it.head, it.declaration().nameAt)) > 0
	return hasModifier || it.hasDecorator(wordSet("Override").has) ||
		wordSet("equals eql? method_missing").has(name) || it.code(it.head+1) == "=="
}

// isHarmless recognises the bare statements that only declare tests or helpers.
func (it *item) isHarmless(before *scope) bool {
	first, nodes := it.firstWord(), it.nodes()
	switch {
	case it.isMainGuard(), first == "declare" && it.lang.syntax == javascript:
		return true
	case it.findCall(it.lang.skips, it.head, it.to) >= 0:
		return false
	case it.lang.syntax == rust:
		return first != "#" || len(it.occurrences("cfg", it.head, it.to)) == 0
	case it.is(it.head, quoted) && len(nodes) == 1, it.is(it.head, directive), first == "export", it.exports():
		return true
	case it.lang.syntax == ruby:
		const declaring wordSet = "it_behaves_like it_should_behave_like include_examples " +
			"attr_reader attr_accessor attr_writer private public"
		if declaring.has(first) {
			return true
		}
	}
	if controlWords.has(first) {
		return it.onlyDeclares(before)
	}
	if it.findCall(it.lang.mocks, it.head, it.to) >= 0 {
		return false
	}
	// A helper that is handed a title or cases declares tests, if it holds any or says so by its name.
	if helper := before.lookUp(first); helper != nil && helper.holdsTests(helper.head, helper.to) {
		// In Python it may be a test or a class of tests, whose attributes steer the runner.
		return !it.assignsToMember() && (it.lang.syntax != python || it.code(it.head+1) != ".")
	}
	isCall := nodeAt(nodes, 1).isList('(') || it.lang.syntax == ruby && nodeAt(nodes, 1).kind != operator
	return it.isAssertion() || it.holdsTests(it.head, it.to) || isCall && startsWithAnyWord(first, "test it should") ||
		it.isRuleTest()
}

// isMainGuard recognises Python's if __name__ == "__main__", with no other condition or branch. No runner enters it.
func (it *item) isMainGuard() bool {
	nodes := it.nodes()
	rest := slices.DeleteFunc(slices.Clone(nodes[min(4, len(nodes)):]), func(n node) bool { return n.is(":") })
	return it.firstWord() == "if" && nodeAt(nodes, 1).is("__name__") && nodeAt(nodes, 2).is("==") &&
		nodeAt(nodes, 3).text == "__main__" && len(rest) == 1
}

// onlyDeclares reports whether the blocks of a statement such as "if TYPE_CHECKING:" hold harmless additions.
func (it *item) onlyDeclares(before *scope) bool {
	if slices.ContainsFunc(it.assigned(true), func(name string) bool { return before.firstUser(name, false) != nil }) {
		return false
	}
	blocks := 0
	for _, n := range it.nodes() {
		if !n.isBlock() {
			continue
		}
		blocks++
		for _, inner := range n.group.items() {
			if _, f := judgeAddition(inner, before); f != nil {
				return false
			}
			if inner.isImport() && slices.ContainsFunc(inner.bindings(), func(b binding) bool {
				mayReplaceAny := b.name == wildcard && it.lang.syntax == python
				return !before.imports().has(b) && (mayReplaceAny || before.firstUser(b.name, false) != nil)
			}) {
				return false
			}
		}
	}
	return blocks > 0
}

// lookUp returns the declaration of a name in this scope or one around it, or nil.
func (s *scope) lookUp(name string) *item {
	for ; s != nil; s = s.outer {
		if it := s.definition(name); it != nil {
			return it
		}
	}
	return nil
}
