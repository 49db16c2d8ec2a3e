package testcode

import "strings"

// A splitter cuts a group into items.
type splitter struct {
	*group
	items []*item

	start, head int  // of the item being read
	previous    int  // its last token so far, or the opener of its last group
	inLambda    bool // Python: commas separate the lambda's parameters
	inHeader    bool // Go: semicolons separate the parts of an if, a for or a switch
	inArm       bool // Rust: a comma ends the arm of a match
}

func (g *group) split() []*item {
	s := splitter{group: g}
	for i := s.begin(s.parameters()); i < g.to; {
		switch {
		case s.separates(i):
			s.end(i)
			i = s.begin(i + 1)
		case i > s.head && s.startsItem(i):
			s.end(i)
			i = s.begin(i)
		default:
			s.note(i)
			s.previous, i = i, g.next(i)
		}
	}
	s.end(g.to)
	return g.ungroup(s.items)
}

// parameters makes an item of a block's "|a, b|" or "a, b ->", and returns where the statements start.
func (s *splitter) parameters() int {
	closing := ""
	switch {
	case !s.isBlock:
	case s.lang.syntax == ruby && s.code(s.from) == "|":
		closing = "|"
	case s.lang.syntax == kotlin && s.from < s.to && s.bracket == '{' && !s.opensWhen(s.from-1):
		closing = "->"
	}
	for i := s.from; closing != "" && i < s.to; i = s.next(i) {
		if i > s.from && s.tokens[i].startsLine && s.endsValue(i-1) {
			break
		}
		if i > s.from && s.code(i) == closing {
			s.start, s.head = s.from, s.from
			s.end(i + 1)
			return i + 1
		}
	}
	return s.from
}

// begin starts an item, and returns the first of its tokens that is no decorator.
func (s *splitter) begin(start int) int {
	s.start, s.head, s.previous = start, start, start
	s.inLambda, s.inHeader, s.inArm = false, false, false
	for s.isBlock && s.head < s.to {
		end := s.endOfDecorator(s.head, s.to)
		if end == s.head {
			break
		}
		s.head = end
	}
	return s.head
}

func (s *splitter) end(to int) {
	if to > s.start && !s.isIdle(to) {
		if s.head >= to { // Decorators that stand before nothing are ordinary tokens.
			s.head = s.start
		}
		s.items = append(s.items, &item{file: s.file, from: s.start, head: s.head, to: to, isStatement: s.isBlock})
	}
}

// isIdle reports whether the item is a docstring, or another Python statement that does nothing.
func (s *splitter) isIdle(to int) bool {
	if s.lang.syntax != python || !s.isBlock || to != s.start+1 {
		return false
	}
	isDocstring := s.is(s.start, quoted) && s.text(s.start)[0]|0x20 != 'f'
	return isDocstring || s.code(s.start) == "pass" || s.code(s.start) == "..."
}

// endOfDecorator returns the index after the decorator, annotation or attribute at i, or i if there is none.
func (f *file) endOfDecorator(i, limit int) int {
	switch {
	case f.tokens[i].kind != operator || i+1 >= limit:
		return i
	case f.lang.syntax == rust && f.text(i) == "#" && f.opens(i+1, '['):
		return f.next(i + 1)
	case f.text(i) != "@" || f.lang.syntax == rust || f.code(i+1) == "interface":
		return i
	case f.lang.syntax == python:
		for i++; i < limit && !f.tokens[i].startsLine; {
			i = f.next(i)
		}
		return i
	}
	for i = f.next(i + 1); i+1 < limit && (f.code(i) == "." || f.code(i) == ":") && f.is(i+1, word); {
		i += 2
	}
	if i < limit && f.opens(i, '(') {
		return f.next(i)
	}
	return i
}

func (s *splitter) note(i int) {
	if k := s.tokens[i].kind; k != word && k != operator && k != opener {
		return
	}
	switch text := s.text(i); s.lang.syntax {
	case python:
		s.inLambda = text == "lambda" || s.inLambda && text != ":"
	case golang:
		s.inHeader = text == "if" || text == "for" || text == "switch" || s.inHeader && !s.endsGoHeader(i, s.to)
	case rust:
		s.inArm = s.inArm || text == "=>"
	}
}

// endsGoHeader reports whether a token in the header of an if, a for or a switch opens its block.
func (f *file) endsGoHeader(i, limit int) bool {
	if !f.opens(i, '{') {
		return false
	}
	after := f.next(i)
	return after >= limit || f.tokens[after].startsLine || f.code(after) == "else"
}

// holdsStatements reports whether items end as statements do. The members of a
// JavaScript object or type do, since a formatter may exchange their separators.
func (g *group) holdsStatements() bool {
	return g.isBlock || g.lang.syntax == javascript && g.bracket == '{'
}

