package override

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/lockfile"
	"github.com/gatehouse/gatehouse/internal/textfile"
)

// Repairs are what [Ledger.Mend] did.
type Repairs struct {
	Files   []string `json:"mended"`  // Those rewritten, added or removed.
	PutBack int      `json:"putBack"` // How many uncommitted entries were missing or edited.
}

// Mend repairs the ledger in the work tree. It resolves a merge that no driver
// handled, whether the file holds conflict markers or both sides one after the
// other, sets a torn last line aside, and puts back uncommitted entries. It
// never chains an edited entry anew; that is a [MendError].
func (l *Ledger) Mend() (r Repairs, err error) {
	release, err := l.lock()
	if err != nil {
		return r, err
	}
	defer release()
	if r.Files, err = l.mendChains(); err != nil {
		return r, err
	}
	moved, err := l.mendStrandedRoot()
	if r.Files = append(r.Files, moved...); err == nil {
		r.PutBack, err = l.settle(true)
	}
	return r, err
}

func (l *Ledger) mendChains() (changed []string, err error) {
	h, err := l.Read()
	if err != nil {
		return nil, err
	}
	unmerged, err := l.unmerged()
	if err != nil {
		return nil, err
	}
	for _, c := range h.chains {
		file := chainFile(c.name)
		fault := new(verifier).chain(c)
		if fault == nil && !slices.Contains(unmerged, file) {
			continue
		}
		if err := l.mendChain(c, fault, slices.Contains(unmerged, file)); err != nil {
			return changed, err
		}
		changed = append(changed, file)
	}
	return changed, nil
}

// Holds reports whether a path on disk leads to one of the ledger's files.
func (l *Ledger) Holds(path string) bool {
	named, err := os.Stat(path)
	own, _ := os.Stat(l.path(chainFile(filepath.Base(path))))
	if filepath.Base(path) == filepath.Base(RootFile) {
		own, _ = os.Stat(l.path(RootFile))
	}
	return err == nil && os.SameFile(named, own)
}

// unmerged lists the ledger's files for which git's index holds a conflict.
func (l *Ledger) unmerged() (files []string, err error) {
	if l.repo == nil {
		return nil, nil
	}
	listing, err := l.repo.Output("ls-files", "--unmerged", "--", RootFile, SegmentDir)
	for line := range strings.Lines(listing) {
		_, file, _ := strings.Cut(strings.TrimSpace(line), "\t")
		files = append(files, file)
	}
	return files, err
}

func (l *Ledger) mendChain(c chain, fault *Break, unmerged bool) error {
	file := chainFile(c.name)
	if file != RootFile {
		release, err := lockfile.File(l.path(file))
		if err != nil {
			return err
		}
		defer release()
	}
	if fault != nil && fault.Reason == reasonTorn {
		return l.mendTorn(file)
	}
	sides, err := branches(c.text)
	if err != nil {
		return &MendError{file, err}
	}
	var base []byte
	if unmerged {
		// The file may hold only our side, as it does when git cannot start the driver.
		stages, err := l.versions(file, ":1", ":2", ":3")
		if err != nil {
			return err
		}
		base, sides = stages[0], append(stages[1:], sides...)
	}
	merged, err := l.merge(file, base, sides)
	if err != nil {
		return &MendError{file, err}
	}
	return textfile.Write(l.path(file), merged, 0o644)
}

func (l *Ledger) mendTorn(file string) error {
	t, err := l.readTail(file)
	if err != nil {
		return err
	}
	if t.line == nil && file != RootFile {
		return fmt.Errorf("%s holds no whole entry; delete it", file)
	}
	return l.grow(t, func(*tail) error { return nil })
}

// branches untangles a file in which several chains share their beginning, and
// returns each chain whole, in the order of their ends.
func branches(text []byte) ([][]byte, error) {
	type node struct {
		line     []byte
		parent   *node
		followed bool
	}
	var nodes []*node
	byHash := map[string]*node{}
	for number, line := range lines(text) {
		hash := Hash(line)
		if isConflictMarker(line) || byHash[hash] != nil {
			continue
		}
		r, err := parseRecord(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		n := &node{line: line, parent: byHash[r.get("prev").Str]}
		if n.parent != nil {
			n.parent.followed = true
		} else if r.get("prev").Raw != "null" {
			return nil, fmt.Errorf("the entry before line %d was changed or removed", number)
		}
		nodes, byHash[hash] = append(nodes, n), n
	}
	var chains [][]byte
	for _, end := range nodes {
		if end.followed {
			continue
		}
		var chain [][]byte
		for n := end; n != nil; n = n.parent {
			chain = append(chain, n.line)
		}
		slices.Reverse(chain)
		chains = append(chains, appendLine(nil, bytes.Join(chain, []byte("\n"))))
	}
	if chains == nil {
		return [][]byte{nil}, nil
	}
	return chains, nil
}
