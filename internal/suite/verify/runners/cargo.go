package runners

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Stable Cargo has no report for programs, so its text is read.
var (
	cargoTarget = regexp.MustCompile(`(?m)^ +(?:Running (?:unittests )?(\S+) \(.*?([\w-]+)-\w+(?:\.exe)?\)|Doc-tests .*)$`)
	// With one thread and no capture, what a test prints comes between its name and its outcome.
	cargoResult  = regexp.MustCompile(`(?ms)test (\S+(?: - [^\n]*?)?) \.\.\. (?:.*?\n)??(ok|FAILED|ignored)\b`)
	cargoSuffix  = regexp.MustCompile(` \(line \d+\)| - should panic| - compile( fail)?$`)
	cargoOutcome = map[string]Outcome{"ok": Passed, "FAILED": Failed, "ignored": Skipped}
)

func (r *reader) cargoText(text string) {
	text = colour.ReplaceAllString(text, "")
	starts := cargoTarget.FindAllStringIndex(text, -1)
	if strings.Contains(text, "error: could not compile") && starts == nil {
		r.broken("", text)
	}
	for i, start := range starts {
		end := len(text)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		header := cargoTarget.FindStringSubmatch(text[start[0]:start[1]])
		r.cargoTarget(header[1], header[2], text[start[1]:end])
	}
}

// cargoTarget reads the output of one test program. Its source is named relative to its crate.
func (r *reader) cargoTarget(source, program, text string) {
	listing, details, _ := strings.Cut(text, "\nfailures:\n")
	results := cargoResult.FindAllStringSubmatch(listing, -1)
	root := r.rustRoot(source, program, results)
	for _, result := range results {
		name := cargoSuffix.ReplaceAllString(result[1], "")
		modules := strings.Split(name, "::")
		t := Test{Name: name, Outcome: cargoOutcome[result[2]]}
		if root != "" {
			t.File, t.Declared = r.rustModule(root, modules[:len(modules)-1]), modules[len(modules)-1]
		}
		if t.Outcome == Failed {
			_, t.Output, _ = strings.Cut(details, "---- "+strings.TrimSuffix(result[1], " - should panic")+" stdout ----\n")
			t.Output, _, _ = strings.Cut(t.Output, "\n---- ")
			t.Output, _, _ = strings.Cut(t.Output, "\nfailures:\n")
		}
		r.add(t)
	}
	if strings.Contains(text, "\nrunning ") && !strings.Contains(text, "test result: ") {
		r.broken(root, text+"\n"+EndedEarly)
	}
}

// rustRoot tells the crates of a workspace apart: by a planted test, by the program's name, or by its tests.
func (r *reader) rustRoot(source, program string, results [][]string) (best string) {
	bestScore := -1
	for _, file := range r.tree.Files {
		crate, matches := strings.CutSuffix("/"+file, "/"+source)
		if !matches || source == "" {
			continue
		}
		manifest := strings.ReplaceAll(r.source(path.Join(".", crate, "Cargo.toml")), "-", "_")
		score, text := 0, r.source(file)
		if strings.Contains(manifest, `name = "`+program+`"`) {
			score += len(results) + 1
		}
		for _, result := range results {
			if planted, _ := r.plantedIn(result[1]); planted == file {
				return file
			}
			if strings.Contains(text, "fn "+result[1][strings.LastIndex(result[1], ":")+1:]+"(") {
				score++
			}
		}
		if score > bestScore {
			best, bestScore = file, score
		}
	}
	return best
}

// rustModule returns the file that holds a module of the crate whose root is given.
func (r *reader) rustModule(root string, modules []string) (file string) {
	dir := path.Dir(root)
	for _, module := range modules {
		dir = path.Join(dir, module)
		for _, candidate := range []string{dir + ".rs", dir + "/mod.rs"} {
			if _, exists := slices.BinarySearch(r.tree.Files, candidate); exists {
				file = candidate
			}
		}
	}
	return cmp.Or(file, root)
}
