// Package override records audited overrides in a tamper-evident ledger, in
// the format of ADLC's .adlc/manifest.jsonl.
//
// The contract of every override is the same: build its entry with
// [BuildGateEntry] or [RailEntry], call [Ledger.Append], and honour the
// override only if that returns nil. Later gates read the ledger as a
// [History], from the work tree or from a commit, and ask what it approves.
//
// Each entry holds the hash of the one before it. That shows an edit, but not
// who wrote an entry; signing with ADLC_MANIFEST_KEY does.
package override

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/adlc"
	"github.com/gatehouse/gatehouse/internal/files/lockfile"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
)

// Where the ledger is, relative to the worktree's root.
const (
	RootFile   = adlc.LedgerFile
	SegmentDir = adlc.SegmentDir

	tornDir = adlc.TornDir
)

// A Ledger is the ledger of one worktree. Any number of goroutines and
// processes, ADLC's among them, may append to it at once.
type Ledger struct {
	// Key signs new entries and verifies old ones. Empty means no signing.
	Key string

	root string
	repo *git.Repo // Nil unless root is the root of a git worktree.
}

// Open returns the ledger under root/.adlc, with the key from the environment.
// The ledger need not exist yet, and root need not be in a git repository.
func Open(root string) *Ledger {
	l := &Ledger{Key: os.Getenv(EnvKey), root: root}
	if abs, err := filepath.Abs(root); err == nil {
		l.root = abs
	}
	if repo, err := git.Find(l.root); err == nil && repo.Root == l.root {
		l.repo = repo
	}
	return l
}

func (l *Ledger) readTail(file string) (*hashchain.Tail, error) {
	return hashchain.ReadTail(l.root, file, l.Key)
}

func (l *Ledger) path(file string) string { return filepath.Join(l.root, filepath.FromSlash(file)) }

// Append records all the entries or none. When it returns nil they are synced
// to disk. Entries that git discarded are put back first, and a torn last line
// is set aside.
func (l *Ledger) Append(entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	if err := l.append(entries); err != nil {
		return fmt.Errorf("cannot write to the ledger: %w", err)
	}
	return nil
}

func (l *Ledger) append(entries []Entry) error {
	release, err := l.lock()
	if err != nil {
		return err
	}
	defer release()
	seen := l.loadSnapshot()
	if !seen.current {
		// What cannot be put back stays pending; it must not block a new entry.
		_, _ = l.reconcile(false)
		seen = l.loadSnapshot()
	}
	t, err := l.extend(func(t *hashchain.Tail) error { return l.add(&t.Tip, entries...) })
	if err == nil {
		l.keepCopies(t, seen)
	}
	return err
}

// lock takes the root file's lock, which also guards the pending copies.
func (l *Ledger) lock() (release func(), err error) {
	if ticket := os.Getenv(EnvWorker); ticket != "" {
		return nil, fmt.Errorf("this is the builder session of ticket %q, and only the run that started it records entries",
			ticket)
	}
	if err := os.MkdirAll(l.path(path.Dir(RootFile)), 0o777); err != nil {
		return nil, err
	}
	return lockfile.File(l.path(RootFile))
}

// extend lets fill add lines to the open chain, and writes them. The caller
// holds the lock.
func (l *Ledger) extend(fill func(*hashchain.Tail) error) (*hashchain.Tail, error) {
	t, err := l.readTail(RootFile)
	if err != nil {
		return nil, err
	}
	if l.segmented(t) {
		var release func()
		if t, release, err = l.openSegment(t); err != nil {
			return nil, err
		}
		defer release()
	}
	return t, l.grow(t, fill)
}

// grow writes the lines that fill adds to t, after the repair of a torn line.
func (l *Ledger) grow(t *hashchain.Tail, fill func(*hashchain.Tail) error) error {
	if t.Torn != nil {
		if err := l.setAside(t, t.Torn, hashchain.ReasonTorn); err != nil {
			return err
		}
	}
	if err := fill(t); err != nil {
		return err
	}
	if l.repo != nil {
		// Receipts come first, so that no hook sees a line without one. Where
		// the git directory is read-only, the entry still counts.
		_ = receipt.Lines(l.repo, hashchain.Lines(t.Added))
	}
	return t.Write()
}

func (l *Ledger) add(t *hashchain.Tip, entries ...Entry) error {
	now, by := time.Now(), git.LoginName()
	if l.repo != nil {
		by = l.repo.Person()
	}
	branch, _ := l.branch() // It is only a note.
	for _, e := range entries {
		content, err := e.fields(now, by, branch)
		if err == nil {
			err = t.Add(content, l.Key)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// setAside saves text that cannot be in the chain to a folder that git ignores,
// and adds the entry that says so.
func (l *Ledger) setAside(t *hashchain.Tail, text []byte, reason string) error {
	keptIn := path.Join(tornDir, Hash(text)[:16]+".txt")
	err := l.add(&t.Tip, Entry{Gate: GateLedgerRepair, Data: Data(struct {
		Path   string `json:"path"`
		Reason string `json:"reason"`
		Bytes  int    `json:"bytes"`
		KeptIn string `json:"keptIn"`
	}{t.File, reason, len(text), keptIn})})
	if err != nil {
		return err
	}
	return errors.Join(
		textfile.Write(l.path(path.Join(tornDir, ".gitignore")), []byte("*\n"), 0o644),
		textfile.Write(l.path(keptIn), text, 0o644))
}
