// Package pattern is the one dialect of rails, scopes, sweeps and overrides.
//
// Patterns and paths are relative to a worktree's root and use forward slashes.
// "*" and "?" stay within a segment, "**" crosses segments, "**/" may match
// nothing, and "{a,b}" chooses. Brackets, and braces without a comma, are
// literal, except that "[*]", "[?]" and "[{]" stand for that one character. A
// name without wildcards also covers what is beneath it, and "dir/" is "dir/**".
// Unicode composition never matters; letter case does unless fold is set.
package pattern

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Limits on one pattern. They bound the time that a match can take.
const (
	maxLength  = 4096
	maxStars   = 8        // "*" and "**" in one choice
	maxChoices = 256      // ways to resolve the braces
	maxTail    = 256      // characters of one choice, from its first star on
	maxSpelled = 32 << 10 // bytes of all its choices
)

// A Pattern is the normal form that Parse returns.
type Pattern string

// Parse checks a pattern and normalises "./x", backslashes and a final slash.
func Parse(text string) (Pattern, error) {
	if isPlain(text) {
		return Pattern(text), nil
	}
	p := Pattern(Normalize(text))
	if err := p.check(); err != nil {
		return "", fmt.Errorf("pattern %.200q: %w", text, err)
	}
	return p, nil
}

// isPlain recognises most valid patterns in normal form in one pass, because a
// hook parses every rail of every ticket.
func isPlain(text string) bool {
	stars, previous := 0, byte('/')
	for i := range len(text) {
		c := text[i]
		switch {
		case c == '*':
			stars++
		case c == '/' || c == '.':
			if previous == '/' || previous == '.' {
				return false
			}
		case c <= '!' || c >= '{' || c == '\\' || c == ':':
			return false
		}
		previous = c
	}
	return previous != '/' && stars <= maxStars && len(text) <= maxTail
}

// Normalize returns the normal form of a pattern, without checking it.
func Normalize(text string) string {
	return tidy(strings.ReplaceAll(Key(strings.TrimSpace(text), false), `\`, "/"))
}

// tidy drops "." and empty segments, and spells out a final slash.
func tidy(text string) string {
	if text == "" || text[0] == '/' {
		return text
	}
	segments := strings.Split(text, "/")
	if last := len(segments) - 1; segments[last] == "" || segments[last] == "." {
		segments[last] = "**"
	}
	return strings.Join(slices.DeleteFunc(segments, func(s string) bool { return s == "" || s == "." }), "/")
}

func (p Pattern) check() error {
	switch {
	case len(p) > maxLength:
		return fmt.Errorf("it is longer than the limit of %d bytes", maxLength)
	case !utf8.ValidString(string(p)):
		return errors.New("it is not UTF-8; write ? for each other byte")
	case strings.ContainsRune(string(p), 0):
		return errors.New("it holds a NUL character")
	case strings.HasPrefix(string(p), "!"):
		return errors.New("there is no negation; list what it should match")
	}
	choices, err := expand(string(p), nil)
	if err != nil {
		return err
	}
	spelled := 0
	for _, choice := range choices {
		if err := checkChoice(choice); err != nil {
			return err
		}
		if spelled += len(choice); spelled > maxSpelled {
			return fmt.Errorf("its choices add up to more than the limit of %d bytes", maxSpelled)
		}
	}
	return nil
}

func checkChoice(choice string) error {
	switch {
	case choice == "":
		return errors.New("it is empty")
	case choice[0] == '/' || len(choice) > 2 && choice[1:3] == ":/":
		return errors.New("it must be relative to the repository's root")
	case slices.Contains(strings.Split(choice, "/"), ".."):
		return errors.New(`".." cannot be part of it`)
	case strings.Count(choice, "*") > maxStars && tokenize(choice).stars() > maxStars:
		return fmt.Errorf("it has more than the limit of %d wildcards", maxStars)
	case len(choice) > maxTail && tokenize(choice).tail() > maxTail:
		return fmt.Errorf("it goes on for more than the limit of %d characters from its first star", maxTail)
	}
	return nil
}

// Escape returns the pattern that stands for one path.
func Escape(path string) string {
	var b strings.Builder
	for i, r := range path {
		atEdge := i == 0 || i+utf8.RuneLen(r) == len(path)
		switch {
		case r == '*' || r == '?' || r == '{':
			b.WriteString("[" + string(r) + "]")
		case r == '\\' || r == utf8.RuneError || r == ':' && i == 1:
			b.WriteByte('?') // The dialect has no spelling for these.
			if strings.HasSuffix(path[:i], "[") {
				b.WriteByte('*') // "[?]" would be an escape.
			}
		case r == '!' && i == 0 || atEdge && strings.TrimSpace(string(r)) == "":
			b.WriteString("{" + string(r) + "," + string(r) + "}")
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

// Key returns the form in which paths and patterns are compared.
func Key(text string, fold bool) string {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			text = norm.NFC.String(text)
			break
		}
	}
	if fold {
		return strings.ToLower(text)
	}
	return text
}

// Prefix returns text that every matching path starts with.
func (p Pattern) Prefix() string {
	for i := range len(p) {
		switch p[i] {
		case '*', '?':
			return strings.TrimSuffix(string(p[:i]), "[")
		case '{':
			return strings.TrimRight(string(p[:i]), "[.") // A choice can leave a "." segment, which is dropped.
		}
	}
	return string(p)
}

// IsLiteral reports whether p is one name, without wildcards or choices.
func (p Pattern) IsLiteral() bool {
	_, ok := p.Name()
	return ok
}

// Name returns the path that a literal pattern spells.
func (p Pattern) Name() (name string, ok bool) {
	if len(p.Prefix()) == len(p) {
		return string(p), true
	}
	if !strings.ContainsAny(string(p), "[{") {
		return "", false
	}
	if choices := p.Choices(); len(choices) != 1 {
		return "", false
	}
	return tokenize(string(p)).literalPrefix()
}

// Choices returns the patterns that p's braces stand for.
func (p Pattern) Choices() []Pattern {
	texts, _ := expand(string(p), nil) // Parse has checked it.
	choices := make([]Pattern, len(texts))
	for i, text := range texts {
		choices[i] = Pattern(text)
	}
	return choices
}
