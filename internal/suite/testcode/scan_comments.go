package testcode

import "strings"

func (s *scanner) lineEnd() int {
	if n := strings.IndexByte(s.src[s.at:], '\n'); n >= 0 {
		return s.at + n
	}
	return len(s.src)
}

func (s *scanner) lineComment() {
	start := s.at
	s.at = s.lineEnd()
	s.comment(start)
}

// slashComment reads a comment that starts with a slash, and reports whether there was one.
func (s *scanner) slashComment() bool {
	switch s.peek(1) {
	case '/':
		s.lineComment()
	case '*':
		s.blockComment()
	default:
		return false
	}
	return true
}

func (s *scanner) blockComment() {
	start := s.at
	s.at += len("/*")
	for depth := 1; depth > 0; s.at++ {
		switch {
		case s.at >= len(s.src):
			s.fail(start, "a comment is not closed")
			return
		case s.src[s.at] == '\n':
			s.newline = true
		case s.src[s.at] == '*' && s.peek(1) == '/':
			depth--
			s.at++
		case s.src[s.at] == '/' && s.peek(1) == '*' && s.lang.nestedComments:
			depth++
			s.at++
		}
	}
	s.comment(start)
}

func (s *scanner) mark(start int, isComment bool) {
	if s.regions != nil && start < s.at {
		*s.regions = append(*s.regions, Region{start, s.at, isComment})
	}
}

// comment keeps what a runner or a compiler reads in the comment that ends here.
func (s *scanner) comment(start int) {
	switch text := s.src[start:s.at]; s.lang.syntax {
	case golang:
		s.goComment(start, text)
	case javascript:
		s.javascriptComment(start, text)
	case java:
		if endsByEscape(text) {
			s.conditions = append(s.conditions, text)
		}
	}
	s.mark(start, true)
}

// endsByEscape reports whether a comment hides code. Java reads Unicode escapes before it looks for a comment's end.
func endsByEscape(comment string) bool {
	if !strings.Contains(comment, `\u`) {
		return false
	}
	text := strings.ToLower(comment)
	for strings.Contains(text, `\uu`) {
		text = strings.ReplaceAll(text, "uu", "u")
	}
	text = strings.NewReplacer(`\\`, " ", `\u000a`, "\n", `\u000d`, "\n", `\u002a`, "*", `\u002f`, "/").Replace(text)
	if strings.HasPrefix(text, "//") {
		return strings.Contains(text, "\n")
	}
	return strings.Contains(text[len("/*"):len(text)-1], "*/")
}

const (
	goBuild    = "//go:build"
	oldGoBuild = "// +build"
)

func (s *scanner) goComment(start int, text string) {
	isCondition := strings.HasPrefix(text, goBuild) || strings.HasPrefix(text, oldGoBuild) ||
		strings.HasPrefix(text, "//+build") || strings.HasPrefix(text, "//go:debug")
	switch {
	case isCondition && len(s.tokens) == 0:
		s.conditions = append(s.conditions, strings.Replace(text, "//+", "// +", 1))
	case strings.HasPrefix(text, "//go:embed"):
		s.emit(directive, start)
	case s.inExample && len(s.open) > 0 && isExampleOutput(text):
		// The comments that follow are more output, or else they switch the check off.
		for rest := strings.TrimLeft(s.src[s.at:], " \t\n"); strings.HasPrefix(rest, "//"); {
			s.at = len(s.src) - len(rest)
			s.at = s.lineEnd()
			rest = strings.TrimLeft(s.src[s.at:], " \t\n")
		}
		s.emit(directive, start)
	}
}

func isExampleOutput(comment string) bool {
	text := strings.ToLower(strings.TrimSpace(comment[len("//"):]))
	return strings.HasPrefix(text, "output:") || strings.HasPrefix(text, "unordered output:")
}

func (s *scanner) javascriptComment(start int, text string) {
	if !strings.Contains(text, "@") {
		return
	}
	words := strings.Fields(strings.Trim(text, "/*"))
	for i, w := range words {
		switch {
		case w == "@ts-nocheck":
			s.conditions = append(s.conditions, w)
		case (w == "@jest-environment" || w == "@vitest-environment") && i+1 < len(words):
			s.conditions = append(s.conditions, w+" "+words[i+1])
		case i == 0 && (strings.HasPrefix(w, "@ts-expect-error") || strings.HasPrefix(w, "@ts-ignore")):
			// The first is an assertion about types, and the second takes one away.
			s.emit(directive, start)
			t := &s.tokens[s.last()]
			t.start += int32(strings.Index(text, w))
			t.end = t.start + int32(len("@ts-ignore"))
		}
	}
}
