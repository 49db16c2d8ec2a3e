package testfiles

import (
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
	"github.com/gatehouse/gatehouse/internal/pattern"
	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

// A language is how one language's projects name and place their tests.
type language struct {
	extensions string   // separated by spaces
	names      []string // of tests, wherever they are
	inFolder   []string // further names of tests in a folder of tests, besides those that runners look for
	usual      []string // where a project's first tests will probably be, beneath any folder
	// byFolder says that its runners take any file in a folder of tests, whatever its name.
	byFolder bool
}

const scripts, modules = ".{js,jsx,ts,tsx}", ".{mjs,cjs,mts,cts}"

func languages() []language {
	return []language{
		{extensions: ".go", names: []string{"*_test.go"}, usual: []string{"*_test.go"}},
		{
			extensions: ".py",
			names:      []string{"test_*.py", "*_test.py", "tests.py", "conftest.py"},
			inFolder:   []string{"*_tests.py", "tests_*.py", "unittest_*.py"},
			usual:      []string{"test_*.py"},
		},
		{
			extensions: ".js .jsx .ts .tsx .mjs .cjs .mts .cts",
			names: []string{
				"*.test" + scripts, "*.test" + modules, "*.spec" + scripts, "*.spec" + modules, "*_test" + scripts,
				"*.cy" + scripts, "*.e2e" + scripts, "*.e2e-spec.ts", "*.test-d.{ts,tsx}",
			},
			inFolder: []string{"*{-spec,_spec,Test,Spec}" + scripts, "test-*" + scripts},
			usual:    []string{"*.{test,spec}" + scripts},
			byFolder: true,
		},
		{extensions: ".rs", usual: []string{"*.rs"}, byFolder: true},
		{extensions: ".java .kt", usual: []string{"src/test/**"}},
		{
			extensions: ".rb",
			names:      []string{"*_spec.rb", "*_test.rb"},
			usual:      []string{"*_{spec,test}.rb"},
		},
	}
}

// testNames returns the names of tests and snapshots that lie beside the code.
func testNames() (names []string) {
	for _, l := range languages() {
		names = append(names, l.names...)
	}
	return append(names, "*.snap")
}

// doubtfulNames returns names that tests beside the code share with other files, so that the content decides.
func doubtfulNames() []string {
	return []string{"test.{js,mjs,cjs,ts}", "*-test" + scripts, "*{Test,Tests}.{java,kt}", "test_*.rb"}
}

func (l language) reads(file string) bool { return cmdline.Among(path.Ext(file), l.extensions) }

func (l language) namesATest(file string) bool {
	matches := func(name string) bool { return isNamed(file, name) }
	return testcode.IsNamedAsTest(path.Base(file)) ||
		slices.ContainsFunc(l.names, matches) || slices.ContainsFunc(l.inFolder, matches)
}

func isNamed(file, name string) bool { return pattern.Pattern(name).Match(path.Base(file), false) }

// isVendored reports whether a file is a copy of someone else's code.
func isVendored(file string) bool {
	const anywhere = "vendor _vendor vendored third_party third-party thirdparty 3rdparty node_modules " +
		"bower_components site-packages .venv .yarn godeps"
	const atTheRoot = "deps extern external" // Further down, these are ordinary names for a package.
	folders := strings.Split(strings.ToLower(path.Dir(file)), "/")
	return cmdline.Among(folders[0], atTheRoot) ||
		slices.ContainsFunc(folders, func(name string) bool { return cmdline.Among(name, anywhere) })
}

func isRegular(file string) bool {
	info, err := os.Lstat(file)
	return err == nil && info.Mode().IsRegular()
}
