package testcode

import (
	"bytes"
	"slices"
)

// CompareMerging is [Compare] for a file that may be in the middle of a merge. If the protected version is,
// each of its sides is compared by itself: a resolution must keep the tests of both.
func CompareMerging(e Edit) ([]Change, error) {
	changes, err := Compare(e)
	if err == nil && len(changes) == 0 {
		return nil, nil
	}
	protected := e.Before
	if e.Existing != nil {
		protected = e.Existing()
	}
	if !hasConflict(protected) {
		return changes, err
	}
	changes = nil
	for _, s := range []conflictSide{ours, theirs} {
		one := Edit{Path: e.Path, Before: s.of(e.Before), After: s.of(e.After), Elsewhere: e.Elsewhere}
		one.Existing = func() []byte { return s.of(protected) }
		found, err := Compare(one)
		if err != nil {
			return nil, err
		}
		for _, c := range found {
			if !slices.ContainsFunc(changes, func(known Change) bool { return known.Test == c.Test }) {
				changes = append(changes, c)
			}
		}
	}
	return changes, nil
}

// A conflictSide is a part of a text with git's conflict markers. Each is named by the marker that opens it.
type conflictSide string

const (
	ours     conflictSide = "<<<<<<< "
	ancestor conflictSide = "||||||| "
	theirs   conflictSide = "======="
	both     conflictSide = ">>>>>>> "
)

func hasConflict(text []byte) bool {
	return bytes.Contains(text, []byte(ours)) && bytes.Contains(text, []byte("\n"+both))
}

// OurSide returns a text with each of git's conflicts resolved in favour of what was checked out.
func OurSide(text []byte) []byte { return ours.of(text) }

// Sides returns a text with git's conflicts resolved in favour of each side. Without any, both are the text itself.
func Sides(text []byte) (checkedOut, merged []byte) { return ours.of(text), theirs.of(text) }

func (s conflictSide) of(text []byte) []byte {
	if !hasConflict(text) {
		return text
	}
	kept, at := []byte{}, both
	for line := range bytes.Lines(text) {
		opens := func(next conflictSide) bool { return bytes.HasPrefix(line, []byte(next)) }
		switch {
		case at == both && opens(ours):
			at = ours
		case at == ours && opens(ancestor):
			at = ancestor
		case (at == ours || at == ancestor) && opens(theirs):
			at = theirs
		case at == theirs && opens(both):
			at = both
		case at == both || at == s:
			kept = append(kept, line...)
		}
	}
	return kept
}
