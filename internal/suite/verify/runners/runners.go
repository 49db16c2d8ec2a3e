// Package runners gets results by name out of a test command, whatever scripts
// and package managers stand between the command and the runner.
//
// A probe reaches the runner through the environment. When the runner starts, the
// probe adds a test that must fail to each protected file. When it ends, the probe
// takes them out again, and hides the exit status of failed tests, so that the
// rest of the command runs and its status tells of everything else.
package runners

import (
	"path"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// A family is the runners that share a language and a probe. What steers each is in package harness.
type family struct {
	name       string
	runners    string // for people
	extensions string // of its test files, separated by spaces
	// programs are the runners that the probe reaches on every system, however a command names them.
	programs string
	// manifest is the file that shows that a tree uses the program which a script of ours stands in for.
	manifest string
	// plant returns a file with a failing test of that name added, or "" if the file holds no tests.
	plant func(text, name string) string
	// read adds a report file of this family to a report. It is nil if the probe writes records.
	read func(r *reader, text string)
}

var families = [...]family{
	{name: "python", runners: "pytest, unittest", extensions: ".py", programs: "pytest unittest", plant: plantPython},
	{
		name: "node", runners: "node:test, Jest, Vitest, Mocha", extensions: ".js .cjs .mjs .jsx .ts .cts .mts .tsx",
		programs: "jest vitest mocha", plant: plantJavaScript,
	},
	{name: "go", runners: "go test", extensions: ".go", manifest: "go.mod", plant: plantGo, read: (*reader).goEvents},
	{
		name: "cargo", runners: "cargo test", extensions: ".rs", manifest: "Cargo.toml",
		plant: plantRust, read: (*reader).cargoText,
	},
}

func familyOf(file string) (family, bool) {
	for _, f := range families {
		if f.reads(file) {
			return f, f.name != "go" || strings.HasSuffix(file, "_test.go")
		}
	}
	return family{}, false
}

// hidesProbe lists the programs and options that keep the probe's variables from a runner.
const hidesProbe = "docker docker-compose podman nerdctl kubectl ssh vagrant sudo nix nix-shell tox nox hatch " +
	"bazel pants turbo nx moon bun bunx deno -i -I -E"

// ShouldReport reports whether a command with these words would start a known runner on a file.
// If none then reports, something has taken the runner's place.
func ShouldReport(file string, words map[string]bool) bool {
	has := func(list string) bool {
		return slices.ContainsFunc(strings.Fields(list), func(word string) bool { return words[word] })
	}
	f, known := familyOf(file)
	return known && has(f.programs) && !has(hidesProbe)
}

// Known lists the runners whose results can be read by name.
func Known() string {
	var names []string
	for _, f := range families {
		names = append(names, f.runners)
	}
	return strings.Join(names, ", ")
}

// An Outcome is what became of a test.
type Outcome string

// The outcomes that a runner reports.
const (
	Passed  Outcome = "passed"
	Failed  Outcome = "failed"
	Skipped Outcome = "skipped" // also a todo, or an expected failure
)

// A Test is one result. Without a Name it stands for its whole File: a failed one could
// not be loaded or ended early. File may then be a folder, or empty for the whole run.
type Test struct {
	File    string  `json:"file"` // relative to the tree's root, or empty if it is not known
	Name    string  `json:"name"`
	Outcome Outcome `json:"outcome"`
	Output  string  `json:"output,omitempty"` // the tail, unless it passed
	// Declared is the name that the file spells, without what surrounds it or its parameters.
	Declared string `json:"declared,omitempty"`
	IsCase   bool   `json:"isCase,omitempty"` // it is one of the declared test's parameters or subtests
}

// A Report is what one run of the test command showed.
type Report struct {
	Exit    int
	Output  string   // the tail of all that the command printed
	Runners []string // the known ones that started
	Tests   []Test
	// Planted has the test files that a failing test could be added to, and its outcome if it was reported.
	Planted map[string]Outcome
	// Samples has, for each start of a runner, one file whose planted test failed.
	Samples []string
	Inputs  []string // the files and folders outside the tree that the runners are known to have used
	// Objected says that a runner failed though all its tests passed, apart from the planted ones.
	Objected bool
	// BuildFailed says that Exit and Output are those of a build that had to pass first.
	BuildFailed bool
}

// IsCode reports whether a file is in the language of a known runner.
func IsCode(file string) bool {
	return slices.ContainsFunc(families[:], func(f family) bool { return f.reads(file) })
}

func (f family) reads(file string) bool { return cmdline.Among(path.Ext(file), f.extensions) }
