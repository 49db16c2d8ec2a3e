package testcode

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A role is the part that a statement plays in a test file.
type role uint8

const (
	statementRole role = iota // none of the others
	testRole
	suiteRole // a class, a module or a block that holds other declarations
	helperRole
	variableRole
	setUpRole // it runs by itself
	importRole
	packageRole
)

// A declaration is what a statement declares.
type declaration struct {
	role       role
	name       string   // of a function, a class or a variable, or the title of a block
	nameAt     int      // the token that a rename changes, or 0
	binds      []string // the names that it defines
	body       *group
	isCall     bool // a call declares it, as in it("adds", ...)
	isComputed bool // its title is not a plain string
}

const controlWords wordSet = "if unless for while until with try begin do loop switch select match when case " +
	"catch synchronized return throw raise defer go else"

func (it *item) declaration() *declaration {
	if it.decl == nil {
		d := it.declare()
		it.decl = &d
	}
	return it.decl
}

func (it *item) declare() declaration {
	switch {
	case it.isImport():
		return declaration{role: importRole}
	case it.firstWord() == "package":
		return declaration{role: packageRole}
	}
	nodes := it.withoutModifiers()
	first, second := nodeAt(nodes, 0), nodeAt(nodes, 1)
	switch {
	case first.kind == word && it.lang.functions.has(first.text):
		return it.declareFunction(nodes, it.functionName(nodes))
	case it.startsClass(first, second):
		return it.declareClass(nodes)
	case first.kind == word && controlWords.has(first.text), first.is("assert") && it.lang.keywords.has("assert"):
		return it.declareOther(nodes)
	}
	if at := it.methodName(nodes); at >= 0 {
		return it.declareFunction(nodes, at)
	}
	if d, ok := it.declareVariable(nodes); ok {
		return d
	}
	if d, ok := it.declareByCall(nodes); ok {
		return d
	}
	return it.declareOther(nodes)
}

func (it *item) withoutModifiers() []node {
	nodes := it.nodes()
	isModifier := func(n, next node) bool {
		isListed := n.kind == word && it.lang.modifiers.has(n.text) && !next.is("=") && !next.is(".")
		return isListed || n.kind == directive || n.is("const") && next.is("fn")
	}
	for len(nodes) > 1 && isModifier(nodes[0], nodes[1]) {
		if nodes = nodes[1:]; it.lang.syntax == rust && (nodes[0].isList('(') || nodes[0].kind == quoted) {
			nodes = nodes[1:]
		}
	}
	return nodes
}

// functionName returns where the name stands in a declaration that starts with a keyword.
func (it *item) functionName(nodes []node) int {
	if it.lang.syntax == kotlin {
		return slices.IndexFunc(nodes, func(n node) bool { return n.isList('(') }) - 1
	}
	at := 1
	for at < len(nodes) && (nodes[at].kind != word || nodeAt(nodes, at+1).is(".")) {
		at++
	}
	return at
}

// methodName returns where the name stands in a method that has no keyword, or -1.
func (it *item) methodName(nodes []node) int {
	if it.lang.syntax != java && it.lang.syntax != javascript {
		return -1
	}
	at := slices.IndexFunc(nodes, func(n node) bool { return n.isList('(') || n.is("=") || n.is("new") }) - 1
	if nodeAt(nodes, at).kind != word || !nodes[at+1].isList('(') || nodeAt(nodes, at-1).is(".") {
		return -1
	}
	if nodes[len(nodes)-1].isBlock() && !nodeAt(nodes, len(nodes)-2).is("=>") || it.lang.syntax == java && at > 0 {
		return at
	}
	return -1
}

func (it *item) declareFunction(nodes []node, at int) declaration {
	name := nodeAt(nodes, at)
	d := declaration{role: helperRole, name: strings.Trim(name.text, "`"), nameAt: name.at, binds: []string{name.text}}
	if block := slices.IndexFunc(nodes, node.isBlock); block >= 0 {
		d.body = nodes[block].group
		if it.lang.syntax == golang || it.lang.syntax == javascript { // A type may have braces too.
			d.body = lastBlock(nodes)
		}
	}
	isGoMethod := it.lang.syntax == golang && at > 1
	if isGoMethod {
		d.binds = nil
	}
	switch {
	case it.isTestFunction(d.name):
		d.role = testRole
	case it.runsByItself(d.name) && (!isGoMethod || d.name != "init"):
		d.role = setUpRole
	}
	return d
}

// decoratorName returns the last word of the name of a decorator, annotation or attribute.
func (it *item) decoratorName() string {
	i := it.from + 1
	if it.opens(i, '[') {
		i++
	}
	for i+2 < it.to && it.isMember(i+2) {
		i += 2
	}
	return it.code(i)
}

func (it *item) hasDecorator(is func(name string) bool) bool {
	return slices.ContainsFunc(it.decorators(), func(d *item) bool { return is(d.decoratorName()) })
}

