package testcode

import "strings"

// A call is the parts of a statement such as test.each(cases)("adds", () => {}) or it "adds" do.
type call struct {
	words []string // test, each
	title []node   // the first argument of the last list
	body  *group
}

func (it *item) readCall(nodes []node) (c call) {
	if nodeAt(nodes, 0).is("await") {
		nodes = nodes[1:]
	}
	for i, n := range nodes {
		switch {
		case n.kind == word && (i == 0 || nodes[i-1].is(".") || nodes[i-1].is("::")):
			c.words = append(c.words, n.text)
		case n.is("."), n.is("::"), n.is("!"), n.isList('['):
		case n.isList('(') && len(n.group.items()) > 0:
			c.title = n.group.items()[0].nodes()
		case n.isList('('):
		case it.lang.syntax == ruby && !n.isBlock() && c.title == nil, it.lang.syntax == kotlin && i == 0 && n.kind == quoted:
			c.title = nodes[i:]
			for end, n := range c.title {
				if n.is(",") || n.isBlock() {
					c.title = c.title[:end]
					break
				}
			}
			c.body = lastBlock(nodes)
			return c
		}
	}
	c.body = lastBlock(nodes)
	return c
}

// hasWord reports whether the call starts with one of the words, perhaps on a receiver such as RSpec or t.
func (c call) hasWord(set wordSet) bool {
	return len(c.words) > 0 && set.has(c.words[0]) || len(c.words) > 1 && set.has(c.words[1])
}

func (it *item) declareByCall(nodes []node) (d declaration, ok bool) {
	if first := nodeAt(nodes, 0); first.kind != word && first.kind != quoted || it.lang.syntax == python {
		return d, false
	}
	c := it.readCall(nodes)
	d = declaration{body: c.body, isCall: true}
	first := nodeAt(c.title, 0)
	if len(c.title) == 1 && first.group == nil {
		d.name, d.nameAt = strings.TrimPrefix(first.text, ":"), first.at
	} else if len(c.title) > 0 && lastBlock(c.title) == nil {
		d.name = it.src[it.tokens[first.at].start:it.tokens[it.next(c.title[len(c.title)-1].at)-1].end]
	}
	hasTitle := first.kind == quoted
	if d.isComputed = !hasTitle || len(c.title) > 1 || strings.Contains(d.name, "\x00"); hasTitle && d.isComputed && len(c.title) == 1 {
		d.name = strings.Trim(it.text(first.at), "\"'`")
	}
	switch {
	case it.lang.syntax == rust:
		d.role = testRole // A macro whose first argument is a name, as in matches!(digits, "[0-9]+").
		return d, nodeAt(nodes, 1).is("!") && first.kind == word && len(c.title) == 1 && !it.isAssertion() && it.isOutsideFunctions()
	case it.lang.syntax == ruby && c.hasWord("let subject") && c.body != nil:
		if c.title == nil {
			d.name = "subject"
		}
		d.role, d.binds, d.nameAt = helperRole, []string{d.name, c.words[0]}[:widthIf(c.words[0] == "subject")], 0
	case c.hasWord(it.lang.setUp) && (c.body != nil || it.lang.syntax != ruby || c.words[0] != "run"):
		d.role, d.name, d.nameAt = setUpRole, strings.Join(c.words, "."), 0
	case c.hasWord(it.lang.suites) && c.body != nil && (hasTitle || it.lang.suites.has(c.words[0]) || c.words[0] == "RSpec"):
		d.role = suiteRole
	case c.hasWord(it.lang.tests) && (hasTitle && it.lang.tests.has(c.words[0]) || c.body != nil && it.isTestReceiver(c, hasTitle)):
		d.role = testRole
	case hasTitle && c.body != nil && len(c.words) <= 2 && !it.isAssertion() && it.findCall(it.lang.mocks, it.head, first.at) < 0 &&
		it.holdsChecks(c.body.from, c.body.to):
		// A runner under another name is still given a title and a body.
		if d.role = testRole; it.holdsTests(c.body.from, c.body.to) {
			d.role = suiteRole
		}
	default:
		return d, false
	}
	return d, true
}

func (it *item) isTestReceiver(c call, hasTitle bool) bool {
	return hasTitle || it.lang.tests.has(c.words[0]) || wordSet("t b s suite").has(c.words[0])
}

// isOutsideFunctions reports whether a Rust item stands in a file or a module.
func (it *item) isOutsideFunctions() bool {
	block := it.parent(it.head)
	return block < 0 || it.code(block-2) == "mod"
}