func (s *splitter) separates(i int) bool {
	if s.tokens[i].kind != operator {
		return false
	}
	switch s.text(i) {
	case ",":
		return (!s.isBlock || s.inArm) && !s.inLambda && s.code(i+1) != ">"
	case ";":
		return s.holdsStatements() && !s.inHeader && s.code(i+1) != "else"
	}
	return false
}

// startsItem reports whether an item ends before a token though nothing separates them.
func (s *splitter) startsItem(i int) bool {
	if !s.holdsStatements() {
		return s.lang.syntax == ruby && s.is(s.from-1, opener) && strings.HasPrefix(s.text(s.from-1), "%")
	}
	afterBrace := s.lang.endsAtBrace && s.opens(s.previous, '{')
	if afterBrace && s.lang.syntax != javascript {
		return !s.lang.continuations.has(s.code(i))
	}
	if s.lang.syntax == rust {
		return s.code(s.head) == "#" && s.opens(s.previous, '[') // an attribute of the whole module
	}
	if afterBrace && s.isBlock && s.is(i, word) && !s.lang.continuations.has(s.text(i)) {
		return true
	}
	return s.lang.endsAtLine && s.tokens[i].startsLine && s.mayEnd(i) && !s.continues(i)
}

// mayEnd reports whether a statement can end with the line before token i.
func (s *splitter) mayEnd(i int) bool {
	switch {
	case s.lang.syntax == python, s.code(i-1) == "return":
		return true
	case s.is(i-1, directive):
		return s.lang.syntax == golang && s.inFunction(i)
	case s.opens(s.previous, '(') && s.lang.syntax != golang && s.lang.syntax != ruby:
		keyword := s.code(s.previous - 1)
		endsLoop := keyword == "while" && s.code(s.previous-2) == "}"
		return endsLoop || !wordSet("if for while").has(keyword) || s.isMember(s.previous-1)
	}
	return s.endsValue(i - 1)
}

func (s *splitter) inFunction(i int) bool { return s.parent(i) >= 0 }

// continues reports whether the line that starts with token i carries on the statement before it.
func (s *splitter) continues(i int) bool {
	for s.lang.syntax == javascript && s.is(i, directive) && i+1 < s.to {
		i++
	}
	isScript := s.lang.syntax == javascript && s.code(s.previous) != "return"
	switch {
	case s.opens(i, '{'):
		return (isScript && s.wantsBlock() || s.lang.syntax == kotlin) && !s.opens(s.previous, '{')
	case s.opens(i, '(') || s.opens(i, '['):
		return isScript && s.isBlock && !s.opens(s.previous, '{')
	case s.lang.syntax == kotlin && s.continuesDeclaration(i):
		return true
	case s.lang.syntax == kotlin && s.code(i) == "else":
		return s.code(i+1) != "->"
	case s.lang.syntax == javascript && s.is(i, word) && wordSet(": = . ?").has(s.code(i+1)):
		return false // It is a name here, whatever it is elsewhere.
	}
	return s.lang.continuations.has(s.code(i))
}

// continuesDeclaration reports whether a line of Kotlin holds the rest of "class A @Inject private constructor",
// or a property's "get() = 1", "set(value) {}" or "private set".
func (s *splitter) continuesDeclaration(i int) bool {
	for i < s.to && (s.endOfDecorator(i, s.to) > i || s.lang.modifiers.has(s.code(i))) {
		i = max(s.endOfDecorator(i, s.to), i+1)
	}
	isAccessor := wordSet("get set").has(s.code(i)) && (s.lang.modifiers.has(s.code(i-1)) ||
		s.opens(i+1, '(') && !s.is(i+2, quoted) && wordSet("{ = :").has(s.code(s.next(i+1))))
	for at := s.head; (isAccessor || s.code(i) == "constructor") && at <= s.previous; at = s.next(at) {
		if isAccessor && s.lang.variables.has(s.code(at)) || !isAccessor && s.code(at) == "class" {
			return isAccessor || !s.opens(s.previous, '{')
		}
	}
	return false
}

// wantsBlock tells a heading whose brace is on the next line from a statement that a bare block follows.
func (s *splitter) wantsBlock() bool {
	const headings wordSet = "function class interface enum namespace try catch finally switch"
	for i := s.previous; i >= s.head && !s.opens(i, '{'); i-- {
		if headings.has(s.code(i)) && !s.isMember(i) && s.parent(i) == s.parent(s.head) {
			return true
		}
	}
	isMethod := !s.isBlock || wordSet("class extends implements").has(s.code(s.from-3))
	return isMethod
}
