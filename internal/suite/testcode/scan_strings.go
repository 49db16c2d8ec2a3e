package testcode

import (
	"strings"
	"unicode/utf8"
)

// A quoting is the way in which one string is written.
type quoting struct {
	open      byte   // a bracket that nests within the string, or 0
	close     string // what ends it
	raw       bool   // a backslash stands for itself
	guarded   bool   // in a raw string, a backslash still keeps the next character from closing it
	multiline bool
	code      string // what opens code within it
	indented  bool   // the indentation of its lines means nothing
}

func (s *scanner) isStringPrefix(prefix string) bool {
	switch s.lang.syntax {
	case python:
		const prefixes wordSet = "r b u f t rb br rf fr rt tr"
		return len(prefix) <= 2 && s.peek(0) != '#' && prefixes.has(strings.ToLower(prefix))
	case rust:
		if prefix == "r" || prefix == "br" || prefix == "cr" {
			return strings.HasPrefix(strings.TrimLeft(s.src[s.at:], "#"), `"`)
		}
		return (prefix == "b" || prefix == "c") && s.peek(0) != '#'
	}
	return false
}

// openQuote passes over the opening quote, which follows a prefix such as Python's rb.
func (s *scanner) openQuote(prefix string) quoting {
	c := s.peek(0)
	q := quoting{close: s.src[s.at : s.at+1]}
	isTriple := s.peek(1) == c && s.peek(2) == c
	switch s.lang.syntax {
	case python:
		q.raw, q.guarded = strings.ContainsAny(prefix, "rR"), true
		if strings.ContainsAny(prefix, "fFtT") {
			q.code = "{"
		}
		if isTriple {
			q.close, q.multiline = s.src[s.at:s.at+3], true
		}
	case javascript:
		if c == '`' {
			q.multiline, q.code = true, "${"
		}
	case golang:
		q.raw, q.multiline = c == '`', c == '`'
	case rust:
		hashes := len(s.src[s.at:]) - len(strings.TrimLeft(s.src[s.at:], "#"))
		if q.raw, q.multiline = strings.HasSuffix(prefix, "r"), c != '\''; hashes > 0 {
			q.close = `"` + s.src[s.at:s.at+hashes]
		}
	case java, kotlin:
		if isTriple && c == '"' {
			q = quoting{close: `"""`, multiline: true, indented: true, raw: s.lang.syntax == kotlin}
		}
		if s.lang.syntax == kotlin && c == '"' {
			q.code = "${"
		}
	case ruby:
		if q.multiline, q.raw, q.guarded = true, c == '\'', true; !q.raw {
			q.code = "#{"
		}
	}
	s.at += len(q.close)
	return q
}

// quote reads a string whose prefix begins at start.
func (s *scanner) quote(start int) {
	if s.lang.syntax == rust && s.at == start && s.isLifetime() {
		s.at++
		s.skipWord()
		s.emit(word, start)
		return
	}
	first := s.at
	q := s.openQuote(s.src[start:s.at])
	switch {
	case !s.stringBody(q, nil):
		s.fail(start, "a string is not closed")
		if !q.multiline && q.code == "" { // It may be an apostrophe in markup.
			s.at = first + 1
		}
	case s.lang.syntax == kotlin && q.close == "`":
		s.emit(word, start)
	default:
		s.emit(quoted, start)
	}
}

func (s *scanner) isLifetime() bool {
	_, width := utf8.DecodeRuneInString(s.src[s.at+1:])
	return s.peek(0) == '\'' && isWordByte(s.peek(1)) && s.peek(1+width) != '\''
}

// stringBody reads to the end of a string, and reports whether it is closed.
// If value is not nil, the string's meaning is written there.
func (s *scanner) stringBody(q quoting, value *strings.Builder) bool {
	start, depth := s.at, 0
	for s.at < len(s.src) {
		switch c := s.src[s.at]; {
		case c == '\\' && (!q.raw || q.guarded):
			s.escape(q, value)
			continue
		case q.code != "" && c == q.code[0] && s.opensCode(q):
			s.mark(start, false)
			s.embeddedCode(len(q.code), value)
			start = s.at
			continue
		case c == '$' && value != nil && s.lang.syntax == kotlin && (isLetter(s.peek(1)) || s.peek(1) == '_'):
			s.shortTemplate(value)
			continue
		case c == q.close[0] && depth > 0:
			depth--
		case c == q.close[0] && s.closesString(q):
			s.at += len(q.close)
			s.mark(start, false)
			return true
		case c == '\n' && !q.multiline:
			return false
		case c == q.open && c != 0:
			depth++
		case q.code == "{" && (c == '{' || c == '}') && s.peek(1) == c:
			s.at++
		}
		if value != nil {
			value.WriteByte(s.src[s.at])
		}
		s.at++
	}
	return false
}

