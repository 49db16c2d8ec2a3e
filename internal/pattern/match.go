package pattern

import (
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
	for _, g := range p.globs() {
		if g.Match(path) {
			return true
		}
	}
	return false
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

// compiled maps a Pattern to its globs. Patterns are compiled on first need,
// since most rails are ruled out by their prefix alone.
var compiled sync.Map

func (p Pattern) globs() []*glob.Pattern {
	if globs, ok := compiled.Load(p); ok {
		return globs.([]*glob.Pattern)
	}
	compiler := glob.Compiler{Separators: []rune{'/'}, Globstar: true}
	var globs []*glob.Pattern
	for _, choice := range p.Choices() {
		list := tokenize(string(choice))
		text := list.globText()
		if _, isName := list.literalPrefix(); isName {
			text += "{,/**}"
		}
		g, err := compiler.Compile(text)
		if err != nil {
			panic("pattern: " + string(p) + ": " + err.Error()) // globText quotes all that is special.
		}
		globs = append(globs, g)
	}
	compiled.Store(p, globs)
	return globs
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
