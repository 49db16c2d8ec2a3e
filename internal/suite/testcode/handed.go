package testcode

import "strings"

// A table may be handed to a helper, as in test({valid: [...], invalid: [...]}), or stand in a row of another
// table. An expected value looks the same, so both its label and what takes it must say that it holds cases.

const tableLabels wordSet = "valid invalid cases tests testcases test_cases scenarios examples"

// markHandedTables marks the tables among the arguments of a plain call, and reports whether there are any.
func (it *item) markHandedTables() bool {
	name, arguments := it.plainCall()
	if arguments == nil {
		return false
	}
	if list := arguments.items(); it.runsCases() && strings.HasSuffix(name, "s") && len(list) > 0 {
		// Without a label, only rows of several values tell cases from a list of names.
		last := list[len(list)-1]
		rows := listAtStart(last.nodes())
		if rows.isSequence() && rows.from < rows.to && rows.is(rows.items()[0].to-1, closer) {
			last.mark(rows)
			return true
		}
	}
	return arguments.markLabelled(func(label string) bool {
		helper := it.scope().definition(name)
		return it.runsCases() || helper != nil && it.onlyTakesRows(label, helper.from, helper.to)
	})
}

// plainCall returns the parts of a statement that is one call of a helper. For any other, arguments is nil.
func (it *item) plainCall() (name string, arguments *group) {
	nodes := it.nodes()
	if nodeAt(nodes, 0).is("await") {
		nodes = nodes[1:]
	}
	if nodeAt(nodes, 0).is("self") || it.isRuleTest() {
		nodes = nodes[min(2, len(nodes)):]
	}
	if len(nodes) != 2 || nodes[0].kind != word || !nodes[1].isList('(') {
		return "", nil
	}
	return nodes[0].text, nodes[1].group
}

// isRuleTest recognises ESLint's ruleTester.run, which takes tables of valid and invalid code.
func (it *item) isRuleTest() bool {
	return strings.HasSuffix(strings.ToLower(it.firstWord()), "tester") && it.code(it.head+2) == "run"
}

// runsCases reports whether a statement calls a helper whose name says that it runs cases.
// One that runs a single test may take a subject and what is expected of it, so it must have one argument.
func (it *item) runsCases() bool {
	name, arguments := it.plainCall()
	return it.isRuleTest() || startsWithAnyWord(name, "test run") && namesCases(name) && !namesExceptions(name) &&
		(strings.HasSuffix(name, "s") || len(arguments.items()) == 1)
}

// markInnerTables marks the tables within rows of this table, going by what the code after it does with them.
func (g *group) markInnerTables(rows []*item) {
	isTaken := map[string]bool{}
	for _, row := range rows {
		row.markFields(func(label string) bool {
			if _, isKnown := isTaken[label]; !isKnown {
				isTaken[label] = g.onlyTakesRows(label, g.to, g.blockAround(g.statementStart(g.from-1)).to)
			}
			return isTaken[label]
		})
	}
}

// markFields marks the tables among the fields of an element, if it is an object or a struct.
func (it *item) markFields(isTaken func(label string) bool) bool {
	fields := listAtStart(it.nodes())
	return fields != nil && !fields.isSequence() && fields.markLabelled(isTaken)
}

// markLabelled marks the lists under the labels of tables, here and in objects that have no label themselves.
func (g *group) markLabelled(isTaken func(label string) bool) (found bool) {
	for _, field := range g.items() {
		if label, ok := field.rowKey(); ok && startsWithAnyWord(label, "input want expect expected") {
			return false // This is one case, and its lists are values.
		}
	}
	for _, field := range g.items() {
		if label, ok := field.rowKey(); !ok {
			found = field.markFields(isTaken) || found
		} else if tableLabels.has(strings.ToLower(label)) && isTaken(label) {
			found = true
			if list := listAtStart(field.nodes()[2:]); list.isSequence() {
				field.mark(list)
			}
		}
	}
	return found
}

// isSequence tells a list of elements from an object, a struct, or nil.
func (g *group) isSequence() bool {
	if g == nil || g.bracket != '{' {
		return g != nil
	}
	at := g.from - 2
	for g.lang.syntax == golang && (g.is(at, word) || wordSet(". *").has(g.code(at))) {
		at--
	}
	return g.lang.syntax == golang && g.is(at, closer)
}

// onlyTakesRows reports whether the code in [from, to) checks the rows of a field one by one, or hands them
// to a helper that does. Beyond that, it may only collect them, and ask whether the field is there.
func (f *file) onlyTakesRows(label string, from, to int) (isTaken bool) {
	for _, at := range f.occurrences(label, from, to) {
		isKey := !f.isMember(at) && !f.isReference(at, false)
		switch {
		case f.isIterated(at) && f.holdsChecks(at, f.statementEnd(at)), f.isHandedOn(at):
			isTaken = true
		case isKey, f.isBound(at), f.code(at+1) == ")" && wordSet("if concat extend").has(f.code(f.parent(at)-1)):
		default:
			return false
		}
	}
	return isTaken
}

// isHandedOn reports whether a name or a field is a whole table of a call, as in test({valid: row.valid}).
func (f *file) isHandedOn(at int) bool {
	value := at
	if f.isMember(at) {
		value -= 2
	}
	endsValue := f.code(at+1) == "," || f.is(at+1, closer)
	if !endsValue || !wordSet(": =").has(f.code(value-1)) || !tableLabels.has(strings.ToLower(f.code(value-2))) {
		return false
	}
	start := f.statementStart(at)
	call := &item{file: f, from: start, head: start, to: f.statementEnd(at)}
	return call.runsCases() && call.markHandedTables()
}
