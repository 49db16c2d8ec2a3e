package override

import (
	"bytes"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// join makes one ledger that has the entries of several versions. The first one stays as it is,
// and what each other one adds is chained after it. Only a move to segments overrides that
// order, since a root that is closed cannot grow.
func (l *Ledger) join(joined History, others ...History) (History, error) {
	for _, other := range others {
		if other.isSegmented() && !joined.isSegmented() {
			joined, other = other, joined
		}
		files := joined.contents()
		if joined.marker == nil && other.marker != nil {
			files[markerFile] = other.marker
		}
		// Segments come first, since a repair that was interrupted has copied entries of the root to one.
		for _, part := range []History{other.segmentsOnly(), other.rootOnly()} {
			for _, c := range part.Without(joined).chains {
				if err := l.addChain(files, c); err != nil {
					return History{}, &MendError{chainFile(c.name), err}
				}
			}
			joined = FromFiles(files)
		}
	}
	if report := joined.Verify(VerifyOptions{}); !report.Valid {
		return History{}, &MendError{report.Break.File(), errors.New(report.Message)}
	}
	return joined, nil
}

// addChain appends the lines of c to the file of the same name. If that is a closed root, they
// start a segment. A segment whose anchor is gone is anchored to the root's end.
func (l *Ledger) addChain(files map[string][]byte, c chain) error {
	first, err := hashchain.Parse(hashchain.FirstLine(c.text))
	if err != nil {
		return nil // The chain adds nothing.
	}
	h, file := FromFiles(files), chainFile(c.name)
	if file == RootFile && h.isSegmented() {
		file = chainFile(newSegmentName(rootName))
	}
	t := hashchain.TipOf(files[file])
	if file != RootFile && t.Line == nil {
		t.Signed, _ = parseMarker(h.marker) // The caller verifies the result.
		t.Opening = opening(hashchain.TipOf(files[RootFile]), first.Get("branch").Str)
		if first.Get("anchor").Exists() && checkAnchors(append(h.chains, c)) == nil {
			t.Opening = hashchain.Record{}.With("anchor", first.Get("anchor").Raw)
		}
	}
	for _, line := range hashchain.Lines(c.text) {
		if err := t.Move(line, l.Key); err != nil {
			return err
		}
	}
	files[file] = append(files[file], t.Added...)
	return nil
}

// contents returns the text of each file, by its path.
func (h History) contents() map[string][]byte {
	files := map[string][]byte{}
	for _, c := range h.chains {
		files[chainFile(c.name)] = normalizeLines(c.text)
	}
	if h.marker != nil {
		files[markerFile] = h.marker
	}
	return files
}

// rootOnly returns h without its segments.
func (h History) rootOnly() History {
	isSegment := func(c chain) bool { return c.name != rootName }
	return History{chains: slices.DeleteFunc(slices.Clone(h.chains), isSegment), marker: h.marker}
}

// segmentsOnly returns h without its root.
func (h History) segmentsOnly() History {
	isRoot := func(c chain) bool { return c.name == rootName }
	return History{chains: slices.DeleteFunc(slices.Clone(h.chains), isRoot), marker: h.marker}
}

func (h History) isSegmented() bool { return h.marker != nil || isClosed(h.rootOnly().text()) }

// isClosed reports whether a root's text ends with the move to segments.
func isClosed(root []byte) bool { return hashchain.TipOf(root).Last.Get("gate").Str == gateCutover }

// replace turns the work tree's ledger from one version into another, and returns the files that changed.
// The root comes last, so that an interruption loses none of the entries that leave it.
func (l *Ledger) replace(from, to History) (changed []string, err error) {
	before, after := from.contents(), to.contents()
	paths := slices.Concat(slices.Collect(maps.Keys(before)), slices.Collect(maps.Keys(after)))
	slices.Sort(paths)
	for _, file := range slices.Compact(paths) {
		text, stays := after[file]
		if was, existed := before[file]; existed == stays && bytes.Equal(normalizeLines(was), normalizeLines(text)) {
			continue
		}
		if stays {
			err = l.rewrite(file, text)
		} else {
			err = os.Remove(l.path(file))
		}
		if err != nil {
			return changed, err
		}
		changed = append(changed, file)
	}
	return changed, nil
}

// rewrite replaces one file. The caller holds the root's lock.
func (l *Ledger) rewrite(file string, text []byte) error {
	if file != RootFile {
		if err := os.MkdirAll(l.path(SegmentDir), 0o777); err != nil {
			return err
		}
		release, err := lockfile.File(l.path(file))
		if err != nil {
			return err
		}
		defer release()
	}
	return textfile.Write(l.path(file), text, 0o644)
}
