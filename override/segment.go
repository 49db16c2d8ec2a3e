package override

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/oklog/ulid/v2"

	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
)

const (
	markerFile   = SegmentDir + "/.store.json"
	lineageFile  = SegmentDir + "/.lineage"
	markerFormat = "adlc-manifest-segments"

	maxSlug = 40
)

// A marker says that the ledger is segmented.
type marker struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
	Auth    string `json:"auth"`
}

func parseMarker(text []byte) (keyed bool, err error) {
	var m marker
	if json.Unmarshal(hashchain.TrimMark(text), &m) != nil || m.Format != markerFormat || m.Version != 1 ||
		m.Auth != "keyed" && m.Auth != "keyless" && m.Auth != "" {
		return false, errors.New("not a version 1 marker of " + markerFormat)
	}
	return m.Auth == "keyed", nil
}

// A lineage names the segment that this checkout appends to.
type lineage struct {
	Segment string `json:"segment"`
	ULID    string `json:"ulid"`
	Branch  string `json:"branch"`
}

// Segmented reports whether each branch appends to a file of its own.
func (l *Ledger) Segmented() bool {
	root, err := l.readTail(RootFile)
	if err != nil {
		root = &hashchain.Tail{}
	}
	return l.segmented(root)
}

func (l *Ledger) segmented(root *hashchain.Tail) bool {
	return stamp.Exists(l.path(markerFile)) || root.Last.Get("gate").Str == gateCutover
}

// StartSegments makes the ledger a segmented one, which merges without a driver.
// The entries that it has stay in the root file, which a cutover entry closes.
// With a key, all later entries will have to be signed.
func (l *Ledger) StartSegments() error {
	if stamp.Exists(l.path(markerFile)) {
		return nil
	}
	if l.repo == nil {
		return fmt.Errorf("segments follow branches, and %s is not a git worktree", l.root)
	}
	release, err := l.lock()
	if err != nil {
		return err
	}
	defer release()
	if err := l.cutOver(); err != nil {
		return err
	}
	m := marker{markerFormat, 1, "keyless"}
	if l.Key != "" {
		m.Auth = "keyed"
	}
	if err := os.MkdirAll(l.path(SegmentDir), 0o777); err != nil {
		return err
	}
	return receipt.WriteFile(l.repo, markerFile, Data(m))
}

// cutOver closes a root file that has entries, as ADLC does. The caller holds the lock.
func (l *Ledger) cutOver() error {
	if _, err := l.reconcile(false); err != nil { // Entries that git discarded belong before the end.
		return err
	}
	root, err := l.readTail(RootFile)
	if err != nil || l.segmented(root) || root.Line == nil && root.Torn == nil {
		return err
	}
	text, err := hashchain.ReadFile(l.path(RootFile))
	if err != nil {
		return err
	}
	return l.grow(root, func(t *hashchain.Tail) error {
		before := normalizeLines(slices.Concat(bytes.TrimSuffix(text, t.Torn), []byte("\n"), t.Added))
		return l.add(&t.Tip, Entry{Gate: gateCutover, Data: Data(struct {
			Reason          string `json:"reason"`
			RootLines       int    `json:"rootLines"`
			RootSHA256      string `json:"rootSha256"`
			SealedApprovals int    `json:"sealedApprovals"`
		}{Reason: "move to segments", RootLines: bytes.Count(before, []byte("\n")), RootSHA256: Hash(before)})})
	})
}

