package testcode

import "strings"

// Ruby's blocks become brackets: one opens after "do", or where a line such as
// "def name" or "if condition" ends, and "end" or the next clause closes it.

// A header is the part of a statement between its keyword and its block.
type header struct {
	waiting bool
	depth   int // how many brackets were open at the keyword
	keyword int // its index
}

// A heredoc is a string whose text starts on the next line.
type heredoc struct {
	at         int32 // of the <<
	name       string
	indented   bool
	start, end int
}

func (s *scanner) inHeader() bool { return s.header.waiting && s.header.depth == len(s.open) }

func (s *scanner) endHeader(width int) {
	s.header.waiting = false
	s.push(keywordBlock, width)
}

// endParameters opens a method's block after its parameters, since the body may follow on the same line.
func (s *scanner) endParameters() {
	rest := strings.TrimLeft(s.src[s.at:], " \t")
	if s.code(s.header.keyword) == "def" && rest != "" && rest[0] != '=' && rest[0] != '.' {
		s.endHeader(0)
	}
}

func (s *scanner) rubyLineBreak() {
	if s.inHeader() && (s.endsValue(s.last()) || s.last() == s.header.keyword || s.code(s.last()-1) == "def") {
		s.endHeader(0)
	}
	s.at++
	s.newline = true
	s.readHeredocs()
	switch rest, start := s.src[s.at:], s.at; {
	case strings.HasPrefix(rest, "=begin"):
		if end := strings.Index(rest, "\n=end"); end >= 0 {
			s.at += end + 1
			s.at = s.lineEnd()
		} else {
			s.at = len(s.src)
			s.fail(start, "a comment is not closed")
		}
		s.mark(start, true)
	case strings.HasPrefix(rest, "__END__\n"):
		s.at = len(s.src)
		s.mark(start, false)
		s.emit(verbatim, start)
	}
}

func (s *scanner) rubyWord(start int) {
	if c := s.peek(0); (c == '?' || c == '!') && (s.peek(1) != '=' || s.peek(2) == '=' || s.peek(2) == '>') {
		s.at++
	}
	text := s.src[start:s.at]
	isLabel := s.peek(0) == ':' && s.peek(1) != ':'
	isName := s.isMember(len(s.tokens)) || s.code(s.last()) == "def" && !s.newline
	if isLabel || isName || !s.rubyKeyword(text, start) {
		s.emit(word, start)
	}
}

// rubyKeyword reads a word if it opens or closes a block.
func (s *scanner) rubyKeyword(text string, start int) bool {
	switch text {
	case "end":
		s.at = start
		s.pop(keywordBlock, len(text))
	case "do", "then":
		if s.at = start; s.inHeader() || text == "do" {
			s.header.waiting = s.header.waiting && !s.inHeader()
			s.push(keywordBlock, len(text))
		} else {
			s.at += len(text)
		}
	case "begin":
		s.emit(word, start)
		s.push(keywordBlock, 0)
	case "def", "class", "module", "case", "for":
		s.startHeader(start)
	case "if", "unless", "while", "until":
		if s.isModifier() {
			return false
		}
		s.startHeader(start)
	case "else", "ensure", "elsif", "when", "rescue", "in":
		if (text == "rescue" || text == "in") && !s.newline && s.code(s.last()) != ";" {
			return false
		}
		s.nextClause(text, start)
	default:
		return false
	}
	return true
}

// isModifier tells "return if done" from an if that has a block.
func (s *scanner) isModifier() bool {
	return !s.newline && (s.endsValue(s.last()) || s.code(s.last()) == "return")
}

func (s *scanner) startHeader(start int) {
	s.emit(word, start)
	s.header = header{waiting: true, depth: len(s.open), keyword: s.last()}
}

func (s *scanner) nextClause(text string, start int) {
	if s.inHeader() { // as in "case x when 1"
		s.at = start
		s.endHeader(0)
		s.at = min(len(s.src), s.at+len(text))
	}
	s.pop(keywordBlock, 0)
	if s.startHeader(start); text == "else" || text == "ensure" {
		s.endHeader(0)
	}
}

// rubyPunctuation reads what starts like an operator and is none, and reports whether there was such a thing.
func (s *scanner) rubyPunctuation(c byte) bool {
	start := s.at
	switch {
	case c == ';' && s.inHeader():
		s.endHeader(1)
	case c == '=' && s.inHeader() && s.isEndlessDef():
		s.header.waiting = false
		return false
	case c == '@':
		s.at++
		s.skipWord()
		s.emit(word, start)
	case s.at > 0 && s.src[s.at-1] == '$' && s.code(s.last()) == "$":
		s.at++
		s.tokens[s.last()].end++
	case s.code(s.last()) == "def" || s.code(s.last()) == ".":
		return false
	case c == ':':
		return s.symbol()
	case !s.startsRubyOperand():
		return false
	case c == '<':
		return s.heredoc()
	case c == '?' && !isSpace(s.peek(1)) && s.at+2 < len(s.src) && (!isWordByte(s.peek(2)) || s.peek(1) == '\\'):
		s.at += 1 + widthIf(s.peek(1) == '\\')
		s.emit(verbatim, start)
	case c == '/' || c == '%':
		return s.delimited()
	default:
		return false
	}
	return true
}

