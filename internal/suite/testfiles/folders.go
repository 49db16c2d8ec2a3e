package testfiles

import (
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

const (
	// Folders with these names hold only tests, or what tests compare with.
	sureFolders = "__tests__ __test__ __snapshots__ __fixtures__ __mocks__ testdata"
	// Folders with these names may also be a part of the product, such as a command called test.
	likelyFolders = "test tests spec specs e2e javatests integration_tests integration-tests unit_tests testsuite testing"
	// Folders with these names belong to the tests beside them, if there are any.
	dataFolders = "fixtures test-fixtures snapshots golden"
	// These files mark the root of a package.
	manifests = "package.json deno.json Cargo.toml go.mod pyproject.toml setup.py setup.cfg requirements.txt " +
		"Gemfile Rakefile pom.xml build.xml build.gradle build.gradle.kts"
)

// A folder is one whose name suggests tests, with a count of what lies beneath it.
type folder struct {
	path, name string // the name is the end of the path, such as "tests" or "src/test"

	code, named   int  // source files, and those of them that are named as tests
	runnable      bool // some are in a language whose runners go by the folder alone
	onJVM, inRust bool
}

// testFolders returns the outermost folders that hold tests, sorted by path.
func testFolders(files []string) []*folder {
	candidates, packageRoots := map[string]*folder{}, map[string]bool{".": true}
	known, hasTests := languages(), map[string]bool{}
	for _, file := range files {
		if cmdline.Among(path.Base(file), manifests) {
			packageRoots[path.Dir(file)] = true
		}
		// Beside Python's tests, a folder of fixtures is usually the application's own first data.
		isTest := func(l language) bool { return l.reads(file) && !l.reads(".py") && l.namesATest(file) }
		if slices.ContainsFunc(known, isTest) {
			hasTests[path.Dir(file)] = true
		}
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			name := suggestiveName(dir)
			if name == "" {
				continue
			}
			if candidates[dir] == nil {
				candidates[dir] = &folder{path: dir, name: name}
			}
			candidates[dir].count(file, known)
		}
	}
	var found []*folder
	var paths []string
	for _, dir := range slices.Sorted(maps.Keys(candidates)) {
		f, parent := candidates[dir], path.Dir(dir)
		if !hasAncestorIn(paths, dir) && f.holdsTests(packageRoots[parent], hasTests[parent]) {
			found, paths = append(found, f), append(paths, dir)
		}
	}
	return found
}

// suggestiveName returns the end of a folder's path if that suggests tests, or "".
func suggestiveName(dir string) string {
	name := path.Base(dir)
	isSourceSet := path.Base(path.Dir(dir)) == "src"
	switch {
	case strings.Contains("/"+dir, "/src/main/"):
		return ""
	case isSourceSet && cmdline.Among(name, "test it testFixtures"):
		return "src/" + name
	case isSourceSet && strings.HasSuffix(name, "Test"): // Gradle's, such as jvmTest and androidTest.
		return "src/*Test"
	case cmdline.Among(name, sureFolders), cmdline.Among(name, dataFolders),
		cmdline.Among(strings.ToLower(name), likelyFolders):
		return name
	}
	return ""
}

func (f *folder) count(file string, known []language) {
	at := slices.IndexFunc(known, func(l language) bool { return l.reads(file) })
	if at < 0 || path.Base(file) == "__init__.py" {
		return
	}
	f.code++
	if known[at].namesATest(file) {
		f.named++
	}
	f.runnable = f.runnable || known[at].byFolder
	f.onJVM = f.onJVM || known[at].reads(".java")
	f.inRust = f.inRust || known[at].reads(".rs")
}

func (f *folder) holdsTests(atPackageRoot, besideTests bool) bool {
	switch {
	case cmdline.Among(f.name, sureFolders), f.onJVM && strings.HasPrefix(f.name, "src/"):
		return true
	case cmdline.Among(f.name, dataFolders):
		return besideTests && f.code == 0
	case f.name == "tests" && f.inRust: // A module of tests, which may lie anywhere in src.
		return true
	case atPackageRoot && f.name != "testing": // A folder called spec may also hold a specification, and its tools.
		return f.named > 0 || f.runnable && !cmdline.Among(strings.ToLower(f.name), "spec specs")
	}
	return f.named*2 > f.code // Where each test lies beside its code, half of the files are tests.
}
