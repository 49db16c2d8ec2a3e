package override

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
)

// What registers agb as git's merge driver for the ledger: the command goes in
// merge.<MergeDriverName>.driver after the path of agb, and the attributes in
// .gitattributes.
const (
	MergeDriverName = "gatehouse-ledger"
	MergeDriverArgs = "ledger mend %O %A %B %P"
	MergeAttributes = RootFile + " merge=" + MergeDriverName + " text eol=lf\n" +
		SegmentDir + "/*.jsonl merge=" + MergeDriverName + " text eol=lf\n"
)

// A MendError says why versions of a ledger cannot be made one chain that
// verifies. No entry has been lost.
type MendError struct {
	File  string // Relative to the worktree's root.
	Cause error
}

func (e *MendError) Error() string {
	next := "Keep trunk's version of the file, and record the other entries again."
	if errors.Is(e.Cause, errNoKey) || errors.Is(e.Cause, errWrongKey) {
		next = "Set the key, and run `agb ledger mend`."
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
		texts[i] = tidy(text)
	}
	merged, err := l.merge(file, texts[0], texts[1:])
	if err != nil {
		merged, err = withConflict(texts[1], texts[2]), &MendError{file, err}
	}
	return errors.Join(err, os.WriteFile(ours, merged, 0o666))
}

// tidy gives text one LF after each line, and no blank lines.
func tidy(text []byte) []byte { return loose(trimMark(text)).text() }

func withConflict(ours, theirs []byte) []byte {
	shared, _ := sharedLines(ours, theirs)
	return fmt.Appendf(nil, "%s<<<<<<< ours\n%s=======\n%s>>>>>>> theirs\n", ours[:shared], ours[shared:], theirs[shared:])
}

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
		skipped := loose(base).Without(loose(merged))
		added, err := l.chainAfter(merged, loose(side).Without(loose(merged)).Without(skipped).Entries())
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
	var t tip
	_, line := cutLastLine(text)
	last, err := parseRecord(line)
	if err == nil {
		t.advance(line, last)
	} else if opener, err := parseRecord(entries[0].Line); err == nil && opener.get("anchor").Exists() {
		t.opening = record{}.with("anchor", opener.get("anchor").Raw)
	}
	if l.Key != "" && t.signed && last.vouched(l.Key) == nil {
		return nil, errWrongKey
	}
	for _, e := range entries {
		if err := t.move(e.Line, l.Key); err != nil {
			return nil, err
		}
	}
	// Segments are anchored to the cutover's line, so it must stay last and as it is.
	end := entries[len(entries)-1]
	if last.get("gate").Str == gateCutover || end.Gate == gateCutover && !bytes.Equal(t.line, end.Line) {
		return nil, errors.New("one side has moved to segments, and the other has added to the root since")
	}
	return t.added, nil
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
			shared, _ := sharedLines(side, trunk)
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
		texts[i] = tidy(texts[i])
	}
	return texts, err
}
