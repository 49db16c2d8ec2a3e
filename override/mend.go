package override

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// Repairs are what [Ledger.Mend] did.
type Repairs struct {
	Files   []string `json:"mended"`  // Those rewritten, added or removed.
	PutBack int      `json:"putBack"` // How many uncommitted entries were missing or edited.
}

// Mend repairs the ledger in the work tree. It resolves a merge that no driver
// handled, whether the file holds conflict markers or both sides one after the
// other, sets a torn last line aside, follows trunk's move to segments, and puts
// back lost entries: uncommitted ones, those that the last commit removed, and
// those that [Ledger.Recover] finds with the given commits. It never chains an
// edited entry anew; that is a [MendError].
func (l *Ledger) Mend(commits ...string) (r Repairs, err error) {
	steps := []func() ([]string, error){
		l.mendChains,
		func() ([]string, error) { return l.recoverFrom(slices.Concat(commits, l.onlyParent())) },
		l.followCutover,
	}
	release, err := l.lock()
	if err != nil {
		return r, err
	}
	defer release()
	for _, step := range steps {
		changed, err := step()
		if r.Files = append(r.Files, changed...); err != nil {
			return r, err
		}
	}
	slices.Sort(r.Files)
	r.Files = slices.Compact(r.Files)
	r.PutBack, err = l.reconcile(true)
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
	// The root comes last, since mending it may take sound segments.
	for _, c := range slices.Backward(h.chains) {
		file := chainFile(c.name)
		fault := new(verifier).chain(c)
		if fault == nil && !slices.Contains(unmerged, file) {
			continue
		}
		files, err := l.mendChain(c, fault, slices.Contains(unmerged, file))
		if err != nil {
			return changed, err
		}
		changed = append(changed, files...)
	}
	return changed, nil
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

func (l *Ledger) mendChain(c chain, fault *Break, unmerged bool) (changed []string, err error) {
	file := chainFile(c.name)
	if file != RootFile {
		release, err := lockfile.File(l.path(file))
		if err != nil {
			return nil, err
		}
		defer release()
	}
	if fault != nil && fault.Reason == hashchain.ReasonTorn {
		return []string{file}, l.mendTorn(file)
	}
	sides, err := hashchain.Untangle(c.text)
	if err != nil {
		return nil, &MendError{file, err}
	}
	var base []byte
	if unmerged {
		// The file may hold only our side, as it does when git cannot start the driver.
		stages, err := l.versions(file, ":1", ":2", ":3")
		if err != nil {
			return nil, err
		}
		base, sides = stages[0], append(stages[1:], sides...)
	}
	merged, err := l.merge(file, base, sides)
	if errors.Is(err, errRootClosed) && file == RootFile {
		return l.mergeClosedRoot(base, sides)
	} else if err != nil {
		return nil, &MendError{file, err}
	}
	return []string{file}, textfile.Write(l.path(file), merged, 0o644)
}

func (l *Ledger) mendTorn(file string) error {
	t, err := l.readTail(file)
	if err != nil {
		return err
	}
	if t.Line == nil && file != RootFile {
		return fmt.Errorf("%s holds no whole entry; delete it", file)
	}
	return l.grow(t, func(*hashchain.Tail) error { return nil })
}
