package hashchain

import (
	"os"
	"path/filepath"
	"testing"
)

const sampleKey = "example-key-for-tests"

func TestChainingADLCsContentGivesADLCsBytes(t *testing.T) {
	roots, _ := filepath.Glob("../../../testdata/adlc/ledger-*/*.jsonl")
	segments, _ := filepath.Glob("../../../testdata/adlc/ledger-*/manifest.d/*.jsonl")
	if len(roots) != 3 || len(segments) != 2 {
		t.Fatalf("found the samples %q and %q", roots, segments)
	}
	for _, path := range append(roots, segments...) {
		text, err := ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var end Tip
		if first := ReadFirst(path); first.Get("anchor").Exists() {
			end.Opening = Record{}.With("anchor", first.Get("anchor").Raw).With("branch", first.Get("branch").Raw)
		}
		for _, line := range Lines(text) {
			r, _ := Parse(line)
			end.link(r.content(), sampleKey, r.sigVersion())
		}
		if string(end.Added) != string(text) {
			t.Errorf("%s:\n got %s\nwant %s", path, end.Added, text)
		}
	}
}

func TestAppendReadsOnlyTheEnd(t *testing.T) {
	end, err := ReadTail(t.TempDir(), "chain", "")
	for i := 0; i < 5000 && err == nil; i++ {
		err = end.Add(Record{}.With("gate", `"note"`), "")
	}
	if err != nil || os.WriteFile(end.path, end.Added, 0o666) != nil {
		t.Fatal("cannot make the chain: ", err)
	}
	if text, size, err := readEnd(end.path); err != nil || len(text) > 4096 || size < 300_000 {
		t.Errorf("read %d of %d bytes: %v", len(text), size, err)
	}
}
