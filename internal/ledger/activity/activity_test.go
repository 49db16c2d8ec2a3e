package activity

import (
	"encoding/json"
	"os"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gatehouse/gatehouse/internal/git"
)

func FuzzLine(f *testing.F) {
	f.Add("rm\t-rf\n\"x\"", `"a`, ".")
	f.Add("\xff", "", "caf\u00e9")
	f.Fuzz(func(t *testing.T, command, text, path string) {
		parse(command, nil)
		if max(len(command), len(text), len(path)) > maxField {
			return
		}
		e := Event{Time: time.UnixMilli(7), Kind: Refused, Command: command, Text: text, Paths: []string{path, "b"}}
		line := string(e.appendTo(nil)[1:])
		if got, ok := parse(line, nil); !ok || !reflect.DeepEqual(got, e) || strings.ContainsAny(line, "\r\n") {
			t.Errorf("%q reads as %+v", line, got)
		}
		var printed struct{ Command string }
		if err := json.Unmarshal(e.AppendJSON(nil), &printed); err != nil || printed.Command != string([]rune(command)) {
			t.Errorf("%s: %v", e.AppendJSON(nil), err)
		}
	})
}

func TestLogIsPrivateBoundedAndSurvivesATornWrite(t *testing.T) {
	dir := t.TempDir()
	repo := &git.Repo{Root: dir, GitDir: dir, CommonDir: dir}
	_, file := files(repo)
	expect := func(want ...string) {
		t.Helper()
		var got []string
		if err := Each(repo, func(e Event) { got = append(got, e.Text) }); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
	resize := func(change int64) {
		t.Helper()
		info, err := os.Stat(file)
		if err != nil || info.Mode().Perm() != 0o600 && runtime.GOOS != "windows" {
			t.Fatal(info, err)
		}
		if err := os.Truncate(file, info.Size()+change); err != nil {
			t.Fatal(err)
		}
	}
	Record(repo, Event{Kind: Used, Text: "first"}, Event{Kind: Used, Text: "torn", Command: "long"})
	resize(-4)
	Record(repo, Event{Kind: Used, Text: "second"})
	expect("first", "second")

	filler := Event{Kind: Used, Text: "filler", Paths: slices.Repeat([]string{strings.Repeat("x", maxField)}, maxPaths)}
	for range 20 {
		Record(repo, filler)
	}
	expect(slices.Repeat([]string{"filler"}, 11)...)
}
