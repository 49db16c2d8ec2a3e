package pattern

import (
	"slices"
	"strings"
)

// Options describe the repository in which two patterns are compared.
type Options struct {
	Fold bool
	// IsDir reports whether the repository has a folder. Nil means it has none.
	IsDir func(name string) bool
}

// Overlap returns a path that both patterns match, if there is one. A name
// without wildcards counts as a folder only if the repository has that folder
// or the other pattern spells a path beneath it.
func Overlap(a, b Pattern, options Options) (path string, ok bool) {
	if !mayShare(Key(a.Prefix(), options.Fold), Key(b.Prefix(), options.Fold)) {
		return "", false
	}
	others := b.Choices()
	for _, x := range a.Choices() {
		for _, y := range others {
			if path, ok := options.overlap(tokenize(string(x)), tokenize(string(y))); ok {
				return path, true
			}
		}
	}
	return "", false
}

func mayShare(prefixA, prefixB string) bool {
	return strings.HasPrefix(prefixA, prefixB) || strings.HasPrefix(prefixB, prefixA)
}

func (o Options) overlap(a, b tokens) (string, bool) {
	for _, x := range o.readings(a, b) {
		for _, y := range o.readings(b, a) {
			if path, ok := commonPath(x, y, o.Fold); ok {
				return path, true
			}
		}
	}
	return "", false
}

// readings returns list and, before it if list names a folder, what is beneath.
func (o Options) readings(list, other tokens) []tokens {
	name, isName := list.literalPrefix()
	spelled, _ := other.literalPrefix()
	if isName && (strings.HasPrefix(Key(spelled, o.Fold), Key(name, o.Fold)+"/") || o.IsDir != nil && o.IsDir(name)) {
		return []tokens{Shape{list}.Text("/").anything().tokens, list}
	}
	return []tokens{list}
}

// A Shape is a family of paths that the dialect cannot spell, such as names
// that end in a hash. The zero Shape is the empty text; each method extends it.
type Shape struct{ tokens tokens }

func (s Shape) then(more ...token) Shape { return Shape{slices.Concat(s.tokens, more)} }

func (s Shape) anything() Shape { return s.then(token{kind: deep}) }

// Text adds literal text.
func (s Shape) Text(text string) Shape {
	more := make(tokens, 0, len(text))
	for _, r := range text {
		more = append(more, token{char: r})
	}
	return s.then(more...)
}

// Exactly adds n characters out of set.
func (s Shape) Exactly(n int, set string) Shape {
	return s.then(slices.Repeat(tokens{{kind: one, set: set}}, n)...)
}

// Some adds one or more characters out of set.
func (s Shape) Some(set string) Shape {
	return s.Exactly(1, set).then(token{kind: star, set: set})
}

// Meets reports whether p matches some path of the shape. Every name may be a folder.
func (p Pattern) Meets(shape Shape, fold bool) bool {
	options := Options{Fold: fold, IsDir: func(string) bool { return true }}
	return slices.ContainsFunc(p.Choices(), func(choice Pattern) bool {
		return slices.ContainsFunc(options.readings(tokenize(string(choice)), nil), func(list tokens) bool {
			_, ok := commonPath(list, shape.tokens, fold)
			return ok
		})
	})
}
