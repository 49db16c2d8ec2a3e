package testcode

import "slices"

// ktlint adds braces to branches, and turns a function's only statement into an expression.

// braceBranches makes a block of each branch of an if or a when that has none.
func (it *item) braceBranches(nodes []node) []node {
	var out []node
	for i := 0; i < len(nodes); i++ {
		n, before := nodes[i], nodeAt(nodes, i-1)
		followsIf := before.isList('(') && nodeAt(nodes, i-2).is("if")
		followsElse := before.is("else") && !n.is("->")
		followsArrow := before.is("->") && it.opensWhen(it.parent(it.head))
		startsBranch := followsIf || followsElse || followsArrow
		if !startsBranch || n.isBlock() || n.is("if") && !before.is("->") {
			out = append(out, n)
			continue
		}
		end := len(nodes)
		if at := slices.IndexFunc(nodes[i:], func(n node) bool { return n.is("else") }); at > 0 && followsIf {
			end = i + at
		}
		branch := &group{file: it.file, from: n.at, to: it.to, bracket: keywordBlock, isBlock: true}
		if end < len(nodes) {
			branch.to = nodes[end].at
		}
		out, i = append(out, node{kind: opener, at: n.at, group: branch}), end-1
	}
	return out
}

// opensWhen reports whether a token opens the block of Kotlin's when.
func (f *file) opensWhen(opener int) bool {
	before := opener - 1
	if f.code(before) == ")" {
		for before--; f.parent(before) != f.parent(opener) || !f.opens(before, '('); {
			before--
		}
		before--
	}
	return f.code(before) == "when"
}

// expressionBody writes fun f() { return x } as fun f() = x, and leaves out the type Unit.
func (it *item) expressionBody(nodes []node) []node {
	if !slices.ContainsFunc(nodes, func(n node) bool { return n.is("fun") || n.is("get") }) {
		return nodes
	}
	if at := slices.IndexFunc(nodes, func(n node) bool { return n.is("Unit") }); nodeAt(nodes, at-1).is(":") {
		nodes = slices.Delete(nodes, at-1, at+1)
	}
	last := len(nodes) - 1
	hasEquals := slices.ContainsFunc(nodes, func(n node) bool { return n.is("=") })
	if hasEquals || !nodes[last].isBlock() || len(nodes[last].group.items()) != 1 {
		return nodes
	}
	equals := node{kind: operator, text: "=", at: nodes[last].at}
	switch only := nodes[last].group.items()[0].nodes(); {
	case nodeAt(only, 0).is("return") && len(only) > 1:
		return slices.Concat(nodes[:last], []node{equals}, only[1:])
	case nodeAt(only, 0).is("throw"):
		return slices.Concat(nodes[:last], []node{equals}, only)
	}
	return nodes
}
