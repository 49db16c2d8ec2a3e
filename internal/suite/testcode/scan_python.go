package testcode

import "strings"

// Python's blocks become brackets: the colon opens one, and less indentation closes it.

// These stand in for the indentation of a block.
const (
	indentNotSeen = -1
	sameLine      = 1 << 30 // as in "if x: return"
)

const compoundStatements wordSet = "if elif else for while try except finally with def class async"

func (s *scanner) atStatementLevel() bool {
	return s.outer == 0 && (len(s.open) == 0 || s.innermost() == keywordBlock)
}

// opensPythonBlock reads a colon if it opens a block.
func (s *scanner) opensPythonBlock() bool {
	if !s.atStatementLevel() || s.peek(1) == '=' {
		return false
	}
	if s.lambdas > 0 {
		s.lambdas--
		return false
	}
	rest := strings.TrimLeft(s.src[s.at+1:], " \t")
	endsLine := rest == "" || rest[0] == '\n' || rest[0] == '#'
	first := s.code(s.statement)
	isCase := first == "case" && s.statement < s.last() && !s.isTight(s.statement+1) && s.code(s.statement+1) != "="
	if !endsLine && !compoundStatements.has(first) && !isCase {
		return false
	}
	depth := len(s.open)
	if s.push(keywordBlock, 1); len(s.open) > depth {
		s.top().indent, s.statement = sameLine, len(s.tokens)
		if endsLine {
			s.top().indent = indentNotSeen
		}
	}
	return true
}

// indent opens and closes blocks before the first token of a line.
func (s *scanner) indent() {
	if !s.atStatementLevel() {
		return
	}
	const tabWidth = 8
	column := int32(0)
	for at := s.at - 1; at >= 0 && (s.src[at] == ' ' || s.src[at] == '\t'); at-- {
		if column++; s.src[at] == '\t' {
			column += tabWidth - 1
		}
	}
	if len(s.open) > 0 && s.top().indent == indentNotSeen && column > s.indentAt(len(s.open)-2) {
		s.top().indent = column
	}
	if s.dedentTo(column); column != s.indentAt(len(s.open)-1) {
		s.fail(s.at, "the indentation matches no block")
	}
	s.statement, s.lambdas = len(s.tokens), 0
}

func (s *scanner) indentAt(depth int) int32 {
	if depth < 0 {
		return 0
	}
	return s.open[depth].indent
}

func (s *scanner) dedentTo(column int32) {
	for s.innermost() == keywordBlock && (s.top().indent > column || s.top().indent == indentNotSeen) {
		if s.top().indent == indentNotSeen && s.emptyBlock == nil {
			s.emptyBlock = s.errorAt(int(s.tokens[s.top().opener].start), "a block is empty")
		}
		s.pop(keywordBlock, 0)
	}
}
