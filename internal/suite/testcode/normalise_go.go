package testcode

import "slices"

// These functions undo what gofumpt and gofmt -s do to the tokens of Go.

// ungroup gives each declaration of a var ( ... ), const ( ... ) or type ( ... ) an item of its own.
func (g *group) ungroup(items []*item) []*item {
	isGroup := func(it *item) bool { return g.opensGoGroup(it.head + 1) }
	if !g.isBlock || !slices.ContainsFunc(items, isGroup) {
		return items
	}
	var flat []*item
	for _, it := range items {
		if !isGroup(it) {
			flat = append(flat, it)
			continue
		}
		members := group{file: g.file, from: it.head + 2, to: g.next(it.head+1) - 1, bracket: '(', isBlock: true}
		flat = append(flat, members.items()...)
	}
	return flat
}

// opensGoGroup reports whether a token opens a group of declarations, as in const ( ... ).
func (f *file) opensGoGroup(i int) bool {
	return f.lang.syntax == golang && f.opens(i, '(') && wordSet("var const type").has(f.code(i-1))
}

func (it *item) simplifyGo(nodes []node) []node {
	switch parent := it.parent(it.head); {
	case it.opensGoGroup(parent):
		return shortenVariable(slices.Insert(nodes, 0, node{kind: word, text: it.code(parent - 1), at: it.head}))
	case it.isStatement:
		return shortenVariable(nodes)
	case it.opensGoParameters(parent) && it.sharesTypeWithNext():
		return nodes[:1]
	case it.opens(parent, '{'):
		return it.dropElementType(nodes, parent)
	}
	return nodes
}

// shortenVariable writes var a, b = f() as a, b := f().
func shortenVariable(nodes []node) []node {
	if !nodeAt(nodes, 0).is("var") {
		return nodes
	}
	at := 2
	for nodeAt(nodes, at).is(",") {
		at += 2
	}
	if !nodeAt(nodes, at).is("=") {
		return nodes
	}
	nodes[at].text = ":="
	return nodes[1:]
}

func (f *file) opensGoParameters(i int) bool {
	followsReceiver := f.is(i-2, closer) && f.code(f.parent(i-3)-1) == "func"
	return f.opens(i, '(') && (f.code(i-1) == "func" || f.is(i-1, word) && (f.code(i-2) == "func" || followsReceiver))
}

// sharesTypeWithNext reports whether a parameter has the type of the next one, as a does in (a int, b int).
func (it *item) sharesTypeWithNext() bool {
	start := it.to + 2
	for it.code(start) == "," {
		start += 2
	}
	end := start + it.to - it.head - 1
	return it.code(it.to) == "," && (it.code(end) == "," || it.is(end, closer)) && it.repeats(it.head+1, it.to, start)
}

// repeats reports whether the tokens in [from, to), of which there must be some, also stand at start.
func (f *file) repeats(from, to, start int) bool {
	for i := from; i < to; i++ {
		if f.code(i) != f.code(start+i-from) {
			return false
		}
	}
	return from < to
}

// dropElementType writes the T{1} of []T{T{1}} as {1}, and so the &T{1} of []*T{&T{1}}.
func (it *item) dropElementType(nodes []node, list int) []node {
	last, first := len(nodes)-1, 0
	if nodeAt(nodes, 1).is(":") {
		first = 2
	}
	if last <= first || !nodes[last].isList('{') {
		return nodes
	}
	from, to := nodes[first].at, nodes[last].at
	start := list - (to - from)
	isPointer := it.code(from) == "&" && it.code(start) == "*"
	if it.code(start-1) == "]" && (it.repeats(from, to, start) || isPointer && it.repeats(from+1, to, start+1)) {
		return slices.Delete(nodes, first, last)
	}
	return nodes
}