func (s *scanner) isEndlessDef() bool {
	return s.code(s.header.keyword) == "def" && s.peek(1) != '=' && s.last() > s.header.keyword &&
		(s.is(s.last(), closer) || s.src[s.at-1] == ' ' && s.last() == s.header.keyword+1)
}

// startsRubyOperand tells "match /a/" from "total / a" as Ruby does, by the spaces.
func (s *scanner) startsRubyOperand() bool {
	if s.newline || s.expectsOperand() {
		return true
	}
	return s.is(s.last(), word) && s.src[s.at-1] == ' ' && !isSpace(s.peek(1)) && s.peek(1) != '='
}

func (s *scanner) symbol() bool {
	start, next := s.at, s.peek(1)
	if next == ':' || start > 0 && (isWordByte(s.src[start-1]) || strings.IndexByte(`"'?`, s.src[start-1]) >= 0) {
		return false
	}
	switch {
	case isWordByte(next) || next == '@':
		s.at += 2
		s.skipWord()
		if c := s.peek(0); c == '?' || c == '!' || c == '=' && strings.IndexByte(">=~", s.peek(1)) < 0 {
			s.at++
		}
	case strings.IndexByte("/%<`", next) >= 0:
		s.at++
		s.at += s.operatorWidth()
	default:
		return false
	}
	s.emit(verbatim, start)
	return true
}

// delimited reads a regular expression, or a literal such as %w[a b].
func (s *scanner) delimited() bool {
	start, letter := s.at, byte('r')
	if s.peek(0) == '%' {
		width := widthIf(isLetter(s.peek(1)))
		if c := s.peek(width); isWordByte(c) || isSpace(c) || c == '=' || c == 0 {
			return false
		}
		letter = s.peek(1)
		s.at += width
	}
	q := quoting{close: s.src[s.at : s.at+1], multiline: true}
	if i := strings.IndexByte("([{<", s.peek(0)); i >= 0 {
		q.open, q.close = s.peek(0), ")]}>"[i:i+1]
	}
	if strings.IndexByte("qwis", letter) < 0 {
		q.code = "#{"
	}
	s.at++
	body := s.at
	if !s.stringBody(q, nil) {
		s.fail(start, "a string is not closed")
	} else if letter|0x20 == 'w' || letter|0x20 == 'i' {
		s.wordList(start, body)
		return true
	}
	if letter == 'r' {
		s.skipWord()
	}
	s.emit(verbatim, start)
	return true
}

// wordList turns the %w[a b] that ends here into a list, so that it can be a table of cases.
func (s *scanner) wordList(start, body int) {
	end := s.at
	if s.at = start; s.tooDeep() {
		return
	}
	for s.push('[', body-start); s.at < end-1; {
		first := s.at
		for s.at < end-1 && !isSpace(s.src[s.at]) {
			s.at++
		}
		if s.at == first {
			s.at++
		} else {
			s.emit(verbatim, first)
		}
	}
	s.pop('[', 1)
}

func (s *scanner) heredoc() bool {
	rest, ok := strings.CutPrefix(s.src[s.at:], "<<")
	if !ok || s.code(s.last()) == "class" {
		return false
	}
	doc := heredoc{at: int32(s.at), indented: strings.HasPrefix(rest, "~")}
	rest = strings.TrimPrefix(strings.TrimPrefix(rest, "~"), "-")
	width := 0
	if rest != "" && strings.IndexByte("\"'`", rest[0]) >= 0 {
		width = strings.IndexAny(rest[1:], rest[:1]+"\n") + 2
		doc.name = rest[1:max(1, width-1)]
	} else {
		for width < len(rest) && isWordByte(rest[width]) {
			width++
		}
		doc.name = rest[:width]
	}
	if doc.name == "" || isDigit(doc.name[0]) {
		return false
	}
	s.at = len(s.src) - len(rest) + width
	s.emit(quoted, int(doc.at))
	s.pending = append(s.pending, doc)
	return true
}

// readHeredocs reads the text of the heredocs that the last line opened.
func (s *scanner) readHeredocs() {
	for _, doc := range s.pending {
		for doc.start = s.at; strings.TrimSpace(s.src[s.at:s.lineEnd()]) != doc.name; {
			if s.at = min(s.lineEnd()+1, len(s.src)); s.at == len(s.src) {
				s.fail(int(doc.at), "a heredoc is not closed")
				break
			}
		}
		doc.end = s.at
		s.mark(doc.start, false)
		s.at = min(s.lineEnd()+1, len(s.src))
		if s.heredocs == nil {
			s.heredocs = map[int32]heredoc{}
		}
		s.heredocs[doc.at] = doc
	}
	s.pending = nil
}
