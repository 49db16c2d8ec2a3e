package testcode

import "strings"

// maxJSXRetries bounds how often source is read again after it proved to be no element.
const maxJSXRetries = 50

// tryJSX reads an element, or reports that the < opens a list of types.
func (s *scanner) tryJSX() bool {
	if c := s.peek(1); !isWordByte(c) && c != '>' || s.jsxRetries >= maxJSXRetries || s.opensTypeParameters() {
		return false
	}
	at, tokens, open, newline, err, regions := s.at, len(s.tokens), len(s.open), s.newline, s.err, 0
	if s.regions != nil {
		regions = len(*s.regions)
	}
	if s.element() || s.jsxRetries >= maxJSXRetries || len(s.open) < open || s.gaveUp {
		return true
	}
	s.jsxRetries++
	s.at, s.tokens, s.open, s.newline, s.err = at, s.tokens[:tokens], s.open[:open], newline, err
	if s.regions != nil {
		*s.regions = (*s.regions)[:regions]
	}
	return false
}

func (s *scanner) opensTypeParameters() bool {
	end := s.at + 1
	for end < len(s.src) && isWordByte(s.src[end]) {
		end++
	}
	return strings.HasPrefix(s.src[end:], ",") || strings.HasPrefix(s.src[end:], " extends ")
}

// element reads from an opening tag to its end, and reports whether that is well formed.
func (s *scanner) element() bool {
	s.push(jsxElement, 1)
	name := s.tagName()
	for angles := 0; s.at < len(s.src); {
		switch c, start := s.src[s.at], s.at; {
		case isSpace(c):
			s.at++
		case c == '/' && s.peek(1) == '>':
			s.pop(jsxElement, 2)
			return true
		case c == '/' && s.slashComment():
		case c == '>' && angles == 0:
			s.jsxText(1)
			return s.children(name)
		case c == '{':
			s.codeInElement()
		case c == '"' || c == '\'':
			s.at++
			s.stringBody(quoting{close: string(c), raw: true, multiline: true}, nil)
			s.emit(verbatim, start)
		case isWordByte(c):
			s.skipWord()
			s.emit(word, start)
		case c == '<':
			angles++
			s.jsxText(1)
		case c == '>':
			angles--
			s.jsxText(1)
		case angles > 0 || strings.IndexByte("=.:-", c) >= 0:
			s.jsxText(1)
		default:
			return false
		}
	}
	return false
}

// tagName returns the name that starts here, without passing over it.
func (s *scanner) tagName() string {
	end := s.at
	for end < len(s.src) && (isWordByte(s.src[end]) || strings.IndexByte(".:-", s.src[end]) >= 0) {
		end++
	}
	return s.src[s.at:end]
}

// children reads text word by word, since formatters fill it into lines.
func (s *scanner) children(name string) bool {
	for s.at < len(s.src) {
		switch c := s.src[s.at]; {
		case isSpace(c):
			s.at++
		case c == '{':
			s.codeInElement()
		case c == '<' && s.peek(1) == '/':
			s.at += len("</")
			width := strings.IndexByte(s.src[s.at:], '>') + 1
			matches := s.tagName() == name && width > 0
			s.pop(jsxElement, width)
			return matches
		case c == '<':
			if !s.element() {
				return false
			}
		case c == '>' || c == '}':
			return false
		default:
			width := strings.IndexAny(s.src[s.at:], " \t\r\n{}<>")
			if width < 0 {
				return false
			}
			s.jsxText(width)
		}
	}
	return false
}

func (s *scanner) jsxText(width int) {
	s.at += width
	s.emit(verbatim, s.at-width)
}

func (s *scanner) codeInElement() {
	depth := len(s.open)
	for s.push(jsxCode, 1); s.at < len(s.src) && len(s.open) > depth; {
		s.step()
	}
}
