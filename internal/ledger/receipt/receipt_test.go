package receipt

import (
	"errors"
	"slices"
	"testing"

	"github.com/gatehouse/gatehouse/internal/git"
)

// A snapshot can fall between a receipt and its write. Earlier writes explain nothing.
func TestWhichReceiptsExplainAWrite(t *testing.T) {
	gitDir := t.TempDir()
	repo := &git.Repo{Root: t.TempDir(), GitDir: gitDir, CommonDir: gitDir}
	old, first, second := []byte("0"), []byte("1"), []byte("2")
	appendLines := func(lines ...[]byte) error { return Lines(repo, slices.All(lines)) }
	err := errors.Join(WriteFile(repo, "f", old), WriteFile(repo, "f", first), appendLines(old), appendLines(first, second))
	snapshot := Now(repo)
	if err := errors.Join(err, Personal.Write(repo, repo.Abs("f"), second)); err != nil {
		t.Fatal(err)
	}
	book := Since(repo, snapshot)
	for _, c := range []struct {
		before, after    []byte
		orPersonal, want bool
	}{
		{old, first, false, true}, {old, second, false, false}, {old, second, true, true},
		{old, []byte("3"), true, false}, {nil, old, true, false},
	} {
		if got := book.Explains("f", hash(c.before), hash(c.after), c.orPersonal); got != c.want {
			t.Errorf("Explains(%s to %s, orPersonal %t) = %t", c.before, c.after, c.orPersonal, got)
		}
	}
	if book.HasLine(old) || !book.HasLine(first) || !book.HasLine(second) {
		t.Errorf("the lines are not those of the last append: %v", book.lines)
	}
}
