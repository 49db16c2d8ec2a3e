package testcode

import (
	"slices"
	"strings"
)

// A table of cases may gain rows, and any other list may not, since it may be an
// expected value. A list is a table if a decorator, a call such as test.each, a loop
// with checks in it, or a helper (see handed.go) takes its rows one by one.

const (
	tableDecorators wordSet = "parametrize fixture expand parameterized ValueSource CsvSource MethodSource " +
		"EnumSource values data parameters named_parameters"
	// listMakers take the rows as their arguments, and listWrappers take a list of them.
	listMakers wordSet = "vec listOf arrayOf setOf mapOf sequenceOf mutableListOf intArrayOf longArrayOf of asList " +
		"newArrayList forAll table"
	listWrappers wordSet = "enumerate entries sorted list tuple set dict Map Set from asList"
	iterators    wordSet = "forEach forEachIndexed each each_with_index each_pair for_each map"
)

// markTables marks the lists of a statement that stand where a table would.
func (it *item) markTables() {
	for _, d := range it.decorators() {
		if tableDecorators.has(d.decoratorName()) {
			d.markArguments()
		}
	}
	it.markHandedTables()
	nodes := it.nodes()
	header := nodeAt(nodes, 1)
	if it.firstWord() == "for" && header.isList('(') && header.group.isCall && len(header.group.items()) > 0 {
		nodes = header.group.items()[0].nodes()
	}
	for i, n := range nodes {
		isLoop := it.firstWord() == "for" && (n.is("in") || n.is("of") || n.is("range") || n.is(":"))
		switch {
		case isLoop, n.is("export"), n.is("=") || n.is(":=") || n.is("return"):
			it.mark(listAtStart(nodes[i+1:]))
		case (n.is("each") || n.is("for")) && nodeAt(nodes, i-1).is(".") && it.lang.syntax == javascript:
			if next := nodeAt(nodes, i+1); next.isList('(') && len(next.group.items()) > 0 {
				it.mark(listAtStart(next.group.items()[0].nodes()))
			} else {
				it.mark(next.group)
			}
		case it.lang.syntax == kotlin && n.isList('(') && it.code(n.at+1) == "row" && nodeAt(nodes, i+1).isBlock():
			it.mark(n.group)
		case n.kind == word && iterators.has(n.text) && nodeAt(nodes, i-1).is("."):
			it.mark(listAtStart(nodes))
		}
	}
}

func (it *item) mark(list *group) {
	if list != nil && !list.isBlock {
		list.tableOf = it
	}
}

// markArguments marks the lists among the arguments of a decorator.
func (it *item) markArguments() {
	nodes := it.nodes()
	if nodeAt(nodes, 1).isList('[') && len(nodes[1].group.items()) > 0 {
		nodes = nodes[1].group.items()[0].nodes()
	}
	arguments := nodes[len(nodes)-1].group
	if arguments == nil || len(it.occurrences("EXCLUDE", it.from, it.to)) > 0 {
		return
	}
	if wordSet("values data parameters named_parameters").has(it.decoratorName()) {
		it.mark(arguments)
		return
	}
	for i, argument := range arguments.items() {
		value := argument.nodes()
		if nodeAt(value, 1).is("=") {
			value = value[2:]
		} else if i == 0 && it.decoratorName() == "parametrize" {
			continue // These are the names of the columns.
		}
		it.mark(listAtStart(value))
	}
}

// listAtStart returns the list that an expression starts with, after its type or its maker, or nil.
func listAtStart(nodes []node) *group {
	for i, n := range nodes {
		g := n.group
		switch {
		case n.kind == word, n.kind == operator && wordSet(". :: & * < > >> ! , ? ...").has(n.text):
		case g == nil:
			return nil
		case g.lang.syntax == golang && (g.isBlock || g.bracket == '['): // part of a type
		case g.bracket == '[' && g.isCall && g.from == g.to:
		case g.isBlock:
			return nil
		case g.bracket == '{' || !g.isCall:
			return g
		default:
			return listInCall(nodes[:i], g)
		}
	}
	return nil
}

func listInCall(callee []node, arguments *group) *group {
	name := ""
	for _, n := range callee {
		if n.is("<") {
			break
		} else if n.kind == word {
			name = n.text
		}
	}
	if items := arguments.items(); len(items) == 1 && listWrappers.has(name) {
		if inner := listAtStart(items[0].nodes()); inner != nil {
			return inner
		}
	}
	if listMakers.has(name) {
		return arguments
	}
	return nil
}

// hasCases reports whether a test is run once for each of several cases.
func (it *item) hasCases() bool {
	isEach := it.lang.syntax == javascript &&
		slices.ContainsFunc(it.nodes(), func(n node) bool { return n.is("each") || n.is("for") })
	return isEach || it.hasDecorator(func(name string) bool {
		return tableDecorators.has(name) || caseDecorators.has(name) ||
			name == "ParameterizedTest" || name == "TestFactory"
	})
}

