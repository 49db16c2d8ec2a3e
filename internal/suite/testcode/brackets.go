package testcode

// Round brackets are dropped wherever precedence makes them needless, so that
// (a * b) + c equals a * b + c, and (a + b) * c does not equal a + b * c.

// The levels of precedence that are the same in all languages.
const (
	noLevel = iota
	assignmentLevel
	conditionalLevel
	prefixLevel = 20
	powerLevel  = 21
	suffixLevel = 22 // of calls, indexes and members
)

// level returns how tightly a binary operator binds.
func (lang *language) level(op string) int {
	for i, operators := range lang.precedence {
		if wordSet(operators).has(op) {
			return assignmentLevel + i
		}
	}
	if op == "**" {
		return powerLevel
	}
	return noLevel
}

// levelAt returns how tightly node i binds, if it is an operator.
func (it *item) levelAt(nodes []node, i int) int {
	n, before := nodeAt(nodes, i), nodeAt(nodes, i-1)
	switch {
	case n.kind != word && n.kind != operator, before.is("."):
		return noLevel
	case n.is("*") && before.is("function"), n.is("extends") && nodeAt(nodes, 0).is("class"):
		return noLevel
	case n.is("await"), n.is("typeof"), n.is("delete"), n.is("keyof"):
		return prefixLevel
	case n.is("."), n.is("?."), n.is("&."), n.is("::"):
		return suffixLevel
	case n.is("not") && (before.is("is") || nodeAt(nodes, i+1).is("in")):
		return it.lang.level("in")
	case n.kind == operator && wordSet("! ? ++ --").has(n.text) && it.isSuffix(n.at):
		return suffixLevel
	case wordSet("! ~ - + * & <-").has(n.text) && !it.isOperand(before):
		return prefixLevel
	}
	return it.lang.level(n.text)
}

func (it *item) isOperand(n node) bool {
	return n.kind != closer && (n.kind != word && n.kind != operator || it.endsValue(n.at))
}

// leftPull returns how tightly the node before i holds on to it.
func (it *item) leftPull(nodes []node, i int) int { return it.levelAt(nodes, i-1) }

// rightPull returns how tightly the node after i holds on to it.
func (it *item) rightPull(nodes []node, i int) int {
	if next := nodeAt(nodes, i+1); next.isList('(') || next.isList('[') {
		return suffixLevel
	}
	return it.levelAt(nodes, i+1)
}

func (it *item) dropBrackets(nodes []node) []node {
	var out []node
	for i, n := range nodes {
		switch {
		case n.isList('(') && it.isNeedlessBracket(nodes, i):
			if out == nil {
				out = append(make([]node, 0, len(nodes)), nodes[:i]...)
			}
			out = append(out, n.group.items()[0].nodes()...)
		case out != nil:
			out = append(out, n)
		}
	}
	if out == nil {
		return nodes
	}
	return out
}

func (it *item) isNeedlessBracket(nodes []node, i int) bool {
	g := nodes[i].group
	if g.isCall || len(g.items()) != 1 || it.code(g.to-1) == "," && it.hasTuples() {
		return false
	}
	inner, loosest := g.items()[0].nodes(), suffixLevel
	for j := range inner {
		if level := it.levelAt(inner, j); level != noLevel {
			loosest = min(loosest, level)
		}
	}
	left, right := it.leftPull(nodes, i), it.rightPull(nodes, i)
	next := nodeAt(nodes, i+1)
	if nodeAt(nodes, i-1).is("in") && it.firstWord() == "for" { // This "in" is no operator.
		left = noLevel
	}
	if loosest <= conditionalLevel {
		return left <= conditionalLevel && (right <= assignmentLevel || next.is(":") || next.is("for"))
	}
	isLogical := wordSet("&& || ?? and or").has(nodeAt(nodes, i-1).text)
	chains := it.lang.syntax == python && loosest == it.lang.level("==") || loosest == powerLevel
	holdsOnTheLeft := loosest > left || loosest == left && (isLogical || left >= prefixLevel)
	holdsOnTheRight := loosest > right || loosest == right && !chains
	return holdsOnTheLeft && holdsOnTheRight
}

// hasTuples reports whether (a,) differs from (a).
func (it *item) hasTuples() bool { return it.lang.syntax == python || it.lang.syntax == rust }
