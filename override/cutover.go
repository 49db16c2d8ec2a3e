package override

import (
	"bytes"
	"errors"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// errRootClosed stops a merge driver, which can write only the one file.
var errRootClosed = errors.New("one side has moved to segments, and the other has added to the root since")

// mergeClosedRoot resolves a conflict in which a side has closed the root. That side stays, and
// the entries of the others become a segment. The first side is ours.
func (l *Ledger) mergeClosedRoot(base []byte, sides [][]byte) (changed []string, err error) {
	h, err := l.Read()
	if err != nil {
		return nil, err
	}
	closed := slices.DeleteFunc(slices.Clone(sides), func(side []byte) bool { return !isClosed(side) })
	stays, err := l.closestToTrunk(RootFile, closed)
	if err != nil {
		return nil, err
	}
	others := []History{h.segmentsOnly()}
	// A cherry-pick brings the entries of its commit, not those before it.
	skipped := historyOfLines(base).Without(historyOfLines(sides[0]))
	for _, side := range sides {
		others = append(others, historyOfLines(side).Without(skipped))
	}
	whole, err := l.join(historyOfLines(closed[stays]), others...)
	if err != nil {
		return nil, err
	}
	changed, err = l.replace(h, whole)
	if !slices.Contains(changed, RootFile) {
		changed = append(changed, RootFile) // Git still has it in conflict.
	}
	return changed, err
}

// followCutover fits a branch's entries to the segments that trunk has moved to, before or after the
// two are merged. The branch takes trunk's root, and the entries that only it has go into segments.
func (l *Ledger) followCutover() (changed []string, err error) {
	h, err := l.Read()
	if err != nil {
		return nil, err
	}
	trunk, err := l.readTrunk()
	if err != nil {
		return nil, err
	}
	start, fault := trunk.rootOnly(), checkAnchors(h.chains)
	hasOtherRoot := !bytes.Equal(h.rootOnly().text(), start.text())
	switch {
	case trunk.isSegmented() && hasOtherRoot && trunk.lacksEntriesOf(h):
	case fault != nil && fault.Reason == hashchain.ReasonNullAnchor:
		start = History{marker: h.marker}
	default:
		return nil, nil
	}
	whole, err := l.join(start, h)
	if err != nil {
		return nil, err
	}
	if l.repo != nil {
		l.leaveReceipts(whole.Without(h), trunk)
	}
	return l.replace(h, whole)
}

// readTrunk returns an empty ledger if there is no trunk.
func (l *Ledger) readTrunk() (History, error) {
	if l.repo == nil {
		return History{}, nil
	}
	trunk, err := l.repo.Trunk()
	if errors.Is(err, git.ErrNoTrunk) {
		return History{}, nil
	} else if err != nil {
		return History{}, err
	}
	return l.ReadAt(trunk.ID)
}
