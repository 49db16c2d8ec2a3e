package main

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"

	"github.com/gatehouse/gatehouse/internal/suite/testcode"
)

var testPath = regexp.MustCompile(`(^|/)(test_[^/]*\.py|[^/]*_test\.(py|go|rb)|[^/]*_spec\.rb|(spec|test)_[^/]*\.rb|` +
	`[^/]*\.(test|spec)\.[cm]?[jt]sx?|(test|__tests__)/[^/]*\.[cm]?[jt]sx?|[^/]*Tests?\.(java|kt)|[^/]*\.rs)$`)

// A repository gives out the objects of a git repository, which may be bare.
type repository struct {
	dir      string
	requests io.Writer
	answers  *bufio.Reader
}

func openRepository(dir string) *repository {
	batch := exec.Command("git", "-C", dir, "cat-file", "--batch")
	r := &repository{dir, must(batch.StdinPipe()), bufio.NewReader(must(batch.StdoutPipe()))}
	check(batch.Start())
	return r
}

func (r *repository) git(args ...string) string {
	return string(must(exec.Command("git", append([]string{"-C", r.dir}, args...)...).Output()))
}

// blob returns an object's content, or nil if there is no such object.
func (r *repository) blob(id string) []byte {
	must(fmt.Fprintln(r.requests, id))
	var size int
	if _, err := fmt.Sscanf(must(r.answers.ReadString('\n')), id+" blob %d", &size); err != nil {
		return nil
	}
	content := make([]byte, size+len("\n"))
	must(io.ReadFull(r.answers, content))
	return content[:size]
}

// testFiles returns the test files of HEAD, by path.
func (r *repository) testFiles() map[string][]byte {
	files := map[string][]byte{}
	for line := range strings.Lines(r.git("ls-tree", "-r", "HEAD")) {
		entry, path, _ := strings.Cut(strings.TrimSpace(line), "\t")
		if !testPath.MatchString(path) {
			continue
		}
		content := r.blob(strings.Fields(entry)[2])
		if content != nil && (!strings.HasSuffix(path, ".rs") || strings.Contains(string(content), "test]")) {
			files[path] = content
		}
	}
	return files
}

// A commit is the edits that one commit makes to test files.
type commit struct {
	id    string
	edits []testcode.Edit
}

// commits calls visit with each of the latest commits that is no merge.
func (r *repository) commits(count int, visit func(commit)) {
	log := r.git("log", "--no-merges", "--raw", "--no-abbrev", "--no-renames", "--format=%x00%h",
		fmt.Sprint("-", count))
	for entry := range strings.SplitSeq(log, "\x00") {
		id, lines, _ := strings.Cut(entry, "\n")
		c := commit{id: id[:min(len(id), 10)]}
		for line := range strings.Lines(lines) {
			if sides, path, _ := strings.Cut(strings.TrimSpace(line), "\t"); testPath.MatchString(path) {
				fields := strings.Fields(sides)
				before, after := r.blob(fields[2]), r.blob(fields[3])
				c.edits = append(c.edits, testcode.Edit{Path: path, Before: before, After: after})
			}
		}
		visit(c)
	}
}
