package shell

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// analyzeAmong analyses a command in a repository whose folder src has so many files.
func analyzeAmong(t *testing.T, files int, command string) Report {
	t.Helper()
	dir := t.TempDir()
	for _, folder := range []string{".git", "src"} {
		if err := os.Mkdir(filepath.Join(dir, folder), 0o777); err != nil {
			t.Fatal(err)
		}
	}
	for n := range files {
		if err := os.WriteFile(filepath.Join(dir, "src", fmt.Sprint("f", n)), nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return Analyze(command, Host{Dir: dir, Getenv: func(string) string { return "" }})
}

func TestALoopOverFilesIsFollowedToItsEnd(t *testing.T) {
	report := analyzeAmong(t, 1000, `for f in src/*; do echo "$f"; sed -i s/a/b/ "$f"; done`)
	if len(report.Writes) != 1000 {
		t.Errorf("%d writes, want 1000", len(report.Writes))
	}
}

func TestALoopThatRepeatsItselfIsLeftForWhatFollows(t *testing.T) {
	report := analyzeAmong(t, 3, `for a in {1..900}; do for b in {1..900}; do echo >log; done; done; rm src/*`)
	removals := slices.DeleteFunc(slices.Clone(report.Writes), func(w Write) bool { return w.Kind != Remove })
	if len(report.Writes) > loopSteps || len(removals) != 3 {
		t.Errorf("%d writes, of which %d remove a file", len(report.Writes), len(removals))
	}
}

func TestAFolderIsCopiedIntoItselfOnce(t *testing.T) {
	if report := analyzeAmong(t, 3, "rsync -a . src/copy"); len(report.Writes) != 3 {
		t.Errorf("%d writes, want 3", len(report.Writes))
	}
}

func TestGitIsAskedOnceAboutALoop(t *testing.T) {
	report := analyzeAmong(t, 3, `for f in src/* src/f0 ../outside :!src/f1; do git checkout -- "$f"; done`)
	var got [][]string
	for _, change := range report.Git {
		got = append(got, change.Paths)
	}
	want := [][]string{{"src/f0", "src/f1", "src/f2"}, {"../outside"}, {":!src/f1"}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}
