package testcode

import (
	"fmt"
	"slices"
	"strings"
)

// An importSet is what the imports of one block define, by name.
type importSet map[string][]binding

func importsOf(items []*item) importSet {
	set := importSet{}
	for _, it := range items {
		if it.isImport() {
			for _, b := range it.bindings() {
				set[b.name] = append(set[b.name], b)
			}
		}
	}
	return set
}

func (set importSet) has(b binding) bool { return slices.ContainsFunc(set[b.name], b.sameSource) }

func (set importSet) hasAllOf(module string) bool {
	return slices.ContainsFunc(set[wildcard], func(b binding) bool { return b.module == module })
}

// An importChange is an import that changes what existing code means.
type importChange struct {
	finding
	user *item // the first declaration that uses the name, if there is one
	now  *item
}

// compareImports allows imports to be added, sorted and regrouped, and unused ones to be dropped.
func compareImports(before, after *scope) (changes []importChange) {
	was, is := before.imports(), after.imports()
	for _, it := range after.items {
		if !it.isImport() {
			continue
		}
		for _, b := range it.bindings() {
			if was.has(b) {
				continue
			}
			if how, user := judgeNewImport(b, before, after); how != "" {
				changes = append(changes, importChange{*it.found(how), user, it})
			}
		}
	}
	for _, it := range before.items {
		if !it.isImport() {
			continue
		}
		for _, b := range it.bindings() {
			if is.has(b) {
				continue
			}
			if how, user := judgeDroppedImport(b, after); how != "" {
				changes = append(changes, importChange{*it.found(how), user, nil})
			}
		}
	}
	return changes
}

const testRunners wordSet = "vitest @jest/globals test bun:test mocha chai expect assert assert/strict"

func judgeNewImport(b binding, before, after *scope) (how string, user *item) {
	was, lang := before.imports(), b.in.lang
	switch b.name {
	case forEffect:
		if strings.HasPrefix(b.module, ".") {
			return howSetUp, nil
		}
		return "", nil
	case wildcard:
		if slices.ContainsFunc(was[wildcard], func(old binding) bool { return !after.imports().has(old) }) {
			return "an import is re-pointed", nil
		} else if lang.syntax == python { // Only there does it take the place of names that exist.
			return "an import is added that can replace any name", nil
		}
		return "", nil
	}
	outer, isDefined := before.resolve(b.name)
	switch {
	case isDefined && outer == b.identity(), was.hasAllOf(b.module):
		return "", nil
	case !isDefined && testRunners.has(b.module):
		return "", nil // It was one of the runner's globals.
	case !isDefined && wasMissing(b.name, before):
		return "", nil
	}
	if user = before.firstUser(b.name, lang.syntax == python); user != nil {
		return fmt.Sprintf("the import of %s is re-pointed", b.name), user
	}
	return "", nil
}

// wasMissing reports whether a name that a file does not define can have come from nowhere else.
func wasMissing(name string, s *scope) bool {
	lang := s.block.lang
	comesFromPackage := lang.syntax == java || lang.syntax == kotlin
	if s.outer != nil || comesFromPackage || len(s.imports()[wildcard]) > 0 || lang.builtins.has(name) {
		return false
	}
	return lang.syntax != python || s.firstUser(name, false) != nil // A parameter may be a fixture of conftest.py.
}

func judgeDroppedImport(b binding, after *scope) (how string, user *item) {
	switch is := after.imports(); {
	case b.name == forEffect, b.name == wildcard && strings.HasSuffix(b.module, "autorun"):
		return "an import that runs by itself is dropped", nil
	case b.name == wildcard, len(is[b.name]) > 0, is.hasAllOf(b.module):
		return "", nil
	}
	if now, isDefined := after.resolve(b.name); isDefined && now == b.identity() {
		return "", nil
	}
	// Code that still uses the name fails, unless something else now defines it.
	if user = after.firstUser(b.name, b.in.lang.syntax == python); user != nil && user.declaration().name != b.name {
		return fmt.Sprintf("the import of %s is dropped, and is still used", b.name), user
	}
	return "", nil
}
