package pattern

import (
	"slices"
	"strings"
	"sync"

	"github.com/gobwas/glob"
)

// Match reports whether p covers path.
func (p Pattern) Match(path string, fold bool) bool {
	if fold {
		p = Pattern(strings.ToLower(string(p)))
	}
	path = Key(path, fold)
	prefix := p.Prefix()
	if !strings.HasPrefix(path, prefix) {
		return false
	}
	switch p[len(prefix):] {
	case "":
		return len(path) == len(prefix) || path[len(prefix)] == '/'
	case "**":
		return true
	}
	return slices.ContainsFunc(p.matchers(), func(m matcher) bool { return m.match(path) })
}

// Reaches reports whether p can match a path beneath the folder dir. The empty
// string is the root.
func (p Pattern) Reaches(dir string, fold bool) bool {
	if dir == "" {
		return true
	}
	dir = Key(dir, fold) + "/"
	prefix := Key(p.Prefix(), fold)
	if strings.HasPrefix(prefix, dir) {
		return true
	}
	if !strings.HasPrefix(dir, prefix) {
		return false
	}
	return strings.HasPrefix(string(p[len(p.Prefix()):]), "**") || p.Meets(Shape{}.Text(dir).anything(), fold)
}

// A matcher is one choice of a pattern, compiled.
type matcher struct {
	glob   *glob.Pattern
	tokens tokens
	stars  int
	// byName is set for a choice such as "**/*.go". Its glob is matched against the path's last
	// segment alone, which is several times quicker.
	byName bool
}

// The glob library backtracks, so its worst time is the path's length to the
// power of the stars. Past these sizes the automaton, slower on an ordinary
// path but never much slower, takes over.
const (
	globStars = 3
	globPath  = 160
)

func (m matcher) match(path string) bool {
	if m.stars <= 1 || m.stars <= globStars && len(path) <= globPath {
		return m.matchGlob(path)
	}
	return m.tokens.match(path)
}

func (m matcher) matchGlob(path string) bool {
	if m.byName {
		path = path[strings.LastIndexByte(path, '/')+1:]
	}
	return m.glob.Match(path)
}

// compiled maps a Pattern to its matchers. Patterns are compiled on first need,
// since most rails are ruled out by their prefix alone.
var compiled sync.Map

func (p Pattern) matchers() []matcher {
	if matchers, ok := compiled.Load(p); ok {
		return matchers.([]matcher)
	}
	compiler := glob.Compiler{Separators: []rune{'/'}, Globstar: true}
	var matchers []matcher
	for _, choice := range p.Choices() {
		list := tokenize(string(choice))
		text := list.globText()
		if _, isName := list.literalPrefix(); isName {
			text += "{,/**}"
		}
		name, atAnyDepth := strings.CutPrefix(text, "**/")
		byName := atAnyDepth && !strings.Contains(name, "/") && !strings.Contains(name, "**")
		if byName {
			text = name
		}
		g, err := compiler.Compile(text)
		if err != nil {
			panic("pattern: " + string(p) + ": " + err.Error()) // globText quotes all that is special.
		}
		matchers = append(matchers, matcher{g, list, list.stars(), byName})
	}
	compiled.Store(p, matchers)
	return matchers
}

func (list tokens) globText() string {
	var b strings.Builder
	for _, t := range list {
		switch t.kind {
		case exact:
			b.WriteString(glob.QuoteMeta(string(t.char)))
		case one:
			b.WriteString("?")
		case star:
			b.WriteString("*")
		case deep:
			b.WriteString("**")
		}
	}
	return b.String()
}

// MatchesAny reports whether one of some patterns, as they are written, covers path. One that cannot be
// understood covers nothing.
func MatchesAny(texts []string, path string, fold bool) bool {
	return slices.ContainsFunc(texts, func(text string) bool {
		p, err := Parse(text)
		return err == nil && p.Match(path, fold)
	})
}
