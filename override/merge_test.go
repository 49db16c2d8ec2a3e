package override

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/testsupport/testenv"
)

func TestEveryFormOfConflictMendsToTheSameChain(t *testing.T) {
	l := scratch(t, "")
	testenv.Property(t, func(t *rapid.T) {
		l.Key = rapid.SampledFrom([]string{"", sampleKey}).Draw(t, "key")
		draw := func(side string) []string {
			// Equal reasons in one millisecond make entries of equal content.
			return rapid.SliceOfN(rapid.SampledFrom([]string{side + "1", side + "2"}), 0, 4).Draw(t, side)
		}
		inBase, inOurs, inTheirs := draw("base"), draw("ours"), draw("theirs")
		base := grown(t, nil, l.Key, inBase...)
		ours, theirs := grown(t, base, l.Key, inOurs...), grown(t, base, l.Key, inTheirs...)

		merged, err := l.merge(RootFile, base, [][]byte{ours, theirs})
		must(t, err)
		all := slices.Concat(inBase, inOurs, inTheirs)
		wantChain(t, historyOfLines(merged), l.Key, len(all), all...)
		if !bytes.HasPrefix(merged, ours) || len(historyOfLines(theirs).Without(historyOfLines(merged)).Entries()) > 0 {
			t.Fatalf("an entry changed in:\n%s", merged)
		}
		if again, err := l.merge(RootFile, nil, [][]byte{merged, theirs, ours}); err != nil || !bytes.Equal(again, merged) {
			t.Fatalf("merging again gave %v:\n%s", err, again)
		}
		if len(inOurs) == 0 || len(inTheirs) == 0 {
			return
		}
		for _, conflict := range [][]byte{
			hashchain.WithConflict(ours, theirs),
			bytes.ReplaceAll(hashchain.WithConflict(ours, theirs), []byte("\n"), []byte("\r\n")),
			slices.Concat(ours, theirs[len(base):]),
			slices.Concat(ours, theirs),
		} {
			l.store(t, RootFile, string(conflict))
			_, err := l.Mend()
			if got := l.load(t, RootFile); err != nil || got != string(merged) {
				t.Fatalf("%v; mended\n%s\nto\n%s", err, conflict, got)
			}
		}
	})
}

func TestMergeNeverSignsWhatItCannotVerify(t *testing.T) {
	signed := func(reason string) []byte { return grown(t, nil, sampleKey, reason) }
	edit := func(text []byte) []byte { return bytes.Replace(text, []byte("theirs"), []byte("forged"), 1) }
	cutOver := []byte(sample(t, "segmented", "").load(t, RootFile))
	beforeCutover := []byte(sample(t, "signed", "").load(t, RootFile))
	for _, test := range []struct {
		name, key    string
		ours, theirs []byte
		want         string
	}{
		{"no key", "", signed("ours"), signed("theirs"), "is not set"},
		{"wrong key", "other", signed("ours"), grown(t, nil, "other", "theirs"), "does not verify"},
		{"forged", sampleKey, signed("ours"), edit(signed("theirs")), "does not verify"},
		{"unsigned", sampleKey, signed("ours"), grown(t, nil, "", "theirs"), "nothing vouches"},
		{"edited", "", grown(t, nil, "", "ours"), edit(grown(t, nil, "", "theirs", "next")), "one side is broken, line 2"},
		{"root frozen by us", sampleKey, cutOver, grown(t, beforeCutover, sampleKey, "late"), "moved to segments"},
		{"root frozen by them", sampleKey, grown(t, beforeCutover, sampleKey, "late"), cutOver, "moved to segments"},
	} {
		t.Run(test.name, func(t *testing.T) {
			l := scratch(t, test.key)
			for name, text := range map[string][]byte{"base": nil, "ours": test.ours, "theirs": test.theirs} {
				l.store(t, name, string(text))
			}
			err := l.MergeFiles(RootFile, l.path("base"), l.path("ours"), l.path("theirs"))
			wantError(t, err, test.want)
			if _, ok := errors.AsType[*MendError](err); !ok || l.load(t, "ours") != string(hashchain.WithConflict(test.ours, test.theirs)) {
				t.Errorf("got %T, and left:\n%s", err, l.load(t, "ours"))
			}
		})
	}
}

// A version 1 signature leaves other fields open, so a move must not cover them.
func TestMovedEntryKeepsItsSignatureVersion(t *testing.T) {
	l := sample(t, "signed", sampleKey)
	merged, err := l.merge(RootFile, nil, [][]byte{grown(t, nil, "", "unsigned"), []byte(l.load(t, RootFile))})
	must(t, err)
	wantChain(t, historyOfLines(merged), sampleKey, 4)
	var versions []string
	for _, line := range hashchain.Lines(merged) {
		r, _ := hashchain.Parse(line)
		versions = append(versions, fmt.Sprint(r.Signed(), r.Get("sigVersion").Int()))
	}
	if want := []string{"false 0", "true 0", "true 0", "true 2"}; !slices.Equal(versions, want) {
		t.Errorf("got signatures and versions %q, want %q", versions, want)
	}
}

func TestWithoutFindsWhatWasLostOrChanged(t *testing.T) {
	before := grown(t, nil, "", "a", "b", "c")
	allButLast, _ := hashchain.CutLastLine(before)
	for want, after := range map[string][]byte{
		"[]":      grown(t, before, "", "d"),
		"[c]":     allButLast,
		"[b]":     bytes.Replace(before, []byte(`"reason":"b"`), []byte(`"reason":"B"`), 1),
		"[a b c]": nil,
	} {
		if got := fmt.Sprint(reasons(historyOfLines(before).Without(historyOfLines(after)))); got != want {
			t.Errorf("lost %s, want %s", got, want)
		}
	}
}
