package testcode

import (
	"strings"
	"unicode/utf8"
)

func isDigit(c byte) bool { return c-'0' < 10 }

func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }

func isWordByte(c byte) bool {
	return isLetter(c) || isDigit(c) || c == '_' || c == '$' || c >= utf8.RuneSelf
}

func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }

func (s *scanner) skipWord() {
	src, at := s.src, s.at
	for at < len(src) && isWordByte(src[at]) {
		at++
	}
	s.at = at
}

func (s *scanner) word() {
	start := s.at
	s.skipWord()
	if c := s.peek(0); (c == '"' || c == '\'' || c == '#') && s.isStringPrefix(s.src[start:s.at]) {
		s.quote(start)
		return
	}
	switch s.lang.syntax {
	case ruby:
		s.rubyWord(start)
		return
	case python:
		if s.src[start:s.at] == "lambda" && s.atStatementLevel() {
			s.lambdas++
		}
	case golang:
		if len(s.open) == 0 && s.code(s.last()) == "func" {
			s.inExample = strings.HasPrefix(s.src[start:], "Example")
		}
	}
	s.emit(word, start)
}

func (s *scanner) number() {
	start := s.at
	isField := s.at > 0 && s.src[s.at-1] == '.' // as in pair.0.1
	s.skipWord()
	if next := s.peek(1); s.peek(0) == '.' && !isField && next != '.' && (!isWordByte(next) || isDigit(next)) {
		s.at++
		s.skipWord()
	}
	hasSign := (s.peek(0) == '+' || s.peek(0) == '-') && isDigit(s.peek(1))
	if hasSign && s.src[s.at-1]|0x20 == 'e' && s.src[start+1]|0x20 != 'x' { // an exponent
		s.at++
		s.skipWord()
	}
	s.emit(number, start)
}

// punctuation reads an operator, or a literal that starts like one.
func (s *scanner) punctuation(c byte) {
	start := s.at
	switch {
	case c == '.' && isDigit(s.peek(1)) && s.lang.syntax != rust && (s.newline || !s.endsValue(s.last())):
		s.number()
	case s.lang.syntax == python && c == ':' && s.opensPythonBlock():
	case s.lang.syntax == ruby && s.rubyPunctuation(c):
	case s.lang.syntax == javascript && c == '/' && s.expectsOperand() && s.code(s.last()) != "<":
		s.regexp()
	case s.jsx && c == '<' && s.expectsOperand() && s.tryJSX():
	default:
		s.at += s.operatorWidth()
		s.emit(operator, start)
	}
}

func (s *scanner) expectsOperand() bool { return !s.endsValue(s.last()) }

// operatorWidth never joins two >, since they may close two lists of types.
func (s *scanner) operatorWidth() int {
	rest := s.src[s.at:]
	if rest[0] == '\\' { // It is no operator, but the quote after it opens no string.
		return min(2, len(rest))
	}
	if len(rest) >= 3 {
		switch rest[:3] {
		case "===", "!==", "...", "..=", "<=>", "<<=", "**=", "//=", "||=", "&&=", "??=":
			return 3
		}
	}
	if len(rest) >= 2 {
		switch rest[:2] {
		case "==", "!=", "<=", ">=", "&&", "||", "=>", "->", "<<", "**", "//", "..", "+=", "-=", "*=", "/=", "%=", "|=",
			"&=", "^=", ":=", "??":
			return 2
		case "::", "++", "--":
			return widthIf(s.lang.syntax != python)
		case "?.":
			return widthIf(s.lang.syntax != rust && !isDigit(s.peek(2)))
		case "?:":
			return widthIf(s.lang.syntax == kotlin)
		case "<-", "&^":
			return widthIf(s.lang.syntax == golang)
		case "&.", "=~", "!~":
			return widthIf(s.lang.syntax == ruby)
		}
	}
	return 1
}

func widthIf(joined bool) int {
	if joined {
		return 2
	}
	return 1
}
