package runners

import (
	"fmt"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const mark = "z0000"

// read installs a probe in a tree of files, and reads one report as if a runner had left it.
func read(t *testing.T, files map[string]string, name, text string) Report {
	t.Helper()
	tree := Tree{Dir: t.TempDir(), SeenAt: "/project", Files: slices.Sorted(maps.Keys(files))}
	for file, content := range files {
		path := filepath.Join(tree.Dir, file)
		if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	probe, err := Install(t.TempDir(), tree, Plan{Plant: tree.Files, Mark: mark})
	if err != nil {
		t.Fatal(err)
	}
	if err := probe.write("reports/"+name, []byte(text)); err != nil {
		t.Fatal(err)
	}
	report, err := probe.Read(0, "")
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func outcomes(r Report) (text string) {
	for _, t := range r.Tests {
		text += fmt.Sprintf("%s|%s|%s\n", t.File, t.Name, t.Outcome)
	}
	return text
}

var crate = map[string]string{"src/lib.rs": "", "src/ops.rs": "", "tests/a.rs": "#[test]\nfn slow() {}"}

const cargoOutput = `     Running unittests src/lib.rs (target/debug/deps/calc-0a1b)

running 3 tests
test ops::tests::adds ... printed
by the test
ok
test ops::tests::panics - should panic ... FAILED
test later ... ignored, not yet

failures:

---- ops::tests::panics stdout ----
no panic

test result: FAILED. 1 passed; 1 failed; 1 ignored
     Running tests/a.rs (target/debug/deps/a-0a1b)

running 1 test
   Doc-tests calc

running 1 test
test src/lib.rs - neg (line 5) ... ok

test result: ok. 1 passed
`

func TestCargoText(t *testing.T) {
	want := `|src/lib.rs - neg|passed
src/lib.rs|later|skipped
src/ops.rs|ops::tests::adds|passed
src/ops.rs|ops::tests::panics|failed
tests/a.rs||failed
`
	if got := outcomes(read(t, crate, "cargo-1", cargoOutput)); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

var module = map[string]string{"go.mod": "module m\n", "a/a_test.go": "package a\n\nfunc TestA(t *testing.T) {}\n"}

const goOutput = `{"Action":"run","Package":"m/a","Test":"TestA"}
{"Action":"run","Package":"m/a","Test":"TestA/x"}
{"Action":"pass","Package":"m/a","Test":"TestA/x"}
{"Action":"pass","Package":"m/a"}
`

func TestAGoTestThatNeverEndsHasFailed(t *testing.T) {
	want := "a/a_test.go|TestA/x|passed\na/a_test.go|TestA|failed\na/a_test.go||failed\n"
	if got := outcomes(read(t, module, "go-1", goOutput)); got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestOfTwoTestsWithOneNameTheWorseCounts(t *testing.T) {
	for _, order := range [][]Outcome{{Passed, Failed, Skipped}, {Failed, Passed}, {Skipped, Failed, Passed}} {
		var text string
		for _, outcome := range order {
			text += fmt.Sprintf(`{"event":"test","name":"a","outcome":%q}`+"\n", outcome)
		}
		if got := outcomes(read(t, nil, "probe-1", text+`{"event":"end"}`)); got != "|a|failed\n" {
			t.Errorf("%v gave %s", order, got)
		}
	}
}

func TestAPlantedGoFileParses(t *testing.T) {
	planted := plantGo("package a\n\nimport (\n\tgt \"testing\"\n\t\"github.com/stretchr/testify/require\"\n)\n\n"+
		"func TestA(t *gt.T) { require.Equal(t, 1, 1) } // no final newline", mark)
	if _, err := parser.ParseFile(token.NewFileSet(), "", planted, 0); err != nil {
		t.Error(err)
	}
	if !strings.Contains(planted, "(t *gt.T) { require.Equal(t, 1, 2) }") {
		t.Errorf("the file's assertion is not tried:\n%s", planted)
	}
}

func FuzzReports(f *testing.F) {
	f.Add(cargoOutput)
	f.Add(goOutput)
	f.Add(`{"event":"test","file":"/project/dist/a.js","name":"z0000"}`)
	f.Fuzz(func(t *testing.T, text string) {
		for name, files := range map[string]map[string]string{"cargo-1": crate, "go-1": module, "probe-1": nil} {
			for _, test := range read(t, files, name, text).Tests {
				if len(test.Output) > tailBytes {
					t.Errorf("%s kept %d bytes of output", name, len(test.Output))
				}
			}
		}
	})
}

func FuzzJUnit(f *testing.F) {
	f.Add(`<testsuites><testsuite file="a/B.java"><testcase classname="a.B$C" name="c[1]">` +
		`<failure message="no">text</failure></testcase><testcase name="d()"><skipped/></testcase></testsuite></testsuites>`)
	tree := Tree{Dir: f.TempDir(), Files: []string{"a/B.java"}}
	probe, err := Install(f.TempDir(), tree, Plan{Mark: mark, JUnit: "report.xml"})
	if err != nil {
		f.Fatal(err)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(tree.Dir, "report.xml"), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		report, _ := probe.Read(0, "") // Most text is not XML, and gives no tests.
		for _, test := range report.Tests {
			if test.File != "" && test.File != tree.Files[0] || len(test.Output) > tailBytes {
				t.Errorf("got %+v", test)
			}
		}
	})
}
