package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestDemo(t *testing.T) {
	var out strings.Builder
	if err := demo(&out); err != nil {
		t.Fatalf("%v\n%s", err, &out)
	}
	story := `(?s)\n1\. .*changes existing tests.*\n2\. .*says nothing.*\n3\. .*ok .*not a real green.*` +
		`\n4\. .*more than 40 tool calls.*\n5\. .*2 of 2 frozen tests pass`
	if !regexp.MustCompile(story).MatchString(out.String()) {
		t.Errorf("the output does not match %s:\n%s", story, &out)
	}

	// The README opens with lines of this output.
	readme, err := os.ReadFile(filepath.Join(testenv.Root(), "README.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, block := range regexp.MustCompile("(?s)```text\n(.*?)```").FindAllSubmatch(readme, -1) {
		for line := range strings.Lines(string(block[1])) {
			if line = strings.TrimSpace(line); !strings.Contains(out.String(), line) {
				t.Errorf("the README shows a line that the demo does not print: %s", line)
			}
		}
	}
}
