package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// expand appends to choices each way to resolve the braces of text.
func expand(text string, choices []string) ([]string, error) {
	cuts, err := findGroup(text)
	if err != nil {
		return nil, err
	}
	if cuts == nil {
		if len(choices) == maxChoices {
			return nil, fmt.Errorf("its braces give more than the limit of %d choices", maxChoices)
		}
		return append(choices, tidy(text)), nil
	}
	head, tail := text[:cuts[0]], text[cuts[len(cuts)-1]+1:]
	for i := 1; i < len(cuts) && err == nil; i++ {
		choices, err = expand(head+text[cuts[i-1]+1:cuts[i]]+tail, choices)
	}
	return choices, err
}

// findGroup returns the offsets of the braces and commas of the first outermost
// group that chooses, or nil if there is none.
func findGroup(text string) ([]int, error) {
	var open [][]int
	var first []int
	for i := 0; i < len(text); i++ {
		top := len(open) - 1
		switch c := text[i]; {
		case isEscape(text[i:]):
			i += 2
		case c == '{':
			open = append(open, []int{i})
		case c == ',' && top >= 0:
			open[top] = append(open[top], i)
		case c == '}' && top >= 0:
			if group := open[top]; len(group) > 1 && (first == nil || group[0] < first[0]) {
				first = slices.Concat(group, []int{i})
			}
			open = open[:top]
		}
	}
	for _, group := range open {
		if len(group) > 1 {
			return nil, errors.New(`a "{" is never closed`)
		}
	}
	return first, nil
}

func isEscape(text string) bool {
	return len(text) >= 3 && text[0] == '[' && text[2] == ']' && strings.IndexByte("*?{", text[1]) >= 0
}

type kind uint8

const (
	exact    kind = iota // the character char
	one                  // one character within a segment
	star                 // any number of those
	deep                 // any characters
	optional             // the "**/" that follows, as two tokens, or nothing
)

type token struct {
	kind kind
	char rune
	set  string // narrows one and star to these characters, if not empty
}

// tokens are a pattern without choices, and the states of its automaton.
type tokens []token

func tokenize(choice string) tokens {
	list := make(tokens, 0, len(choice))
	for rest := choice; rest != ""; {
		r, size := utf8.DecodeRuneInString(rest)
		next := token{char: r}
		switch {
		case isEscape(rest):
			next.char, size = rune(rest[1]), 3
		case r == '?':
			next = token{kind: one}
		case strings.HasPrefix(rest, "**"):
			next, size = token{kind: deep}, len(rest)-len(strings.TrimLeft(rest, "*"))
			startsSegment := len(list) == 0 || list[len(list)-1].char == '/'
			if startsSegment && strings.HasPrefix(rest[size:], "/") {
				list = append(list, token{kind: optional})
			}
		case r == '*':
			next = token{kind: star}
		}
		list, rest = append(list, next), rest[size:]
	}
	return list
}

// literalPrefix returns the text before the first wildcard, and whether that is all.
func (list tokens) literalPrefix() (prefix string, whole bool) {
	var b strings.Builder
	for _, t := range list {
		if t.kind != exact {
			return b.String(), false
		}
		b.WriteRune(t.char)
	}
	return b.String(), true
}

func (list tokens) stars() (n int) {
	for _, t := range list {
		if t.kind == star || t.kind == deep {
			n++
		}
	}
	return n
}

// tail returns how many tokens there are from the first star on.
func (list tokens) tail() int {
	for i, t := range list {
		if t.kind == star || t.kind == deep {
			return len(list) - i
		}
	}
	return 0
}
