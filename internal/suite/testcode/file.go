package testcode

import (
	"slices"
	"strings"
	"sync"
)

// A kind is a class of tokens.
type kind uint8

const (
	word kind = iota
	number
	quoted // a string
	operator
	verbatim  // a regular expression, a symbol or a word of JSX text
	directive // a comment that is part of a test, such as "// Output:"
	opener
	closer
)

// Besides ( [ and {, these are the brackets of an opener.
const (
	keywordBlock = 'b' // a block that indentation or "end" closes
	jsxElement   = '<'
	jsxCode      = 'x' // code in braces within an element
)

// A token is a piece of a file's source.
type token struct {
	start, end int32
	// link is the index of an opener's closer. For other tokens it is that of
	// the opener around them (around its pair, for a closer), or -1.
	link       int32
	kind       kind
	bracket    byte // of an opener or a closer
	startsLine bool
}

// A file is source code and its tokens.
type file struct {
	path   string
	lang   *language
	src    string
	tokens []token

	conditions []string          // the comments that decide whether or how all of it runs
	heredocs   map[int32]heredoc // by the offset of the <<

	top        *scope
	lineStarts []int32
	searches   int
	wordIndex  map[string][]int
	// emptyBlock is set for a Python file that can be compared, although Python would not run it.
	emptyBlock *SyntaxError
}

// spareTokens lets a diff of many files use the same memory for all of them.
var spareTokens sync.Pool

func newTokens(capacity int) []token {
	if spare, ok := spareTokens.Get().(*[]token); ok && cap(*spare) >= capacity {
		return (*spare)[:0]
	}
	return make([]token, 0, capacity)
}

// release gives up the tokens, after which the file may not be used.
func (f *file) release() {
	tokens := f.tokens
	f.tokens = nil
	spareTokens.Put(&tokens)
}

func (f *file) text(i int) string { return f.src[f.tokens[i].start:f.tokens[i].end] }

// code returns the text of a word, an operator or a bracket, and "" for any other index.
func (f *file) code(i int) string {
	if i < 0 || i >= len(f.tokens) || f.tokens[i].kind == quoted || f.tokens[i].kind == verbatim {
		return ""
	}
	return f.text(i)
}

func (f *file) is(i int, k kind) bool { return i >= 0 && i < len(f.tokens) && f.tokens[i].kind == k }

func (f *file) opens(i int, bracket byte) bool {
	return f.is(i, opener) && f.tokens[i].bracket == bracket
}

// next returns the index after a token, or after the whole group that it opens.
func (f *file) next(i int) int {
	if f.tokens[i].kind == opener {
		return int(f.tokens[i].link) + 1
	}
	return i + 1
}

// parent returns the opener around a token, or -1.
func (f *file) parent(i int) int {
	if f.tokens[i].kind == opener {
		i = int(f.tokens[i].link)
	}
	return int(f.tokens[i].link)
}

// isTight reports whether no space stands before a token.
func (f *file) isTight(i int) bool { return i > 0 && f.tokens[i-1].end == f.tokens[i].start }

// isMember reports whether a word is selected from what stands before it.
func (f *file) isMember(i int) bool {
	before := f.code(i - 1)
	return before == "." || before == "?." || before == "&." || before == "::"
}

// endsValue reports whether an expression can end with a token.
func (f *file) endsValue(i int) bool {
	if i < 0 {
		return false
	}
	switch f.tokens[i].kind {
	case word:
		return !f.lang.keywords.has(f.text(i)) || f.isMember(i) || f.text(i) == "const" && f.code(i-1) == "as"
	case operator:
		return f.isSuffix(i)
	case opener, directive:
		return false
	}
	return true
}

// isSuffix tells the operators that end i++, x! and List<T> from those that want an operand.
func (f *file) isSuffix(i int) bool {
	switch f.text(i) {
	case "++", "--":
		return true
	case "!", "?":
		followsType := f.code(i-1) == ">" || f.code(i-1) == "!" && f.lang.syntax == kotlin
		followsOperand := !f.is(i-1, opener) && !f.is(i-1, operator)
		return f.lang.syntax != python && f.isTight(i) && (followsOperand || followsType)
	case ">":
		hasGenerics := f.lang.syntax != python && f.lang.syntax != golang && f.lang.syntax != ruby
		return hasGenerics && (f.isTight(i) || f.tokens[i].startsLine)
	case "*":
		return f.code(i-1) == "."
	}
	return false
}

// line returns the number of the line that holds a token.
func (f *file) line(i int) int {
	if len(f.tokens) == 0 {
		return 1
	}
	if f.lineStarts == nil {
		at := 0
		for line := range strings.Lines(f.src) {
			f.lineStarts = append(f.lineStarts, int32(at))
			at += len(line)
		}
	}
	line, _ := slices.BinarySearch(f.lineStarts, f.tokens[min(i, len(f.tokens)-1)].start+1)
	return line
}

// searchesBeforeIndex is how often it is cheaper to search the tokens than to index them.
const searchesBeforeIndex = 12

// occurrences returns the indexes in [from, to) of a word.
func (f *file) occurrences(name string, from, to int) []int {
	if f.searches++; f.searches > searchesBeforeIndex {
		all := f.index()[name]
		first, _ := slices.BinarySearch(all, from)
		last, _ := slices.BinarySearch(all, to)
		return all[first:max(first, last)]
	}
	var found []int
	for i := from; i < to; i++ {
		if t := &f.tokens[i]; int(t.end-t.start) == len(name) && t.kind == word && f.text(i) == name {
			found = append(found, i)
		}
	}
	return found
}

func (f *file) index() map[string][]int {
	if f.wordIndex == nil {
		f.wordIndex = map[string][]int{}
		for i, t := range f.tokens {
			if t.kind == word {
				f.wordIndex[f.text(i)] = append(f.wordIndex[f.text(i)], i)
			}
		}
	}
	return f.wordIndex
}
