package testcode

import (
	"cmp"
	"strings"
)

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
		case it.lang.syntax == ruby && !n.isBlock() && c.title == nil,
			it.lang.syntax == kotlin && i == 0 && n.kind == quoted:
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
	d = it.titleOf(c)
	switch {
	case it.lang.syntax == rust:
		// A macro whose first argument is a name declares a test, as in matches!(digits, "[0-9]+").
		isMacro := nodeAt(nodes, 1).is("!") && len(c.title) == 1 && c.title[0].kind == word
		if isMacro && !it.isAssertion() && it.isOutsideFunctions() {
			d.role = testRole
		}
	case it.lang.syntax == ruby && c.hasWord("let subject") && c.body != nil:
		d.name = cmp.Or(d.name, "subject")
		if d.role, d.binds, d.nameAt = helperRole, []string{d.name}, 0; c.words[0] == "subject" {
			d.binds = append(d.binds, "subject")
		}
	case c.hasWord(it.lang.setUp) && (c.body != nil || it.lang.syntax != ruby || c.words[0] != "run"):
		d.role, d.name, d.nameAt = setUpRole, strings.Join(c.words, "."), 0
	default:
		d.role = it.roleOf(c)
	}
	return d, d.role != statementRole
}

func (it *item) titleOf(c call) declaration {
	d := declaration{body: c.body, isCall: true, isComputed: true}
	switch first := nodeAt(c.title, 0); {
	case len(c.title) == 1 && first.group == nil:
		d.name, d.nameAt = strings.TrimPrefix(first.text, ":"), first.at
		holdsCode := strings.Contains(d.name, "\x00")
		if d.isComputed = first.kind != quoted || holdsCode; holdsCode {
			d.name = strings.Trim(it.text(first.at), "\"'`")
		}
	case len(c.title) > 0 && lastBlock(c.title) == nil:
		last := it.next(c.title[len(c.title)-1].at) - 1
		d.name = strings.Join(strings.Fields(it.src[it.tokens[first.at].start:it.tokens[last].end]), " ")
	}
	return d
}

// roleOf tells the calls that declare a test or a suite from other calls.
func (it *item) roleOf(c call) role {
	hasTitle, hasBody, root := nodeAt(c.title, 0).kind == quoted, c.body != nil, ""
	if len(c.words) > 0 {
		root = c.words[0]
	}
	isRunners := it.lang.tests.has(root) || it.lang.suites.has(root) || wordSet("RSpec t b s suite").has(root)
	switch {
	case c.hasWord(it.lang.suites) && hasBody && (hasTitle || isRunners):
		return suiteRole
	case c.hasWord(it.lang.tests) && hasBody && (hasTitle || isRunners), it.lang.tests.has(root) && hasTitle:
		return testRole
	case !hasTitle || !hasBody || len(c.words) > 2 || it.isAssertion():
		return statementRole
	case it.findCall(it.lang.mocks, it.head, c.title[0].at) >= 0 || !it.holdsChecks(c.body.from, c.body.to):
		return statementRole
	case it.holdsTests(c.body.from, c.body.to): // A runner under another name is still given a title and a body.
		return suiteRole
	}
	return testRole
}

// isOutsideFunctions reports whether a Rust item stands in a file or a module.
func (it *item) isOutsideFunctions() bool {
	block := it.parent(it.head)
	return block < 0 || it.code(block-2) == "mod"
}
