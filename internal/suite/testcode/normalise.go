package testcode

import (
	"slices"
	"sort"
	"strings"
)

// normalise returns an item's nodes, without the differences that formatters make.
func (it *item) normalise() []node {
	nodes := make([]node, 0, min(it.to-it.head, 12))
	for i := it.head; i < it.to; i = it.next(i) {
		if n := it.nodeOf(i, nodes); !it.isNeedless(n, nodes) {
			nodes = it.appendNode(nodes, n)
		}
	}
	switch it.lang.syntax {
	case python:
		nodes = it.bracketTuples(nodes)
	case javascript:
		nodes = it.unquoteKey(nodes)
	case golang:
		nodes = it.simplifyGo(nodes)
	case java:
		it.sortModifiers(nodes)
	case kotlin:
		it.sortModifiers(nodes)
		nodes = it.expressionBody(it.braceBranches(nodes))
	}
	return it.joinStrings(it.dropBrackets(nodes))
}

func (it *item) nodeOf(i int, before []node) node {
	n := node{kind: it.tokens[i].kind, text: it.text(i), at: i}
	switch n.kind {
	case opener:
		n.text = ""
		n.group = &group{file: it.file, from: i + 1, to: it.next(i) - 1, bracket: it.tokens[i].bracket}
		n.group.isCall = i > it.head && (it.endsValue(i-1) || it.code(i-1) == "?.")
		n.group.isBlock = n.group.bracket == keywordBlock || n.group.bracket == '{' && it.opensBlock(i, before)
	case quoted:
		if n.text[0] == '`' && it.code(i-1) == "each" {
			return node{kind: opener, at: i, group: it.templateTable(i)}
		}
		n.text = it.stringValue(i)
	case number:
		n.text = it.lang.numberValue(n.text)
	case verbatim:
		n.text = it.verbatimValue(i)
	case directive:
		n.text = directiveValue(n.text)
	}
	return n
}

// opensBlock tells the brace of a block from that of a literal.
func (it *item) opensBlock(i int, before []node) bool {
	previous := it.code(i - 1)
	switch {
	case it.lang.syntax == python:
		return false
	case it.lang.syntax == kotlin || it.lang.syntax == rust:
		return previous != "::"
	case i == it.head:
		return it.isStatement && it.lang.syntax != ruby
	case it.lang.syntax == golang:
		return it.opensGoBlock(i, before)
	case it.lang.syntax == java && previous == "]":
		return false
	case it.lang.syntax == javascript && (nodeAt(before, 0).is("interface") || nodeAt(before, 1).is("interface")):
		return false
	case previous == "=>":
		return it.lang.syntax == javascript
	}
	return it.endsValue(i-1) || previous == "->" || previous == "else" || previous == "do"
}

func (it *item) opensGoBlock(i int, before []node) bool {
	if previous := it.code(i - 1); previous == "struct" || previous == "interface" || previous == "else" {
		return true
	}
	for j := len(before) - 1; j >= 0; j-- {
		switch n := before[j]; {
		case n.is("func"):
			return !nodeAt(before, j-1).isList('[')
		case n.is("if"), n.is("for"), n.is("switch"), n.is("select"), n.is("range"):
			return it.endsGoHeader(i, it.to)
		case n.group != nil && n.group.bracket == '{' && it.code(n.at-1) != "interface" && it.code(n.at-1) != "struct":
			return it.isStatement && wordSet("if for switch").has(it.firstWord()) && it.endsGoHeader(i, it.to)
		}
	}
	return false
}

// isNeedless reports whether a node means nothing where it stands.
func (it *item) isNeedless(n node, before []node) bool {
	after := it.next(n.at)
	switch {
	case n.is(","):
		endsWhere := it.opens(after, '{') && it.isRustItem()
		return it.lang.syntax != python && (after == it.to || it.code(after) == ">" || endsWhere)
	case n.is(";"):
		return it.code(after) == "else" || after == it.to
	case n.is("|"), n.is("&") && it.lang.syntax == javascript: // before the first of several types or patterns
		return it.lang.syntax == javascript && (n.at == it.head || !it.endsValue(n.at-1))
	case n.isList(jsxCode):
		return after == n.at+2 || after == n.at+3 && it.is(n.at+1, quoted) && it.stringValue(n.at+1) == " "
	case n.isList('(') && after == n.at+2:
		isBareClass := it.lang.syntax == python && nodeAt(before, 0).is("class")
		isBareMark := it.lang.syntax == python && it.code(it.head) == "@" && it.code(it.head+1) == "pytest"
		return isBareClass || isBareMark || it.lang.syntax == javascript && endsWithNew(before)
	}
	return false
}

func (it *item) isRustItem() bool { return it.lang.syntax == rust && it.isStatement }

// endsWithNew reports whether nodes end with "new Name", after which empty brackets may be left out.
func endsWithNew(nodes []node) bool {
	i := len(nodes) - 2
	if nodeAt(nodes, i+1).isBlock() {
		i = slices.IndexFunc(nodes, func(n node) bool { return n.is("class") }) - 1
	}
	for nodeAt(nodes, i).is(".") {
		i -= 2
	}
	return nodeAt(nodes, i).is("new")
}

