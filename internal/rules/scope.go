package rules

import (
	"slices"

	"github.com/gatehouse/gatehouse/internal/pattern"
)

// ScopeNamesTests reports whether a ticket's scope lets a run change the tests in a file. It does
// with the file's own name, or with a pattern that matches only tests. A scope of src/** is about
// the code, and says nothing of the tests that lie beside it.
func ScopeNamesTests(scope, tests []string, path string, fold bool) bool {
	var protected []pattern.Pattern
	for _, text := range tests {
		protected = append(protected, pattern.Pattern(text))
	}
	isTheFile := func(name string) bool { return pattern.Key(name, fold) == pattern.Key(path, fold) }
	names := func(choice pattern.Pattern) bool {
		name, isName := choice.Name()
		isFolderOfTests := isName && pattern.Covers(protected, choice+"/**", fold, isTheFile)
		return choice.Match(path, fold) &&
			(isName && isTheFile(name) || isFolderOfTests || pattern.Covers(protected, choice, fold, isTheFile))
	}
	return slices.ContainsFunc(scope, func(text string) bool {
		p, err := pattern.Parse(text)
		return err == nil && slices.ContainsFunc(p.Choices(), names)
	})
}
