package testcode

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A sample is a test file and edits of it, from testdata. Each edit is a line
// "RESULT: OLD ~> NEW", where an OLD of $ is the end of the file.
type sample struct {
	path, source string
	edits        []string
}

func samples(t testing.TB) []sample {
	files, _ := filepath.Glob("testdata/*.txt")
	var list []sample
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		first, rest, _ := strings.Cut(plainText(data), "\n")
		source, edits, _ := strings.Cut(rest, "-- edits --\n")
		list = append(list, sample{strings.TrimPrefix(first, "file "), source, strings.Split(strings.TrimSpace(edits), "\n")})
	}
	return list
}

func (s sample) apply(t testing.TB, edit string) (after, want string) {
	want, edit, _ = strings.Cut(strings.ReplaceAll(edit, `\n`, "\n"), ": ")
	old, now, _ := strings.Cut(edit, " ~>")
	if now = strings.TrimPrefix(now, " "); old == "$" {
		return s.source + now + "\n", want
	}
	if !strings.Contains(s.source, old) {
		t.Fatalf("%s does not hold %q", s.path, old)
	}
	return strings.Replace(s.source, old, now, 1), want
}

func result(changes []Change, err error) string {
	if err != nil {
		return "broken"
	}
	var list []string
	for _, c := range changes {
		list = append(list, fmt.Sprintf("%s, %d, %s", c.Test, c.Line, c.How))
	}
	if list == nil {
		return "grows"
	}
	return strings.Join(list, "; ")
}

func TestEdits(t *testing.T) {
	for _, s := range samples(t) {
		for _, edit := range s.edits {
			after, want := s.apply(t, edit)
			for _, saved := range []string{after, "\ufeff" + strings.ReplaceAll(after, "\n", "\r\n")} {
				if got := result(Compare(Edit{Path: s.path, Before: []byte(s.source), After: []byte(saved)})); got != want {
					t.Errorf("%s: %s\n\tgot %s", s.path, edit, got)
					break
				}
			}
		}
	}
}
