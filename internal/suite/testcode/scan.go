package testcode

import (
	"fmt"
	"strings"
)

// A scanner turns source into tokens. It notes the first fault and reads on.
type scanner struct {
	file
	at      int
	newline bool    // a line has ended since the last token
	open    []frame // the brackets and blocks that are open
	outer   int     // how deep the scanners around this one are; 0 if this one reads a whole file
	err     *SyntaxError
	gaveUp  bool

	regions    *[]Region // where strings and comments are collected, if anyone wants them
	jsx        bool
	jsxRetries int

	statement int       // Python: the first token of the statement
	lambdas   int       // Python: the lambdas that wait for their colon
	inExample bool      // Go: the function is an example
	header    header    // Ruby: the line that is about to open a block
	pending   []heredoc // Ruby: the heredocs that start on the next line
}

type frame struct {
	opener int32
	indent int32 // of a Python block
}

// scan reads a whole file. The tokens' links may be followed only if there is no error.
func scan(path string, lang *language, src string, regions *[]Region) (*file, *SyntaxError) {
	s := &scanner{file: file{path: path, lang: lang, src: src}, newline: true, regions: regions, jsx: mayHoldJSX(path)}
	s.tokens = newTokens(len(src) / 2)
	if strings.HasPrefix(src, "#!/") {
		s.lineComment()
	}
	for s.at < len(s.src) {
		s.step()
	}
	if lang.syntax == python {
		s.dedentTo(0)
	}
	if len(s.open) > 0 {
		s.fail(int(s.tokens[s.top().opener].start), "what opens here is not closed")
	}
	if s.header.waiting || len(s.pending) > 0 {
		s.fail(len(src), "the file ends too early")
	}
	return &s.file, s.err
}

func (s *scanner) fail(offset int, problem string) {
	if s.err == nil {
		s.err = s.errorAt(offset, problem)
	}
}

func (s *scanner) errorAt(offset int, problem string) *SyntaxError {
	return &SyntaxError{Line: 1 + strings.Count(s.src[:offset], "\n"), Problem: problem}
}

// tooDeep gives up on a file that is nested past the limit.
func (s *scanner) tooDeep() bool {
	if s.outer+len(s.open) < MaxDepth {
		return false
	}
	s.fail(s.at, fmt.Sprintf("it is nested more than %d deep", MaxDepth))
	s.at, s.gaveUp = len(s.src), true
	return true
}

func (s *scanner) peek(offset int) byte {
	if s.at+offset < len(s.src) {
		return s.src[s.at+offset]
	}
	return 0
}

func (s *scanner) top() *frame { return &s.open[len(s.open)-1] }

func (s *scanner) last() int { return len(s.tokens) - 1 }

// innermost returns the bracket that was opened last, or 0.
func (s *scanner) innermost() byte {
	if len(s.open) == 0 {
		return 0
	}
	return s.tokens[s.top().opener].bracket
}

// emit adds the token that runs from start to where the scanner is.
func (s *scanner) emit(k kind, start int) {
	link := int32(-1)
	if len(s.open) > 0 {
		link = s.top().opener
	}
	t := token{start: int32(start), end: int32(s.at), link: link, kind: k, startsLine: s.newline}
	s.tokens = append(s.tokens, t)
	s.newline = false
}

func (s *scanner) push(bracket byte, width int) {
	if s.tooDeep() {
		return
	}
	s.at += width
	s.emit(opener, s.at-width)
	s.tokens[s.last()].bracket = bracket
	s.open = append(s.open, frame{opener: int32(s.last())})
}

// pop closes a bracket. A closer of no width stands at the end of the last token.
func (s *scanner) pop(bracket byte, width int) {
	s.at += width
	if s.innermost() != bracket {
		s.fail(s.at-width, "this closes nothing")
		return
	}
	first, newline := s.top().opener, s.newline
	s.open = s.open[:len(s.open)-1]
	s.emit(closer, s.at-width)
	t := &s.tokens[s.last()]
	t.bracket, s.tokens[first].link = bracket, int32(s.last())
	if width == 0 {
		t.start = s.tokens[s.last()-1].end
		t.end, s.newline = t.start, newline
	}
}

// step reads white space, or a comment, or a token.
func (s *scanner) step() {
	src, at := s.src, s.at
	for at < len(src) && (src[at] == ' ' || src[at] == '\t') {
		at++
	}
	if s.at = at; at == len(src) {
		return
	}
	c := src[at]
	if !isWordByte(c) && s.skipsBlank(c) {
		return
	}
	if s.newline && s.lang.syntax == python {
		s.indent()
	}
	switch {
	case isDigit(c):
		s.number()
	case isWordByte(c):
		s.word()
	case c == '(' || c == '[' || c == '{':
		s.push(c, 1)
	case c == ')':
		if s.pop('(', 1); s.inHeader() {
			s.endParameters()
		}
	case c == ']':
		s.pop('[', 1)
	case c == '}' && s.innermost() == jsxCode:
		s.pop(jsxCode, 1)
	case c == '}':
		s.pop('{', 1)
	case c == '"' || c == '\'' || c == '`':
		s.quote(at)
	case c == ',':
		s.at++
		s.emit(operator, at)
	default:
		s.punctuation(c)
	}
}

// skipsBlank passes over a line break or a comment, and reports whether there was one.
func (s *scanner) skipsBlank(c byte) bool {
	switch c {
	case '\n':
		s.lineBreak()
	case '\r', '\f', '\v':
		s.at++
	case '\\':
		if s.peek(1) != '\n' {
			return false
		}
		s.at += 2
		s.readHeredocs()
	case '#':
		if !s.lang.hashComments {
			return false
		}
		s.lineComment()
	case '/':
		return !s.lang.hashComments && s.slashComment()
	case '<':
		if s.lang.syntax != javascript || !strings.HasPrefix(s.src[s.at:], "<!--") {
			return false
		}
		s.lineComment()
	default:
		return false
	}
	return true
}

func (s *scanner) lineBreak() {
	if s.lang.syntax == ruby {
		s.rubyLineBreak()
		return
	}
	s.at++
	s.newline = true
}
