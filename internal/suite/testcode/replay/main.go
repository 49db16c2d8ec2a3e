// Command replay measures the reader of tests on a real repository, which it only reads.
//
//	go run ./internal/suite/testcode/replay [-v] [-commits N] [-seed N] [-format COMMAND]... REPOSITORY
//
// It replays the history, weakens the present tests in seeded ways, and runs each
// formatter in a folder with a copy of them. docs/tests.md has the method and the results.
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

var verbose = flag.Bool("v", false, "print each case that is judged wrongly")

func main() {
	log.SetFlags(0)
	commits := flag.Int("commits", 1000, "how many of the latest commits to replay")
	mutants := flag.Int("mutants", 150, "how many assertions to weaken in each way")
	seed := flag.Uint64("seed", 1, "chooses the assertions")
	var formatters []string
	flag.Func("format", "a shell `command` that formats the files beneath its folder", func(command string) error {
		formatters = append(formatters, command)
		return nil
	})
	if flag.Parse(); flag.NArg() != 1 {
		log.Fatal("usage: replay [flags] REPOSITORY")
	}
	repo := openRepository(flag.Arg(0))
	files := repo.testFiles()
	checkParsing(files)
	replayHistory(repo, *commits)
	mutate(files, *mutants, *seed)
	for _, command := range formatters {
		format(files, command)
	}
}

// A tally counts the cases of one kind, and those that are judged as they should be.
type tally struct{ right, all int }

func (t *tally) count(isRight bool, format string, details ...any) {
	if t.all++; isRight {
		t.right++
	} else if *verbose {
		fmt.Printf("  "+format+"\n", details...)
	}
}

func (t *tally) print(what string) { fmt.Printf("%d\t%d\t%s\n", t.right, t.all, what) }

func checkParsing(files map[string][]byte) {
	var parsed tally
	for _, path := range slices.Sorted(maps.Keys(files)) {
		longer := append(slices.Clone(files[path]), '\n')
		changes, err := testcode.Compare(testcode.Edit{Path: path, Before: files[path], After: longer})
		parsed.count(err == nil && len(changes) == 0, "%s: %v", path, syntaxError(path, files[path]))
	}
	parsed.print("files parse")
}

func syntaxError(path string, content []byte) error {
	_, err := testcode.Compare(testcode.Edit{Path: path, Before: []byte("test\n"), After: content})
	return err
}

func format(files map[string][]byte, command string) {
	dir := must(os.MkdirTemp("", "replay-"))
	defer os.RemoveAll(dir)
	for path, content := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777))
		check(os.WriteFile(filepath.Join(dir, path), content, 0o666))
	}
	formatter := exec.Command("sh", "-c", command)
	formatter.Dir = dir
	_ = formatter.Run() // It may fail on some files. Only those that it rewrote are counted.
	var passed tally
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if after := must(os.ReadFile(filepath.Join(dir, path))); !slices.Equal(after, files[path]) {
			changes, err := testcode.Compare(testcode.Edit{Path: path, Before: files[path], After: after})
			passed.count(err == nil && len(changes) == 0, "%s: %s", path, describe(changes, err, after))
		}
	}
	passed.print("reformatted files pass: " + command)
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
