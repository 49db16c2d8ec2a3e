package override

import (
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// moveRootToSegment repairs the merge of a branch that started segments, without
// a root, with one that wrote to the root. The root's entries become a segment.
func (l *Ledger) moveRootToSegment() (changed []string, err error) {
	h, err := l.Read()
	if err != nil {
		return nil, err
	}
	if fault := checkAnchors(h.chains); fault == nil || fault.Reason != hashchain.ReasonNullAnchor {
		return nil, nil
	}
	files, err := l.withoutRoot(h)
	if err != nil {
		return nil, &MendError{RootFile, err}
	}
	changed = slices.Sorted(maps.Keys(files))
	for _, file := range changed {
		if err := textfile.Write(l.path(file), files[file], 0o644); err != nil {
			return nil, err
		}
	}
	return append(changed, RootFile), os.Remove(l.path(RootFile))
}

// withoutRoot returns a new segment for the root's entries, and the segments
// that were anchored to the root, now with no anchor.
func (l *Ledger) withoutRoot(h History) (map[string][]byte, error) {
	keyed, _ := parseMarker(h.marker) // The result is verified below.
	files, whole := map[string][]byte{}, map[string][]byte{markerFile: h.marker}
	for _, c := range h.chains {
		first, _ := hashchain.Parse(hashchain.FirstLine(c.text))
		file := chainFile(c.name)
		if c.name == rootName {
			file = chainFile(newSegmentName(rootName))
		} else if first.Get("anchor").Get("segment").Str != rootName {
			whole[file] = c.text
			continue
		}
		t := hashchain.Tip{Signed: keyed, Opening: opening(&hashchain.Tip{}, first.Get("branch").Str)}
		for _, line := range hashchain.Lines(c.text) {
			if err := t.Move(line, l.Key); err != nil {
				return nil, err
			}
		}
		files[file], whole[file] = t.Added, t.Added
	}
	if report := FromFiles(whole).Verify(VerifyOptions{}); !report.Valid {
		return nil, errors.New(report.Message)
	}
	return files, nil
}