// openSegment locks and reads this branch's segment, starting one if needed.
func (l *Ledger) openSegment(root *hashchain.Tail) (t *hashchain.Tail, release func(), err error) {
	keyed := root.Signed
	if text, err := hashchain.ReadFile(l.path(markerFile)); err == nil {
		if keyed, err = parseMarker(text); err != nil {
			return nil, nil, fmt.Errorf("%s: %w", markerFile, err)
		}
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	if keyed && l.Key == "" {
		return nil, nil, hashchain.ErrNoKey
	}
	if err := os.MkdirAll(l.path(SegmentDir), 0o777); err != nil {
		return nil, nil, err
	}
	releaseLineage, err := lockfile.File(l.path(lineageFile))
	if err != nil {
		return nil, nil, err
	}
	t, releaseSegment, err := l.lockSegment(root)
	if err != nil {
		releaseLineage()
		return nil, nil, err
	}
	t.Signed = t.Signed || keyed
	return t, func() { releaseSegment(); releaseLineage() }, nil
}

func (l *Ledger) lockSegment(root *hashchain.Tail) (t *hashchain.Tail, release func(), err error) {
	branch, err := l.branch()
	if err != nil {
		return nil, nil, err
	}
	name, err := l.chooseSegment(branch)
	if err != nil {
		return nil, nil, err
	}
	if release, err = lockfile.File(l.path(chainFile(name))); err != nil {
		return nil, nil, err
	}
	if t, err = l.readTail(chainFile(name)); err != nil {
		release()
		return nil, nil, err
	}
	if t.Line == nil {
		t.Opening = opening(&root.Tip, branch)
	}
	return t, release, nil
}

func (l *Ledger) branch() (string, error) {
	if l.repo == nil {
		return "", nil
	}
	return l.repo.Branch()
}

func opening(root *hashchain.Tip, branch string) hashchain.Record {
	var to *anchor
	if root.Line != nil {
		to = &anchor{rootName, root.Last.Seq(), Hash(root.Line)}
	}
	fields := hashchain.Record{}.With("anchor", string(Data(to)))
	if branch != "" {
		fields = fields.With("branch", string(Data(branch)))
	}
	return fields
}

func (l *Ledger) chooseSegment(branch string) (name string, err error) {
	var open lineage
	text, _ := hashchain.ReadFile(l.path(lineageFile)) // A lineage that cannot be read matches nothing.
	if json.Unmarshal(text, &open) == nil && open.Branch == branch &&
		segmentULID(open.Segment) != "" && stamp.Exists(l.path(chainFile(open.Segment))) {
		return open.Segment, nil
	}
	if l.Key != "" {
		if name, err := l.signedSegment(branch); name != "" || err != nil {
			return name, err
		}
	}
	name = newSegmentName(branch)
	_ = os.Remove(l.path(lineageFile)) // Never write through a link.
	return name, os.WriteFile(l.path(lineageFile), Data(lineage{name, segmentULID(name), branch}), 0o666)
}

// signedSegment returns the only segment whose signed first entry names branch,
// or "". If segments are signed but none with our key, the key is wrong, and a
// new segment would break the ledger for those who have the right one.
func (l *Ledger) signedSegment(branch string) (string, error) {
	listing, err := os.ReadDir(l.path(SegmentDir))
	if err != nil {
		return "", err
	}
	var matches []string
	signed, authentic := false, false
	for _, item := range listing {
		if segmentULID(item.Name()) == "" || !item.Type().IsRegular() {
			continue
		}
		first := hashchain.ReadFirst(l.path(path.Join(SegmentDir, item.Name())))
		signed = signed || first.Signed()
		vouched, err := hashchain.Parse(first.Vouched(l.Key))
		authentic = authentic || err == nil
		if branch != "" && vouched.Get("branch").Str == branch {
			matches = append(matches, item.Name())
		}
	}
	if signed && !authentic {
		return "", hashchain.ErrWrongKey
	}
	if len(matches) != 1 {
		return "", nil
	}
	return matches[0], nil
}

func newSegmentName(branch string) string {
	return slug(branch) + "-" + ulid.Make().String() + ".jsonl"
}

func slug(branch string) string {
	words := strings.FieldsFunc(strings.ToLower(branch), func(r rune) bool { return r == '-' || notInSlug(r) })
	text := strings.Join(words, "-")
	return cmp.Or(strings.TrimRight(text[:min(len(text), maxSlug)], "-"), "segment")
}

func notInSlug(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') }

// segmentULID returns the ULID in a segment's file name, or "" for any other name.
func segmentULID(name string) string {
	stem, ok := strings.CutSuffix(name, ".jsonl")
	dash := strings.LastIndexByte(stem, '-')
	if !ok || dash < 1 || dash > maxSlug || strings.ContainsFunc(stem[:dash], notInSlug) {
		return ""
	}
	id := stem[dash+1:]
	if len(id) != ulid.EncodedSize || strings.Trim(id, ulid.Encoding) != "" {
		return ""
	}
	return id
}
