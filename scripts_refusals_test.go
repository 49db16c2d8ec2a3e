package gatehouse_test

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

var (
	conditions     = regexp.MustCompile(`^(\[\S+\] +)+`)
	expectsFailure = regexp.MustCompile(`^(! +exec|exits +[1-9]\d*) `)
	runsProgram    = regexp.MustCompile(`^(! +)?(exec|exits|wait)\b`)
	// A negated check does not count, since a crash passes it too.
	checksOutput = regexp.MustCompile(`^(stdout|stderr|cmp(env)? +(stdout|stderr)) `)
)

// A crash exits with a code other than 0, as a refusal does: a panic's is 2. So a
// script that expects such a code must also check what the program said.
func TestScriptsCheckTheMessageOfEachFailure(t *testing.T) {
	scripts, err := filepath.Glob("testdata/scripts/*/*.txtar")
	if err != nil || len(scripts) == 0 {
		t.Fatalf("found no scripts: %v", err)
	}
	for _, script := range scripts {
		data, err := os.ReadFile(script)
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(string(txtar.Parse(data).Comment), "\n")
		for _, number := range uncheckedFailures(lines) {
			t.Errorf("%s:%d: follow this with a stdout or stderr check: %s", script, number, lines[number-1])
		}
	}
}

// uncheckedFailures returns the numbers of the lines that expect a program to
// fail, and whose output nothing checks before the next program runs.
func uncheckedFailures(lines []string) []int {
	var unchecked []int
	waiting := false
	for i, line := range lines {
		command := conditions.ReplaceAllString(strings.TrimSpace(line), "")
		switch {
		case runsProgram.MatchString(command):
			if waiting = expectsFailure.MatchString(command); waiting {
				unchecked = append(unchecked, i+1)
			}
		case waiting && checksOutput.MatchString(command):
			unchecked, waiting = unchecked[:len(unchecked)-1], false
		}
	}
	return unchecked
}

func TestUncheckedFailures(t *testing.T) {
	lines := []string{
		"exits 2 agb", "! stdout .", "stderr frozen",
		"[unix] ! exec git commit", "! stderr panic",
		"exits 0 agb", "stdout done",
		"exits 1 agb", "cmp stdout want",
		"exits 1 agb",
	}
	if got, want := uncheckedFailures(lines), []int{4, 10}; !slices.Equal(got, want) {
		t.Errorf("lines %v, want %v", got, want)
	}
}
