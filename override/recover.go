package override

import (
	"slices"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
)

// Recover puts back the committed entries that the work tree has lost, as it does when an approved
// change is reverted. It looks where the branch left trunk, in HEAD, and in the given commits.
// It returns the files that it changed.
func (l *Ledger) Recover(commits ...string) (changed []string, err error) {
	release, err := l.lock()
	if err != nil {
		return nil, err
	}
	defer release()
	return l.recoverFrom(commits)
}

// recoverFrom is Recover for a caller that holds the lock.
func (l *Ledger) recoverFrom(commits []string) (changed []string, err error) {
	if l.repo == nil {
		return nil, nil
	}
	_, fork, err := l.repo.TrunkFork()
	if err != nil || fork == "" {
		return nil, err
	}
	own, err := l.readEach(slices.Compact(append([]string{fork}, l.head()...)))
	if err != nil {
		return nil, err
	}
	named, err := l.readEach(commits)
	if err != nil {
		return nil, err
	}
	h, err := l.Read()
	sources := slices.Concat(own, named)
	if err != nil || !slices.ContainsFunc(sources, h.lacksEntriesOf) { // Verifying is slower, and seldom needed.
		return nil, err
	}
	sources = slices.DeleteFunc(sources, func(source History) bool { return !h.CanRecover(source) })
	if !slices.ContainsFunc(sources, h.lacksEntriesOf) {
		return nil, nil
	}
	whole, err := l.join(sources[0], append(sources[1:], h)...)
	if err != nil {
		return nil, err
	}
	// Anyone can make a commit to name, so its entries get no receipt.
	l.leaveReceipts(whole.Without(h), own...)
	return l.replace(h, whole)
}

// onlyParent returns HEAD's parent, unless HEAD is a merge, where leaving entries out may have been the only way.
func (l *Ledger) onlyParent() []string {
	if l.repo == nil {
		return nil
	}
	if parents := l.revisions("rev-parse", "--revs-only", "HEAD^@"); len(parents) == 1 {
		return parents
	}
	return nil
}

func (l *Ledger) readEach(commits []string) (versions []History, err error) {
	for _, commit := range commits {
		id, err := l.repo.KnownCommit(commit)
		if err != nil {
			return nil, err
		}
		h, err := l.ReadAt(id)
		if err != nil {
			return nil, err
		}
		versions = append(versions, h)
	}
	return versions, nil
}

// leaveReceipts tells the check after a tool call that we added some entries, as far as the sources have them.
func (l *Ledger) leaveReceipts(added History, sources ...History) {
	unknown := added
	for _, source := range sources {
		unknown = unknown.Without(source)
	}
	_ = receipt.Lines(l.repo, hashchain.Lines(added.Without(unknown).text())) // The entries count without them.
}

func (h History) lacksEntriesOf(other History) bool { return len(other.Without(h).Entries()) > 0 }

// CanRecover reports whether the entries that h has lost since an earlier version can be put back.
// They cannot if either version is broken or an entry was edited, since a new chain would hide that.
func (h History) CanRecover(earlier History) bool {
	return h.linksUp() && earlier.linksUp() && !slices.ContainsFunc(earlier.Without(h).Entries(), h.hasEdited)
}

// linksUp reports whether each chain is sound by itself.
func (h History) linksUp() bool {
	return !slices.ContainsFunc(h.chains, func(c chain) bool { return new(verifier).chain(c) != nil })
}
