package testcode

import (
	"path"
	"slices"
	"strings"
)

// These functions say where a runner looks for tests by default.

// isFound reports whether the runner looks for tests in a scope.
func (s *scope) isFound() bool {
	if s.owner == nil {
		return true
	}
	name, hasBase := s.owner.declaration().name, s.owner.next(s.owner.head+1) < s.block.from-1
	switch s.block.lang.syntax {
	case python:
		return s.outer.isFound() && (strings.HasPrefix(name, "Test") || hasBase || name == "")
	case java, kotlin:
		isNested := s.outer.owner != nil && !s.owner.declaration().isCall
		return s.outer.isFound() && (!isNested || s.owner.hasDecorator(wordSet("Nested").has))
	}
	return s.outer.isFound()
}

// isFoundLike reports whether a runner that finds tests in one file would find them in another, by its name.
func isFoundLike(old, now string) bool {
	if old == now {
		return true
	}
	if languageOf(old) != languageOf(now) || languageOf(old) == nil && path.Ext(old) != path.Ext(now) {
		return false
	}
	for folder := range strings.SplitSeq(path.Dir(now), "/") {
		isIgnored := wordSet("testdata node_modules fixtures __fixtures__ vendor build dist").has(folder) ||
			folder != "." && strings.HasPrefix(folder, ".") || strings.HasPrefix(folder, "_") && path.Ext(now) == ".go"
		if isIgnored && !slices.Contains(strings.Split(old, "/"), folder) {
			return false
		}
	}
	return (!IsNamedAsTest(old) || IsNamedAsTest(now)) && (goPlatform(now) == "" || goPlatform(now) == goPlatform(old))
}

// IsNamedAsTest reports whether a file has a name under which its language's runners look for tests.
// Other code may have such a name too, as Testimonial.java does. Rust's tests have no particular name.
func IsNamedAsTest(file string) bool {
	lang := languageOf(file)
	if lang == nil {
		return false
	}
	name := strings.TrimSuffix(fileName(file), path.Ext(file))
	hasSuffix := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
	}
	switch lang.syntax {
	case python, ruby:
		hasPrefix := strings.HasPrefix(name, "test_") || strings.HasPrefix(name, "spec_")
		return hasPrefix || name == "tests" || hasSuffix("_test", "_spec")
	case golang:
		return hasSuffix("_test") && name[0] != '_' && name[0] != '.'
	case javascript:
		return hasSuffix(".test", ".spec", "-test", "_test", ".cy") || strings.Contains(file, "__tests__/")
	case java, kotlin:
		return strings.HasPrefix(name, "Test") || hasSuffix("Test", "Tests", "TestCase", "IT", "Spec")
	}
	return false
}

// goPlatform returns the system or processor to which a Go file's name confines it, or "".
func goPlatform(file string) string {
	name, ok := strings.CutSuffix(file, "_test.go")
	last := name[strings.LastIndexByte(name, '_')+1:]
	const platforms wordSet = "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd " +
		"plan9 solaris wasip1 windows zos 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le " +
		"riscv64 s390x wasm"
	if ok && platforms.has(last) {
		return last
	}
	return ""
}
