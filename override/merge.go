package override

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// A MendError says why versions of a ledger cannot be made one chain that
// verifies. No entry has been lost.
type MendError struct {
	File  string // Relative to the worktree's root.
	Cause error
}

func (e *MendError) Error() string {
	next := "Keep trunk's version of the file, and record the other entries again."
	if errors.Is(e.Cause, hashchain.ErrNoKey) || errors.Is(e.Cause, hashchain.ErrWrongKey) {
		next = "Set the key, and run `agb ledger mend`."
	} else if errors.Is(e.Cause, errRootClosed) {
		next = "`agb ledger mend` moves those entries into a segment."
	}
	return fmt.Sprintf("cannot mend %s: %v.\n%s", e.File, e.Cause, next)
}

// MergeFiles does the work of a git merge driver for the ledger's file: it
// merges the versions at the paths base, ours and theirs into ours. After a
// [MendError], ours holds both sides between conflict markers.
func (l *Ledger) MergeFiles(file, base, ours, theirs string) error {
	var texts [3][]byte
	for i, path := range []string{base, ours, theirs} {
		text, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		texts[i] = normalizeLines(text)
	}
	merged, err := l.merge(file, texts[0], texts[1:])
	if err != nil {
		merged, err = hashchain.WithConflict(texts[1], texts[2]), &MendError{file, err}
	}
	return errors.Join(err, os.WriteFile(ours, merged, 0o666))
}

// normalizeLines gives text one LF after each line, and no blank lines.
func normalizeLines(text []byte) []byte { return historyOfLines(hashchain.TrimMark(text)).text() }

// merge makes one chain of the versions in sides, of which the first is ours.
// The side that is closest to trunk stays as it is, and the entries that it
// lacks are chained after it.
func (l *Ledger) merge(file string, base []byte, sides [][]byte) ([]byte, error) {
	for _, side := range sides {
		// A new chain would hide an edit to the old one.
		if fault := new(verifier).chain(chain{chainName(file), side}); fault != nil {
			return nil, fmt.Errorf("one side is broken%s: %s", fault.place(), fault.Reason)
		}
	}
	first, err := l.closestToTrunk(file, sides)
	if err != nil {
		return nil, err
	}
	if first != 0 {
		base = nil // It says what to take from their side; all of ours is kept.
	}
	merged := slices.Clip(sides[first])
	for _, side := range sides {
		// A cherry-pick brings the entries of its commit, not those before it.
		skipped := historyOfLines(base).Without(historyOfLines(merged))
		added, err := l.chainAfter(merged, historyOfLines(side).Without(historyOfLines(merged)).Without(skipped).Entries())
		if err != nil {
			return nil, err
		}
		merged = append(merged, added...)
	}
	return merged, nil
}

// chainAfter returns the lines that carry entries on from the end of text.
func (l *Ledger) chainAfter(text []byte, entries []Entry) ([]byte, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	// Segments are anchored to the cutover's line, so it must stay last and as it is.
	if isClosed(text) {
		return nil, errRootClosed
	}
	t := hashchain.TipOf(text)
	last := t.Last
	if opener, _ := hashchain.Parse(entries[0].Line); last == nil && opener.Get("anchor").Exists() {
		t.Opening = hashchain.Record{}.With("anchor", opener.Get("anchor").Raw)
	}
	if l.Key != "" && t.Signed && last.Vouched(l.Key) == nil {
		return nil, hashchain.ErrWrongKey
	}
	for _, e := range entries {
		if err := t.Move(e.Line, l.Key); err != nil {
			return nil, err
		}
	}
	if end := entries[len(entries)-1]; end.Gate == gateCutover && !bytes.Equal(t.Line, end.Line) {
		return nil, errRootClosed
	}
	return t.Added, nil
}

// closestToTrunk returns the index of the side that starts with most of
// trunk's entries. Git tells a driver nothing about which side that is. Local
// branches break a tie, as they may be ahead of the remote; then ours wins.
func (l *Ledger) closestToTrunk(file string, sides [][]byte) (best int, err error) {
	if l.repo == nil {
		return 0, nil
	}
	revisions := []string{"refs/heads/main", "refs/heads/master"}
	if trunk, err := l.repo.Trunk(); err == nil {
		revisions = slices.Insert(revisions, 0, trunk.ID)
	}
	trunks, err := l.versions(file, revisions...)
	shares := make([][]int, len(sides))
	for i, side := range sides {
		for _, trunk := range trunks {
			shared, _ := hashchain.SharedLines(side, trunk)
			shares[i] = append(shares[i], shared)
		}
		if slices.Compare(shares[i], shares[best]) > 0 {
			best = i
		}
	}
	return best, err
}

// versions returns the lines of file in each revision, or nil where it is missing.
func (l *Ledger) versions(file string, revisions ...string) ([][]byte, error) {
	var names []string
	for _, revision := range revisions {
		names = append(names, revision+":"+file)
	}
	texts, err := l.repo.Blobs(names)
	for i := range texts {
		texts[i] = normalizeLines(texts[i])
	}
	return texts, err
}
