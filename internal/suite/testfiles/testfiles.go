// Package testfiles finds a project's tests, and describes them with a few patterns.
//
// A folder of tests is taken whole, since a fixture or a golden file holds expected
// values as much as the code does. Tests beside the code are found by their names.
package testfiles

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// Found is what a project has.
type Found struct {
	// Patterns cover the files. In a project with code but no tests, they name the
	// places where its languages usually keep them.
	Patterns []string
	Files    []string
}

// Find looks among the files that git tracks or does not ignore.
func Find(repo *git.Repo) (Found, error) {
	files, err := repo.VisibleFiles()
	return findAmong(files, func(file string) []byte {
		if !isRegular(repo.Abs(file)) {
			return nil
		}
		data, _ := textfile.Read(repo.Abs(file)) // What cannot be read shows no tests.
		return data
	}), err
}

// A search holds the files that no pattern covers yet.
type search struct {
	Found
	own, vendored []string
}

func findAmong(files []string, read func(file string) []byte) Found {
	var s search
	for _, file := range files {
		if isVendored(file) {
			s.vendored = append(s.vendored, file)
		} else {
			s.own = append(s.own, file)
		}
	}
	s.takeFolders()
	holdsTests := func(file string) bool { return testcode.HasTests(file, read(file)) }
	for _, name := range testNames() {
		s.takeNamed(name, func(string) bool { return true }, nil)
	}
	for _, name := range doubtfulNames() {
		s.takeNamed(name, holdsTests, s.own)
	}
	// In a Rust source file only the tests are protected, so the pattern may match the other ones too.
	s.takeNamed("*.rs", holdsTests, nil)
	if len(s.Files) == 0 {
		s.takeUsual()
	}
	return s.Found
}

// takeFolders covers the folders of tests. Those of one name share a pattern where they can.
func (s *search) takeFolders() {
	byName := map[string][]string{}
	var all []string
	for _, f := range testFolders(s.own) {
		byName[f.name], all = append(byName[f.name], f.path), append(all, f.path)
	}
	others := map[string][]place{} // the parents of the folders with those names that hold no tests of ours
	for _, file := range slices.Concat(s.own, s.vendored) {
		if hasAncestorIn(all, file) {
			continue
		}
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			for name := range byName {
				if parent, matches := parentOf(dir, name); matches {
					others[name] = append(others[name], parent)
				}
			}
		}
	}
	var patterns []string
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if folders := byName[name]; len(folders) == 1 && !cmdline.Among(name, sureFolders) {
			patterns = append(patterns, pattern.Escape(folders[0])+"/**")
			continue
		}
		var parents []place
		for _, dir := range byName[name] {
			parent, _ := parentOf(dir, name)
			parents = append(parents, parent)
		}
		patterns = append(patterns, describe("", name+"/**", parents, others[name])...)
	}
	s.add(patterns, func(file string) bool { return hasAncestorIn(all, file) })
}

// parentOf returns what comes before name in the path of a folder, if the path ends with it.
func parentOf(dir, name string) (parent place, matches bool) {
	segments := placeOf(dir)
	at := len(segments) - 1 - strings.Count(name, "/")
	if at < 0 {
		return nil, false
	}
	matches, _ = path.Match(name, path.Join(segments[at:]...)) // The names are ours, and valid.
	return segments[:at], matches
}

// hasAncestorIn reports whether a file lies beneath one of some sorted folders.
func hasAncestorIn(folders []string, file string) bool {
	for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
		if _, found := slices.BinarySearch(folders, dir); found {
			return true
		}
	}
	return false
}

// takeNamed covers the files with a name that hold tests. It keeps clear of vendored
// files, and of those in avoid that hold none.
func (s *search) takeNamed(name string, holdsTests func(file string) bool, avoid []string) {
	isTest := func(file string) bool { return isNamed(file, name) && holdsTests(file) }
	var wanted, unwanted []place
	tests := map[string]bool{}
	for _, file := range s.own {
		if isTest(file) {
			wanted, tests[file] = append(wanted, placeOf(path.Dir(file))), true
		}
	}
	if len(wanted) == 0 {
		return
	}
	for _, file := range slices.Concat(s.vendored, avoid) {
		if isNamed(file, name) && !tests[file] {
			unwanted = append(unwanted, placeOf(path.Dir(file)))
		}
	}
	s.add(describe("", name, wanted, unwanted), func(file string) bool { return tests[file] })
}

// takeUsual names where the tests of the project's languages will be.
func (s *search) takeUsual() {
	for _, l := range languages() {
		var wanted, unwanted []place
		for _, file := range s.own {
			if l.reads(file) {
				wanted = append(wanted, placeOf(path.Dir(file)))
			}
		}
		for _, tail := range l.usual {
			unwanted = unwanted[:0]
			for _, file := range s.vendored {
				if pattern.Pattern("**/"+tail).Match(file, false) {
					unwanted = append(unwanted, placeOf(path.Dir(file)))
				}
			}
			s.add(describe("", tail, wanted, unwanted), func(string) bool { return false })
		}
	}
}

func (s *search) add(patterns []string, covers func(file string) bool) {
	for _, text := range patterns {
		if !slices.Contains(s.Patterns, text) {
			s.Patterns = append(s.Patterns, text)
		}
	}
	s.own = slices.DeleteFunc(s.own, func(file string) bool {
		isCovered := covers(file)
		if isCovered {
			s.Files = append(s.Files, file)
		}
		return isCovered
	})
	s.vendored = slices.DeleteFunc(s.vendored, covers)
}