func (it *item) isTestFunction(name string) bool {
	switch it.lang.syntax {
	case python:
		return strings.HasPrefix(name, "test") && !it.isFixture()
	case ruby:
		return strings.HasPrefix(name, "test_")
	case golang:
		prefixes := []string{"Test", "Benchmark", "Fuzz", "Example"}
		return name != "TestMain" && slices.ContainsFunc(prefixes, func(prefix string) bool {
			rest, ok := strings.CutPrefix(name, prefix)
			next, _ := utf8.DecodeRuneInString(rest)
			return ok && !unicode.IsLower(next)
		})
	case rust:
		return it.hasDecorator(func(name string) bool {
			return strings.HasSuffix(name, "test") || wordSet("test_case quickcheck bench").has(name)
		})
	case java, kotlin:
		isAnnotated := it.hasDecorator(func(name string) bool {
			const others wordSet = "TestFactory TestTemplate Theory Property"
			return strings.HasSuffix(name, "Test") && !it.lang.setUp.has(name) || others.has(name)
		})
		return isAnnotated || strings.HasPrefix(name, "test") && strings.Contains(it.src, "junit.framework")
	}
	return false
}

func (it *item) isFixture() bool {
	return it.lang.syntax == python &&
		it.hasDecorator(func(name string) bool { return strings.HasSuffix(name, "fixture") })
}

// runsByItself reports whether the runner calls or reads a function or a variable of this name.
func (it *item) runsByItself(name string) bool {
	switch it.lang.syntax {
	case javascript:
		return false
	case python:
		at := it.occurrences("autouse", it.from, it.head)
		if len(at) > 0 && it.code(at[0]+2) != "False" || strings.HasPrefix(name, "pytest_") {
			return true
		}
	case rust:
		name = ""
	}
	return it.lang.setUp.has(name) || it.hasDecorator(it.lang.setUp.has)
}

// startsClass tells the keyword of a class from a variable or a function of the same name.
func (it *item) startsClass(first, second node) bool {
	if first.kind != word || !it.lang.classes.has(first.text) {
		return first.is("@") && second.is("interface")
	}
	isCall := second.isList('(') && it.lang.syntax != golang // In Go, a group of types follows.
	return !isCall && !second.is("=") && !second.is(".")
}

func (it *item) declareClass(nodes []node) declaration {
	d := declaration{role: helperRole, body: lastBlock(nodes)}
	at := slices.IndexFunc(nodes[1:], func(n node) bool { return n.kind == word && !it.lang.classes.has(n.text) }) + 1
	if at > 0 {
		d.name, d.nameAt, d.binds = nodes[at].text, nodes[at].at, []string{nodes[at].text}
	}
	if nodes[0].is("impl") || it.lang.syntax == ruby { // These add to a type that may exist.
		d.binds = nil
	}
	if d.body != nil && !wordSet("type struct enum union").has(nodes[0].text) {
		d.role = suiteRole
	}
	return d
}

func (it *item) declareVariable(nodes []node) (d declaration, ok bool) {
	hasKeyword := nodeAt(nodes, 0).kind == word && it.lang.variables.has(nodes[0].text)
	end := slices.IndexFunc(nodes, func(n node) bool { return n.is("=") || n.is(":=") || n.is("by") && hasKeyword })
	value := nodes[end+1:]
	if end < 0 {
		isTyped := nodeAt(nodes, 1).is(":") && it.lang.syntax != ruby && it.lang.syntax != golang
		isField := isTyped || it.lang.syntax == java && len(nodes) > 1 && nodes[len(nodes)-1].kind == word
		if end, value = len(nodes), nil; !hasKeyword && !isField {
			return d, false
		}
	}
	if d.binds, ok = it.targets(nodes[:end], hasKeyword); !ok {
		return d, false
	}
	d.role, d.name = variableRole, strings.Join(d.binds, ", ")
	if call, ok := it.declareByCall(value); ok && d.name == "_" { // as in Ginkgo's var _ = Describe(...)
		return call, true
	}
	if it.runsByItself(d.name) && it.lang.syntax != ruby {
		d.role = setUpRole
	}
	return d, true
}

// targets returns the names on the left of an assignment, or false if it assigns to a member or an element.
func (it *item) targets(nodes []node, hasKeyword bool) (names []string, ok bool) {
	if it.lang.syntax == java {
		last := nodeAt(nodes, len(nodes)-1)
		return []string{last.text}, last.kind == word && !nodeAt(nodes, len(nodes)-2).is(".")
	}
	if hasKeyword {
		nodes = nodes[1:]
	}
	isGoDeclaration := hasKeyword && it.lang.syntax == golang
	for i, n := range nodes {
		switch {
		case n.is(":"), isGoDeclaration && i > 0 && !n.is(",") && !nodes[i-1].is(","):
			return names, true // A type follows.
		case n.is("mut"), n.is(","), n.is("*"):
		case n.kind == word && (hasKeyword || i == 0 || nodes[i-1].kind == operator):
			names = append(names, n.text)
		case n.group != nil && (hasKeyword || !n.group.isCall):
			names = append(names, n.group.namesInPattern()...)
		case !hasKeyword:
			return nil, false
		}
	}
	return names, len(names) > 0
}

// namesInPattern returns the names that a pattern defines.
func (g *group) namesInPattern() (names []string) {
	for i := g.from; i < g.to; i++ {
		if g.is(i, word) && g.code(i+1) != ":" {
			names = append(names, g.text(i))
		}
	}
	return names
}

// declareOther finds the tests that a loop, a condition or a macro declares.
func (it *item) declareOther(nodes []node) declaration {
	if it.holdsTests(it.head, it.to) {
		if body := lastBlock(nodes); body != nil {
			return declaration{role: suiteRole, body: body}
		}
	}
	return declaration{}
}
