package runners

import (
	"encoding/json"
	"go/build"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// A goEvent is a line of `go test -json`.
type goEvent struct{ Action, Package, ImportPath, FailedBuild, Test, Output string }

// A goPackage is what has been seen of one package so far.
type goPackage struct {
	files   []string          // its test files that build on this system
	fileOf  map[string]string // by the name of a test function
	running map[string]*strings.Builder
	output  strings.Builder
	crashed bool
	failed  bool // a test has
	culprit bool // one that was not planted has
}

var (
	goModuleLine = regexp.MustCompile(`(?m)^module\s+"?([^\s"]+)`)
	goFunction   = regexp.MustCompile(`(?m)^func ((?:Test|Example|Fuzz)[\pL\pN_]*)\(`)
	goOutcomes   = map[string]Outcome{"pass": Passed, "fail": Failed, "skip": Skipped}
)

func (r *reader) goEvents(text string) {
	testFiles := r.goTestFiles()
	packages, buildOutput := map[string]*goPackage{}, map[string]string{}
	for line := range strings.Lines(text) {
		var e goEvent
		if json.Unmarshal([]byte(line), &e) != nil {
			continue
		}
		if e.Package == "" {
			buildOutput[e.ImportPath] += e.Output
			continue
		}
		if packages[e.Package] == nil {
			packages[e.Package] = r.openGoPackage(testFiles[e.Package])
		}
		p := packages[e.Package]
		p.crashed = p.crashed || strings.HasPrefix(e.Output, "panic: ")
		if e.Test != "" {
			r.goTestEvent(p, e)
		} else if p.output.WriteString(e.Output); goOutcomes[e.Action] != "" {
			r.endGoPackage(p, e, buildOutput[e.FailedBuild])
		}
	}
}

func (r *reader) goTestEvent(p *goPackage, e goEvent) {
	if e.Action == "run" {
		p.running[e.Test] = &strings.Builder{}
	}
	output := p.running[e.Test]
	if output == nil || strings.HasPrefix(e.Test, "Benchmark") {
		delete(p.running, e.Test)
		return
	}
	if !strings.HasPrefix(e.Output, "=== ") {
		output.WriteString(e.Output)
	}
	if outcome, ends := goOutcomes[e.Action]; ends {
		function, _, isCase := strings.Cut(e.Test, "/")
		r.add(Test{p.fileOf[function], e.Test, outcome, output.String(), function, isCase})
		_, isPlanted := r.plantedIn(e.Test)
		p.failed = p.failed || outcome == Failed
		p.culprit = p.culprit || outcome == Failed && !isPlanted
		delete(p.running, e.Test)
	}
}

// endGoPackage marks the files of a package whose tests could not all run.
func (r *reader) endGoPackage(p *goPackage, e goEvent, buildOutput string) {
	unfinished := slices.Sorted(maps.Keys(p.running))
	for _, name := range unfinished {
		p.running[name].WriteString(EndedEarly)
		r.goTestEvent(p, goEvent{Action: "fail", Test: name})
	}
	if e.Action == "fail" && (!p.failed || p.crashed) || len(unfinished) > 0 {
		for _, file := range p.files {
			// If one of the project's tests has crashed it, a file whose planted test had its turn is whole.
			if !p.culprit || r.report.Planted[file] != Failed {
				r.broken(file, buildOutput+p.output.String())
			}
		}
		if len(p.files) == 0 {
			r.add(Test{Name: e.Package, Outcome: Failed, Output: buildOutput + p.output.String()})
		}
	}
}

// goTestFiles returns the tree's test files by the import path of their package.
func (r *reader) goTestFiles() map[string][]string {
	modules, files := map[string]string{}, map[string][]string{}
	for _, file := range r.tree.Files {
		if path.Base(file) == "go.mod" {
			if line := goModuleLine.FindStringSubmatch(r.source(file)); line != nil {
				modules[path.Dir(file)] = line[1]
			}
		}
	}
	for _, file := range r.tree.Files {
		if !strings.HasSuffix(file, "_test.go") {
			continue
		}
		dir, inModule := path.Dir(file), ""
		for ; modules[dir] == "" && dir != "."; dir = path.Dir(dir) {
			inModule = path.Join(path.Base(dir), inModule)
		}
		importPath := path.Join(modules[dir], inModule)
		files[importPath] = append(files[importPath], file)
	}
	return files
}

func (r *reader) openGoPackage(files []string) *goPackage {
	p := &goPackage{fileOf: map[string]string{}, running: map[string]*strings.Builder{}}
	for _, file := range files {
		builds, _ := build.Default.MatchFile(filepath.Join(r.tree.Dir, path.Dir(file)), path.Base(file))
		if builds {
			p.files = append(p.files, file)
		}
		for _, function := range goFunction.FindAllStringSubmatch(r.source(file), -1) {
			if builds || p.fileOf[function[1]] == "" { // The command may set build tags.
				p.fileOf[function[1]] = file
			}
		}
	}
	return p
}
