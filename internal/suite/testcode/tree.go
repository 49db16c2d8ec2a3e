package testcode

import (
	"strconv"
	"strings"
)

// The tree is built only where two versions of a file differ, so most code is never more than tokens.

// A group is what stands between two brackets: a block of statements, or a list.
type group struct {
	*file
	from, to int // the tokens within it
	bracket  byte
	isBlock  bool
	isCall   bool // it follows a value, as arguments and indexes do
	isSplit  bool
	list     []*item
	tableOf  *item // the statement or decorator in which the list may be a table of cases
}

// An item is a statement of a block, or an element of a list.
type item struct {
	*file
	from, to    int // its tokens
	head        int // the first of them that is no decorator, annotation or attribute
	isStatement bool

	isBuilt   bool
	built     []node
	fullKey   string
	shortKey  string
	decl      *declaration
	decorated []*item
}

// A node is a token in its one spelling, or a group.
type node struct {
	kind  kind
	text  string // empty for a group
	at    int    // the index of its first token
	group *group
}

func (n node) is(text string) bool { return n.text == text && (n.kind == word || n.kind == operator) }

func (n node) isBlock() bool { return n.group != nil && n.group.isBlock }

func (n node) isList(bracket byte) bool {
	return n.group != nil && !n.group.isBlock && n.group.bracket == bracket
}

// nodeAt returns a node, or past either end one that is nothing.
func nodeAt(nodes []node, i int) node {
	if i < 0 || i >= len(nodes) {
		return node{kind: closer}
	}
	return nodes[i]
}

func (f *file) root() *group { return &group{file: f, to: len(f.tokens), isBlock: true} }

func (g *group) items() []*item {
	if !g.isSplit {
		g.list, g.isSplit = g.split(), true
	}
	return g.list
}

func (it *item) nodes() []node {
	if !it.isBuilt {
		it.built, it.isBuilt = it.normalise(), true
	}
	return it.built
}

func (it *item) firstWord() string { return it.code(it.head) }

// decorators returns the decorators, annotations or attributes of a statement.
func (it *item) decorators() []*item {
	if it.decorated != nil {
		return it.decorated
	}
	for at := it.from; at < it.head; {
		end := max(it.endOfDecorator(at, it.head), it.next(at))
		it.decorated = append(it.decorated, &item{file: it.file, from: at, head: at, to: end})
		at = end
	}
	return it.decorated
}

// source returns an item as it is written. Items with the same source are the same.
func (it *item) source() string {
	if it.from == it.to { // a row of a template, which is only part of a token
		return it.built[0].text
	}
	end := int(it.tokens[it.to-1].end)
	for i := it.from; i < it.to && it.heredocs != nil; i++ {
		if it.tokens[i].kind == quoted {
			end = max(end, it.heredocs[it.tokens[i].start].end)
		}
	}
	return it.src[it.tokens[it.from].start:end]
}

// An omission is what a key leaves out.
type omission struct {
	blocks bool // what blocks hold, and lists that may be tables
	name   int  // the token at this index, if it is above 0
}

var exact omission

// key returns text that is the same for two items if they differ only in layout.
func (it *item) key() string {
	if it.fullKey == "" {
		it.fullKey = it.keyWithout(exact)
	}
	return it.fullKey
}

// outline returns a key that stays the same while the item grows.
func (it *item) outline() string {
	if it.shortKey == "" {
		it.markTables()
		it.shortKey = it.keyWithout(omission{blocks: true})
	}
	return it.shortKey
}

func (it *item) keyWithout(omit omission) string {
	var key strings.Builder
	it.write(&key, omit)
	return key.String()
}

func (it *item) write(key *strings.Builder, omit omission) {
	for _, d := range it.decorators() {
		if !d.isLabel() {
			d.write(key, omit)
		}
	}
	for _, n := range it.nodes() {
		switch {
		case n.at == omit.name && n.at > 0 && n.group == nil:
			key.WriteByte('_')
		case n.group != nil:
			n.group.write(key, omit)
		case n.kind == word || n.kind == operator || n.kind == number:
			key.WriteString(n.text)
		default:
			key.WriteByte('"')
			key.WriteByte('a' + byte(n.kind))
			key.WriteString(strconv.Itoa(len(n.text)))
			key.WriteByte(':')
			key.WriteString(n.text)
		}
		key.WriteByte(' ')
	}
}

func (g *group) write(key *strings.Builder, omit omission) {
	key.WriteByte(g.shape())
	if !omit.blocks || !g.isBlock && g.tableOf == nil {
		for _, it := range g.items() {
			it.write(key, omit)
			key.WriteByte('\x01')
		}
	}
	key.WriteByte(')')
}

// shape is the same for all blocks, so that Ruby's braces equal its do and end.
func (g *group) shape() byte {
	if g.isBlock {
		return '\t'
	}
	return g.bracket
}

// lastBlock returns the last block among nodes or within their lists: a function's body, or a call's callback.
func lastBlock(nodes []node) *group {
	for i := len(nodes) - 1; i >= 0; i-- {
		g := nodes[i].group
		if g != nil && g.isBlock {
			return g
		}
		if g == nil || g.bracket != '(' {
			continue
		}
		for items, j := g.items(), len(g.items())-1; j >= 0; j-- {
			if block := lastBlock(items[j].nodes()); block != nil {
				return block
			}
		}
	}
	return nil
}
