package testcode

import (
	"path"
	"strings"
)

// Rust keeps tests beside the code. In such a file only what is compiled for tests is protected.

// isRustSource reports whether a file is Rust, and is not tests from end to end.
func isRustSource(file string) bool {
	name, ok := strings.CutSuffix(strings.ToLower(file), ".rs")
	if !ok {
		return false
	}
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if folder == "tests" || folder == "test" || folder == "benches" {
			return false
		}
	}
	name = path.Base(name)
	return name != "tests" && !strings.HasSuffix(name, "_tests") && !strings.HasSuffix(name, "_test")
}

// isInRustSource reports whether the scope holds the product's code as well as tests.
func (s *scope) isInRustSource() bool {
	if s.block.lang.syntax != rust {
		return false
	}
	if s.owner == nil {
		return isRustSource(s.block.path)
	}
	return s.owner.declaration().role == suiteRole && !s.owner.hasTestAttribute() && s.outer.isInRustSource()
}

// isForRustTests reports whether an item of a source file is for tests, or is a module with such items.
func (it *item) isForRustTests() bool {
	if it.hasTestAttribute() || it.firstWord() == "#" && it.code(it.head+3) == "cfg" {
		return true
	}
	for i := it.head; i < it.to; i++ {
		if it.code(i) == "test" && it.code(it.parent(i)-1) != "not" && it.isInAttribute(i) {
			return it.declaration().role == suiteRole
		}
	}
	return false
}

func (f *file) isInAttribute(i int) bool {
	for i >= 0 && !f.opens(i, '[') {
		i = f.parent(i)
	}
	return f.code(i-1) == "#"
}

func (it *item) hasTestAttribute() bool {
	for _, d := range it.decorators() {
		for i := d.from; i < d.to && d.decoratorName() == "cfg"; i++ {
			if within := d.code(d.parent(i) - 1); d.code(i) == "test" && (within == "cfg" || within == "all") {
				return true
			}
		}
	}
	return it.isTestFunction("")
}

// isEntryOfMacro recognises a function or a named block within a macro that makes tests of them, as quickcheck! does.
func (it *item) isEntryOfMacro() bool {
	block := it.parent(it.head)
	if it.lang.syntax != rust || it.code(block-1) != "!" {
		return false
	}
	macro := item{file: it.file, head: block}
	isNamedBlock := len(it.nodes()) == 2 && it.nodes()[0].kind == word && it.nodes()[1].isBlock()
	return macro.isOutsideFunctions() && (it.firstWord() == "fn" || isNamedBlock)
}