// isTable reports whether a list that the item has marked holds cases.
func (w walk) isTable(list *group) bool {
	it := list.tableOf
	switch d := it.declaration(); {
	case !it.isStatement, d.role == testRole, d.role == suiteRole, it.exports():
		return true
	case d.role == variableRole && len(d.binds) == 1:
		return it.isVariableOfCases(d.binds[0], list)
	case it.firstWord() == "return" || d.role == helperRole:
		return w.within.providesCases()
	}
	return it.holdsChecks(list.to, it.to)
}

// exports reports whether a statement lists what a module offers, which grows as helpers are added.
func (it *item) exports() bool {
	first := it.firstWord()
	return first == "__all__" || first == "export" && it.opens(it.head+1, '{') ||
		first == "module" && it.code(it.head+2) == "exports"
}

// namesExceptions reports whether a name says that it stands for expected values, or for cases that are left out.
func namesExceptions(name string) bool {
	name = strings.ToLower(name)
	for part := range strings.SplitSeq("want expect skip ignor exclu known xfail broken disabled flaky", " ") {
		if strings.Contains(name, part) {
			return true
		}
	}
	return false
}

// namesCases reports whether a name says that it stands for cases.
func namesCases(name string) bool {
	name = strings.ToLower(strings.ReplaceAll(name, "_", ""))
	if strings.HasSuffix(name, "ercase") || strings.HasSuffix(name, "latest") {
		return false
	}
	for suffix := range strings.SplitSeq("cases case tests test testtable scenarios examples testdata tcs", " ") {
		if strings.HasSuffix(name, suffix) {
			return true
		}
	}
	return false
}

// providesCases reports whether a function's result is the cases of a test.
func (it *item) providesCases() bool {
	d := it.declaration()
	if d.role != helperRole || d.name == "" {
		return false
	}
	return namesCases(d.name) || it.hasDecorator(wordSet("Parameters DataProvider").has) ||
		it.lang.overloads && strings.Contains(it.src, "MethodSource") &&
			(strings.Contains(it.src, `"`+d.name+`"`) || len(it.occurrences("Arguments", it.from, it.to)) > 0) ||
		it.isTakenByRows(d.name, it.root())
}

// blockAround returns the block, or the file, that holds the statement at a token.
func (f *file) blockAround(start int) *group {
	around, block := f.root(), f.parent(start)
	if f.opensGoGroup(block) {
		block = f.parent(block)
	}
	if block >= 0 {
		around.from, around.to = block+1, f.next(block)-1
	}
	return around
}

func (it *item) isVariableOfCases(name string, list *group) bool {
	if namesExceptions(name) {
		return false
	}
	around := it.blockAround(it.head)
	for _, at := range it.occurrences(name, around.from, around.to) {
		start := it.statementStart(at)
		isCompared := !it.isMember(at) && it.code(start) != "for" && !it.isIterated(at) && !it.opens(at+1, '[') &&
			(it.asserts(start) || it.asserts(start+2) || it.code(start) == "if")
		if isIndexed := it.opens(at+1, '[') && it.is(at+2, number); isIndexed || isCompared && it.code(at-2) != "len" {
			return false
		}
	}
	if it.lang.syntax == golang {
		kind := it.src[it.tokens[it.head].start:it.tokens[list.from-1].start]
		_, element, isCollection := strings.Cut(strings.ToLower(kind), "]")
		if !isCollection {
			return false // A struct that gains a field is altered.
		} else if strings.HasPrefix(element, "struct") || strings.HasPrefix(element, "test") || namesCases(element) {
			return true
		}
	}
	return namesCases(name) || it.isTakenByRows(name, around)
}

// isTakenByRows reports whether a decorator, test.each, a helper or a loop with checks takes the rows of a name.
func (it *item) isTakenByRows(name string, around *group) bool {
	return slices.ContainsFunc(it.occurrences(name, around.from, around.to), func(at int) bool {
		callee := it.code(it.parent(at) - 1)
		if it.opens(it.parent(at), '(') && (tableDecorators.has(callee) && it.code(it.statementStart(at)) == "@" ||
			(callee == "each" || callee == "for") && it.isMember(it.parent(at)-1)) {
			return true
		}
		return it.isIterated(at) && it.holdsChecks(at, it.statementEnd(at)) || it.isHandedOn(at)
	})
}

func (f *file) isIterated(at int) bool {
	const reach = 8 // enough for cases.entries().forEach
	inChain := func(i int) bool { return f.code(i) == "." || f.opens(i, '(') || f.is(i, closer) || f.isMember(i) }
	for i := at + 1; i < at+reach && inChain(i); i++ {
		if iterators.has(f.code(i)) {
			return true
		}
	}
	start := f.statementStart(at)
	if f.code(start) != "for" {
		return false
	}
	for i := start; i < at; i++ {
		if wordSet("in of range : <").has(f.code(i)) {
			return true
		}
	}
	return false
}
