package testcode

import (
	"path"
	"slices"
	"strings"
)

// A binding is one name that an import defines, and where it comes from.
type binding struct {
	name   string // or wildcard, or forEffect
	module string
	member string
	in     *item
}

const (
	wildcard  = "*" // the import defines names that it does not list
	forEffect = ""  // it defines none
)

func (b binding) sameSource(other binding) bool {
	return b.module == other.module && b.member == other.member
}

func (it *item) isImport() bool {
	first := it.importStart()
	if it.lang.syntax == javascript {
		return it.code(first) == "import" && !it.opens(first+1, '(') && it.code(first+1) != "." || it.requireCall() >= 0
	}
	isComputed := it.lang.syntax == ruby && !it.is(first+1, quoted) && !it.is(first+2, quoted)
	return it.lang.imports.has(it.code(first)) && !isComputed
}

func (it *item) importStart() int {
	first := it.head
	if it.is(first, directive) || it.lang.syntax == rust && it.code(first) == "pub" {
		first++
	}
	return first
}

// requireCall returns where require stands in a statement such as const { a } = require("b").c, or -1.
func (it *item) requireCall() int {
	if !it.lang.variables.has(it.firstWord()) || it.head+2 >= it.to {
		return -1
	}
	at := it.next(it.head+1) + 1
	if it.code(at-1) != "=" || it.code(at) != "require" || !it.is(at+2, quoted) || it.code(at+3) != ")" {
		return -1
	}
	if rest := it.to - (at + 4); rest == 0 || rest == 2 && it.code(at+4) == "." {
		return at
	}
	return -1
}

// bindings returns what an import defines.
func (it *item) bindings() []binding {
	switch first := it.importStart(); it.lang.syntax {
	case javascript:
		return it.scriptBindings(first)
	case golang:
		return it.goBindings()
	case ruby:
		at := first + widthIf(!it.is(first+1, quoted))
		module := it.stringValue(at)
		if it.code(first) == "require_relative" {
			module = path.Join(path.Dir(it.path), module)
		}
		return []binding{{name: wildcard, module: strings.TrimSuffix(module, ".rb"), in: it}}
	default:
		return it.pathBindings(nil, nil, first, it.to)
	}
}

// pathBindings reads dotted paths, with lists in brackets and aliases, as Python, Rust, Java and Kotlin have them.
func (it *item) pathBindings(list []binding, prefix []string, from, to int) []binding {
	parts, alias, isList := slices.Clone(prefix), "", false
	for i := from; i <= to; i++ {
		switch text := it.code(i); {
		case i == to || text == ",":
			if len(parts) > len(prefix) && !isList {
				list = append(list, it.pathBinding(parts, alias, len(prefix) == 0))
			}
			parts, alias, isList = slices.Clone(prefix), "", false
		case it.is(i, opener):
			list, isList = it.pathBindings(list, parts, i+1, it.next(i)-1), true
			i = it.next(i) - 1
		case text == "import" && it.firstWord() == "from":
			prefix = slices.Clone(parts)
		case text == "as" && i+1 < to:
			i++
			alias = it.text(i)
		case strings.HasPrefix(text, ".") && (it.code(i-1) == "from" || it.is(i-1, operator)): // a relative import
			if len(parts) == 0 {
				parts = []string{path.Dir(it.path) + "/x"}
			}
			parts[0] = path.Join(parts[0], strings.Repeat("../", len(text)))
		case it.is(i, word) && !it.lang.imports.has(text) && text != "static", text == wildcard:
			parts = append(parts, text)
		}
	}
	return list
}

func (it *item) pathBinding(parts []string, alias string, isWhole bool) binding {
	if len(parts) > 1 && parts[len(parts)-1] == "self" {
		parts = parts[:len(parts)-1]
	}
	if it.lang.syntax == python && isWhole && alias == "" {
		parts = parts[:1] // import a.b defines a.
	}
	last := len(parts) - 1
	b := binding{name: parts[last], module: strings.Join(parts[:last], "."), member: parts[last], in: it}
	if alias != "" {
		b.name = alias
	}
	return b
}

func (it *item) goBindings() (list []binding) {
	for i := it.head; i < it.to; i++ {
		if !it.is(i, quoted) {
			continue
		}
		b := binding{name: it.code(i - 1), module: it.stringValue(i), in: it}
		switch {
		case b.name == ".":
			b.name = wildcard
		case b.name == "_":
			b.name = forEffect
		case !it.is(i-1, word) || i-1 == it.head:
			b.name = goPackageName(b.module)
		}
		list = append(list, b)
	}
	return list
}

// goPackageName returns the name that a package at this path usually has.
func goPackageName(module string) string {
	dir, name := path.Split(module)
	if len(name) > 1 && name[0] == 'v' && isDigit(name[1]) && dir != "" {
		name = path.Base(dir)
	}
	name, _, _ = strings.Cut(strings.TrimPrefix(name, "go-"), ".")
	return strings.TrimSuffix(name, "-go")
}

func (it *item) scriptBindings(first int) (list []binding) {
	source := first
	for source < it.to-1 && (!it.is(source, quoted) || it.opens(it.parent(source), '{') && it.parent(source) > first) {
		source++
	}
	module, whole := it.source(), "default"
	if it.is(source, quoted) {
		module = strings.TrimPrefix(it.stringValue(source), "node:")
	}
	if strings.HasPrefix(module, ".") {
		module = "./" + path.Join(path.Dir(it.path), module)
	}
	if it.requireCall() >= 0 && it.code(it.to-2) == "." {
		whole = it.code(it.to - 1)
	}
	for i := first + 1; i < source; i++ {
		isKeyword := wordSet("type from as require").has(it.code(i)) && (it.is(i+1, word) || it.is(i+1, quoted) ||
			it.is(i+1, opener) || it.code(i+1) == "*")
		if !it.is(i, word) || isKeyword || it.code(i+1) == "as" || it.code(i+1) == ":" {
			continue
		}
		b := binding{name: it.text(i), module: module, member: whole, in: it}
		if before := it.code(i - 1); before == "as" || before == ":" {
			b.member = it.text(i - 2)
		} else if it.parent(i) > first {
			b.member = b.name
		}
		list = append(list, b)
	}
	if source == first+1 {
		list = append(list, binding{name: forEffect, module: module, in: it})
	}
	return list
}

const importMark = "import "

// identity is the same for two imports of the same thing.
func (b binding) identity() string { return importMark + b.module + " " + b.member }
