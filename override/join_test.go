package override

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// A revert cuts the chain short, and later entries take the place of the lost ones.
func TestJoinPutsLostEntriesBeforeNewOnes(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		some := func(label string) (list []string) {
			for i := range rapid.IntRange(0, 3).Draw(t, label) {
				list = append(list, fmt.Sprint(label, i))
			}
			return list
		}
		key := rapid.SampledFrom([]string{"", sampleKey}).Draw(t, "key")
		kept, lost, added := some("kept"), some("lost"), some("added")
		start := grown(t, nil, key, kept...)
		trunk, branch := historyOfLines(grown(t, start, key, lost...)), historyOfLines(grown(t, start, key, added...))
		joined, err := (&Ledger{Key: key}).join(trunk, branch)
		must(t, err)
		all := slices.Concat(kept, lost, added)
		wantChain(t, joined, key, len(all), all...)
		if !bytes.HasPrefix(joined.text(), trunk.text()) {
			t.Fatalf("trunk's lines changed:\n%s", joined.text())
		}
	})
}

func TestJoinLeavesADLCsSegmentsAsTheyAre(t *testing.T) {
	l := sample(t, "segmented", sampleKey)
	segmented := l.history(t)
	late := historyOfLines(grown(t, []byte(sample(t, "signed", "").load(t, RootFile)), sampleKey, "late"))
	for _, versions := range [][2]History{{segmented, late}, {late, segmented}} {
		joined, err := l.join(versions[0], versions[1])
		must(t, err)
		wantChain(t, joined, sampleKey, len(segmented.Entries())+1, "late")
		if !bytes.HasPrefix(joined.text(), segmented.text()) {
			t.Errorf("the segmented ledger's lines changed:\n%s", joined.text())
		}
	}
	_, err := new(Ledger).join(segmented, late)
	wantError(t, err, "Set the key")
}

func TestOnlyALedgerThatWasCutShortCanRecover(t *testing.T) {
	whole := grown(t, nil, "", "a", "b", "c")
	cut, _ := hashchain.CutLastLine(whole)
	edited := func(reason string) []byte {
		return bytes.Replace(whole, []byte(`"reason":"`+reason), []byte(`"reason":"X`), 1)
	}
	for _, test := range []struct {
		name string
		text []byte
		want bool
	}{
		{"cut short", cut, true},
		{"removed", nil, true},
		{"last entry edited", edited("c"), false},
		{"earlier entry edited", edited("a"), false},
	} {
		if got := historyOfLines(test.text).CanRecover(historyOfLines(whole)); got != test.want {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}
