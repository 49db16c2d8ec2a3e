package runners

import (
	"encoding/json"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/git"
)

const (
	tailLines = 30
	tailBytes = 3000
)

// A reader gathers the report files of one run.
type reader struct {
	*Probe
	report    Report
	positions map[[2]string]int // of each test in the report, by file and name
	sampled   bool              // the present report file has given its sample
}

// Read returns what the last run reported.
func (p *Probe) Read(exit int, output string) (Report, error) {
	r := &reader{Probe: p, positions: map[[2]string]int{}}
	r.report = Report{Exit: exit, Output: Tail(output), Planted: map[string]Outcome{}}
	for _, file := range p.planted {
		r.report.Planted[file] = ""
	}
	entries, err := os.ReadDir(p.path("reports"))
	if err != nil {
		return Report{}, err
	}
	for _, entry := range entries {
		text, err := os.ReadFile(p.path("reports/" + entry.Name()))
		if err != nil {
			return Report{}, err
		}
		r.sampled = false
		r.readFile(entry.Name(), string(text))
	}
	if err := r.junit(); err != nil {
		return Report{}, err
	}
	for _, list := range []*[]string{&r.report.Runners, &r.report.Inputs, &r.report.Samples} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	slices.SortStableFunc(r.report.Tests, func(a, b Test) int { return strings.Compare(a.File, b.File) })
	return r.report, nil
}

func (r *reader) readFile(name, text string) {
	kind, rest, _ := strings.Cut(name, "-")
	switch kind {
	case "probe":
		r.records(text)
	case "started":
		r.report.Runners = append(r.report.Runners, rest)
	}
	for _, f := range families {
		if f.name == kind && f.read != nil {
			r.report.Runners = append(r.report.Runners, f.runners)
			f.read(r, text)
		}
	}
}

// A record is a line that the probes for Python and Node write.
type record struct {
	Test
	Event  string   `json:"event"`
	Runner string   `json:"runner"`
	Inputs []string `json:"inputs"`
}

func (r *reader) records(text string) {
	ended := false
	for line := range strings.Lines(text) {
		var rec record
		if json.Unmarshal([]byte(line), &rec) != nil {
			continue // The process ended in the middle of it.
		}
		rec.File, _ = git.Within(r.tree.SeenAt, rec.File)
		rec.File = r.sourceOf(rec.File)
		switch rec.Event {
		case "start":
			r.report.Runners = append(r.report.Runners, rec.Runner)
		case "test":
			r.add(rec.Test)
		case "broken":
			r.broken(rec.File, rec.Output)
		case "objected":
			r.report.Objected = true
		case "end":
			ended = true
			r.addInputs(rec.Inputs)
		}
	}
	if !ended {
		r.broken("", r.report.Output+"\n"+EndedEarly)
	}
}

// sourceOf returns the test file that a compiler turned into the one that ran, or else that one.
// Nothing was planted in it, since the compiler ran first.
func (r *reader) sourceOf(file string) string {
	if _, isSource := slices.BinarySearch(r.tree.Files, file); isSource || !strings.HasSuffix(file, "js") {
		return file
	}
	source, longest := file, 0
	built := strings.Split(strings.TrimSuffix(file, path.Ext(file)), "/")
	for _, candidate := range r.Plant {
		parts := strings.Split(strings.TrimSuffix(candidate, path.Ext(candidate)), "/")
		if shared := sharedEnd(parts, built); shared > longest {
			source, longest = candidate, shared
		}
	}
	delete(r.report.Planted, source)
	return source
}

// sharedEnd returns how many last items two lists have in common.
func sharedEnd(a, b []string) (n int) {
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}

// EndedEarly ends the output of a run that stopped before the runner had finished.
const EndedEarly = "The runner did not finish."

func (r *reader) addInputs(paths []string) {
	for _, path := range paths {
		_, inTree := git.Within(r.tree.SeenAt, path)
		_, isOurs := git.Within(r.Home, path)
		if filepath.IsAbs(path) && !inTree && !isOurs {
			r.report.Inputs = append(r.report.Inputs, path)
		}
	}
}

func (r *reader) broken(file, output string) {
	r.add(Test{File: file, Outcome: Failed, Output: output})
}

// plantedIn returns the file of a planted test.
func (r *reader) plantedIn(name string) (file string, isPlanted bool) {
	const digits = 8
	at := strings.LastIndex(name, r.Mark)
	if end := at + len(r.Mark) + digits; at >= 0 && end <= len(name) {
		file, isPlanted = r.planted[name[at:end]]
	}
	return file, isPlanted
}

// add keeps the worse outcome of two tests with one name. For a planted test that is to pass.
func (r *reader) add(t Test) {
	if file, isPlanted := r.plantedIn(t.Name); isPlanted {
		if t.Outcome != Skipped && r.report.Planted[file] != Passed {
			r.report.Planted[file] = t.Outcome
		}
		if t.Outcome == Failed && !r.sampled {
			r.sampled, r.report.Samples = true, append(r.report.Samples, file)
		}
		return
	}
	if t.Output = Tail(t.Output); t.Outcome == Passed {
		t.Output = ""
	}
	key := [2]string{t.File, t.Name}
	switch at, known := r.positions[key]; {
	case !known:
		r.positions[key] = len(r.report.Tests)
		r.report.Tests = append(r.report.Tests, t)
	case t.Outcome == Failed && r.report.Tests[at].Outcome != Failed, r.report.Tests[at].Outcome == Passed:
		r.report.Tests[at] = t
	}
}

var (
	colour = regexp.MustCompile("\x1b\\[[0-9;]*[A-Za-z]")
	// A runner's own stack frames would push the message out of the tail.
	foreignFrame = regexp.MustCompile(`(?m)^\s+at .*(node:|node_modules|<anonymous>\)).*\n?`)
)

// Tail returns the end of some output, without colours.
func Tail(text string) string {
	text = foreignFrame.ReplaceAllString(colour.ReplaceAllString(text[max(0, len(text)-8*tailBytes):], ""), "")
	lines := strings.Split(strings.TrimRight(text[max(0, len(text)-tailBytes):], " \t\r\n"), "\n")
	return strings.ToValidUTF8(strings.Join(lines[max(0, len(lines)-tailLines):], "\n"), "")
}
