// Package receipt notes each write that our own commands make to the trust root,
// so that the after-call check can tell it from an agent's.
package receipt

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
)

// An Act says who may make a write.
type Act string

// The acts.
const (
	Ordinary Act = "ordinary" // anyone may, an agent included
	Personal Act = "personal" // it loosens, so it is a person's
)

const missing = "-"

// WriteFile replaces a file in the worktree, as an ordinary act.
func WriteFile(repo *git.Repo, rel string, data []byte) error {
	return Ordinary.Write(repo, repo.Abs(rel), data)
}

// Write replaces the file at an absolute path, or removes it if data is nil.
func (act Act) Write(repo *git.Repo, path string, data []byte) error {
	if rel, err := filepath.Rel(repo.Root, path); err == nil { // ADLC_TICKET_STORE may lead out of the worktree.
		before, _ := textfile.ReadBytes(path) // A file that cannot be read matches no earlier state.
		if err := leave(repo, act, filepath.ToSlash(rel), hash(before), hash(data)); err != nil {
			return err
		}
	}
	if data != nil {
		return textfile.Write(path, data, 0o666)
	}
	if err := os.Remove(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// Line notes a line, without its newline, that is about to be appended to the ledger.
func Line(repo *git.Repo, line []byte) error { return leave(repo, Ordinary, "", missing, hash(line)) }

func hash(data []byte) string {
	if data == nil {
		return missing
	}
	return textfile.Hash(data)
}

func logPath(repo *git.Repo) string { return filepath.Join(repo.StateDir(), "receipts") }

func leave(repo *git.Repo, act Act, rel, before, after string) error {
	if err := os.MkdirAll(repo.StateDir(), 0o777); err != nil {
		return err
	}
	line := fmt.Sprintf("%019d %s %s %s %s\n", time.Now().UnixNano(), act, before, after, rel)
	return textfile.Append(logPath(repo), line)
}

type write struct {
	act           Act
	before, after string
}

// A Book holds receipts, by path, in the order of the writes.
type Book struct {
	writes map[string][]write
	lines  map[string]bool
}

// longestWrite is how long after its receipt a write may still land.
const longestWrite = time.Minute

// Since returns the receipts of the writes that may have landed after a moment.
func Since(repo *git.Repo, moment time.Time) Book {
	book := Book{map[string][]write{}, map[string]bool{}}
	data, _ := os.ReadFile(logPath(repo)) // Without receipts, no write is ours.
	earliest := fmt.Sprintf("%019d", moment.Add(-longestWrite).UnixNano())
	for line := range strings.Lines(string(data)) {
		if line < earliest {
			continue
		}
		switch f := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 5); {
		case len(f) < 5:
		case f[4] == "":
			book.lines[f[3]] = true
		default:
			book.writes[f[4]] = append(book.writes[f[4]], write{Act(f[1]), f[2], f[3]})
		}
	}
	return book
}

// HasLine reports whether our commands appended that ledger line.
func (b Book) HasLine(line []byte) bool { return b.lines[hash(line)] }

// Explains reports whether our commands alone took a file from one SHA-256 to
// another, "" being a missing file, by ordinary acts or also by personal ones.
func (b Book) Explains(rel, before, after string, orPersonal bool) bool {
	reached := map[string]bool{cmp.Or(before, missing): true}
	for _, w := range b.writes[rel] {
		if reached[w.before] && (w.act == Ordinary || orPersonal) {
			if w.after == cmp.Or(after, missing) {
				return true
			}
			reached[w.after] = true
		}
	}
	return false
}