func (it *item) appendNode(nodes []node, n node) []node {
	last := nodeAt(nodes, len(nodes)-1)
	switch {
	case n.is(">") && last.kind == operator && strings.Trim(last.text, ">") == "" && len(last.text) < len(">>>"):
		nodes[len(nodes)-1].text += ">"
		return nodes
	case it.lang.syntax == ruby && n.is("=>") && last.kind == verbatim && last.text[0] == ':':
		nodes[len(nodes)-1] = node{kind: word, text: last.text[1:], at: last.at}
		n.text = ":"
	case it.lang.syntax == rust && n.isBlock() && (last.is("|") || last.is("||") || last.is("=>")):
		// rustfmt puts braces around the one expression of a closure or an arm, or takes them away.
		if inner := n.group.items(); len(inner) == 1 && inner[0].from == inner[0].head && !it.keepsBraces(n) {
			return append(nodes, inner[0].nodes()...)
		}
	}
	return append(nodes, n)
}

// keepsBraces reports whether a closure's one statement ends with a semicolon, which keeps its braces.
func (it *item) keepsBraces(n node) bool {
	return it.code(n.group.to-1) == ";" && !wordSet("return break continue").has(it.code(n.group.from))
}

// bracketTuples puts brackets around each bare tuple of a Python statement.
// The comma of an assert is left alone, since assert (a, b) always passes.
func (it *item) bracketTuples(nodes []node) []node {
	if !it.isStatement || wordSet("assert import from global nonlocal").has(it.firstWord()) ||
		!slices.ContainsFunc(nodes, func(n node) bool { return n.is(",") }) {
		return nodes
	}
	var out []node
	start := 0
	for i := 0; i <= len(nodes); i++ {
		n := nodeAt(nodes, i)
		isBoundary := n.isBlock() || n.kind != quoted && wordSet("= += for return yield with del async").has(n.text) ||
			n.is("in") && nodeAt(nodes, start-1).is("for")
		if i < len(nodes) && !isBoundary {
			continue
		}
		part := nodes[start:i]
		if slices.ContainsFunc(part, func(n node) bool { return n.is(",") }) {
			tuple := &group{file: it.file, from: part[0].at, to: it.next(part[len(part)-1].at), bracket: '('}
			part = []node{{kind: opener, at: tuple.from, group: tuple}}
		}
		out, start = append(append(out, part...), nodes[i:min(i+1, len(nodes))]...), i+1
	}
	return out
}

// unquoteKey writes the key of a JavaScript property as a word.
func (it *item) unquoteKey(nodes []node) []node {
	key, next := nodeAt(nodes, 0), nodeAt(nodes, 1)
	endsKey := next.is(":") || next.is("?") && nodeAt(nodes, 2).is(":") || next.isList('(')
	isKey := endsKey && it.opens(it.parent(it.head), '{')
	if isKey && (key.kind == quoted || key.kind == number) && !strings.ContainsAny(key.text, " \n") {
		nodes[0].kind = word
	}
	return nodes
}

func (it *item) sortModifiers(nodes []node) {
	count := 0
	for count < len(nodes) && nodes[count].kind == word && it.lang.modifiers.has(nodes[count].text) {
		count++
	}
	if count > 1 {
		sort.Slice(nodes[:count], func(i, j int) bool { return nodes[i].text < nodes[j].text })
	}
}

// joinStrings makes one string of those that stand side by side, or that + joins.
func (it *item) joinStrings(nodes []node) []node {
	out := nodes[:0]
	for i := 0; i < len(nodes); i++ {
		n := nodes[i]
		if n.kind == quoted && it.startsJoin(nodes, i) {
			var joined strings.Builder
			joined.WriteString(n.text)
			for step := it.joinsNext(nodes, i); step > 0; step = it.joinsNext(nodes, i) {
				i += step
				joined.WriteString(strings.TrimPrefix(nodes[i].text, bytesMark))
			}
			n.text = joined.String()
		}
		out = append(out, n)
	}
	return out
}

func (it *item) startsJoin(nodes []node, i int) bool {
	return it.joinsNext(nodes, i) == 1 || it.joinsNext(nodes, i) == 2 && it.leftPull(nodes, i) <= it.lang.level("+")
}

// joinsNext returns how far the next part of a string is from node i, or 0 if there is none.
func (it *item) joinsNext(nodes []node, i int) int {
	switch {
	case nodeAt(nodes, i+1).kind == quoted && it.lang.hashComments:
		return 1
	case it.lang.syntax == java && it.text(nodes[i].at)[0] == '\'': // Characters are added as numbers.
	case nodeAt(nodes, i+1).is("+") && nodeAt(nodes, i+2).kind == quoted &&
		it.rightPull(nodes, i+2) <= it.lang.level("+"):
		return 2
	}
	return 0
}

// templateTable reads the table of Jest's test.each`...` as a list of its lines.
func (it *item) templateTable(i int) *group {
	table := &group{file: it.file, from: i, to: i + 1, bracket: '[', isSplit: true}
	for line := range strings.Lines(it.stringValue(i)) {
		if cells := strings.Split(strings.TrimSpace(line), "|"); cells[0] != "" {
			for j := range cells {
				cells[j] = strings.TrimSpace(cells[j])
			}
			text := node{kind: verbatim, text: strings.Join(cells, "|"), at: i}
			row := &item{file: it.file, from: i, head: i, to: i, isBuilt: true, built: []node{text}}
			table.list = append(table.list, row)
		}
	}
	return table
}