// shortTemplate reads Kotlin's $name, which means the same as ${name}.
func (s *scanner) shortTemplate(value *strings.Builder) {
	start := s.at + 1
	for s.at++; isWordByte(s.peek(0)) && s.peek(0) != '$'; {
		s.at++
	}
	code := &item{isBuilt: true, built: []node{{text: s.src[start:s.at]}}}
	name := &group{isSplit: true, bracket: '(', list: []*item{code}}
	value.WriteString(embedded(name))
}

func (s *scanner) opensCode(q quoting) bool {
	return strings.HasPrefix(s.src[s.at:], q.code) && (q.code != "{" || s.peek(1) != '{')
}

func (s *scanner) closesString(q quoting) bool {
	moreQuotes := q.raw && q.indented && s.peek(len(q.close)) == '"' // Kotlin's raw string ends at its last quotes.
	return strings.HasPrefix(s.src[s.at:], q.close) && !moreQuotes
}

// escape reads a backslash and what it guards.
func (s *scanner) escape(q quoting, value *strings.Builder) {
	c, width := s.peek(1), 2
	switch {
	case q.code == "{" && (c == '{' || c == '}'):
		width = 1
	case q.code == "{" && c == 'N' && !q.raw && s.peek(2) == '{':
		width = 3
	case !q.raw && (c == 'x' || c == 'u' || c == 'U'):
		for width < len(`\U0010FFFF`) && strings.IndexByte("0123456789abcdefABCDEF", s.peek(width)) >= 0 &&
			(c == 'U' || c == 'u' && width < len(`\uFFFF`) || width < len(`\xFF`)) {
			width++
		}
	}
	text := s.src[s.at:min(s.at+width, len(s.src))]
	s.at += len(text)
	if value != nil {
		value.WriteString(s.lang.unescape(q, text))
	}
}

// embeddedCode reads the code within a string, up to its closing brace or, in Python, its format.
func (s *scanner) embeddedCode(width int, value *strings.Builder) {
	if s.tooDeep() {
		return
	}
	inner := scanner{
		file: file{lang: s.lang, src: s.src, tokens: s.tokens[len(s.tokens):]},
		at:   s.at + width, outer: s.outer + len(s.open) + 1, regions: s.regions, jsx: s.jsx, jsxRetries: s.jsxRetries,
		err: s.err,
	}
	for inner.at < len(s.src) && !inner.atEndOfCode() {
		inner.step()
	}
	s.at, s.err, s.jsxRetries = inner.at, inner.err, inner.jsxRetries
	if s.peek(0) == '}' {
		s.at++
	}
	if value != nil && inner.err == nil && len(inner.open) == 0 {
		value.WriteString(embedded(&group{file: &inner.file, to: len(inner.tokens), bracket: '('}))
	}
}

func (s *scanner) atEndOfCode() bool {
	if len(s.open) > 0 {
		return false
	}
	for s.peek(0) == ' ' || s.peek(0) == '\t' {
		s.at++
	}
	c := s.peek(0)
	return c == '}' || s.lang.syntax == python && (c == ':' || c == '!' && s.peek(1) != '=')
}

// regexp reads a JavaScript regular expression.
func (s *scanner) regexp() {
	start, inClass := s.at, false
	for s.at++; s.at < len(s.src) && s.src[s.at] != '\n'; s.at++ {
		switch c := s.src[s.at]; {
		case c == '\\' && s.peek(1) != '\n' && s.at+1 < len(s.src):
			s.at++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			s.at++
			s.skipWord()
			s.mark(start, false)
			s.emit(verbatim, start)
			return
		}
	}
	s.fail(start, "a regular expression is not closed")
}
