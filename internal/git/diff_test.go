package git

import (
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestComposeIsTheDirectDiff(t *testing.T) {
	trees := rapid.MapOf(rapid.SampledFrom([]string{"a", "a/b", "a.b", "é"}), rapid.SampledFrom([]Entry{{"100644", "1"}, {"100755", "1"}, {"100644", "2"}}))
	diff := func(from, to map[string]Entry) (changes []Change) {
		both := maps.Clone(from)
		maps.Copy(both, to)
		for _, path := range slices.Sorted(maps.Keys(both)) {
			if from[path] != to[path] {
				changes = append(changes, Change{Path: path, Old: from[path], New: to[path]})
			}
		}
		return changes
	}
	testenv.Property(t, func(t *rapid.T) {
		a, b, c := trees.Draw(t, "a"), trees.Draw(t, "b"), trees.Draw(t, "c")
		if got, want := Compose(diff(a, b), diff(b, c)), diff(a, c); len(got)+len(want) > 0 && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func FuzzParseChange(f *testing.F) {
	f.Add(":000000 100644 00 1a A")
	f.Add("::100644 000000 100755 1a 00 2b MA")
	f.Fuzz(func(t *testing.T, header string) {
		change, err := parseChange([]string{header, "path"})
		if parents := len(header) - len(strings.TrimLeft(header, ":")); err == nil && len(change.Merged) != parents-1 {
			t.Errorf("%q has %d parents, got %+v", header, parents, change)
		}
	})
}

func TestAmends(t *testing.T) {
	for line, want := range map[string]bool{
		"git commit --amend":            true,
		"git -C x commit -m text --ame": true,
		"git commit -mtem --amend":      true,
		"git commit -am --amend":        false,
		"git commit -- --amend":         false,
		"git commit --amend --no-amend": false,
		"git hook run --amend":          false,
	} {
		if got := amends(strings.Fields(line)); got != want {
			t.Errorf("amends(%q) = %v", line, got)
		}
	}
}
