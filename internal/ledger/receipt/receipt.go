// Package receipt notes each write that our own commands make to the trust root,
// so that the after-call check can tell it from an agent's.
package receipt

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/git/statedir"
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

// Lines notes the lines, without their newlines, that are about to be appended to the ledger in one write.
func Lines(repo *git.Repo, lines iter.Seq2[int, []byte]) error {
	previous := missing
	for _, line := range lines {
		if err := leave(repo, Ordinary, "", previous, hash(line)); err != nil {
			return err
		}
		previous = hash(line)
	}
	return nil
}

func hash(data []byte) string {
	if data == nil {
		return missing
	}
	return textfile.Hash(data)
}

// logPaths returns the log that is written, and then the older one if there are two.
func logPaths(repo *git.Repo) []string { return statedir.Own(repo, "receipts") }

// leave starts with a newline, which ends a line that a killed writer left unfinished.
// The time is there for people.
func leave(repo *git.Repo, act Act, rel, before, after string) error {
	line := fmt.Sprintf("\n%019d %s %s %s %s\n", time.Now().UnixNano(), act, before, after, onOneLine(rel))
	return statedir.Write(repo, func() error {
		log := logPaths(repo)[0]
		if err := os.MkdirAll(filepath.Dir(log), 0o777); err != nil {
			return err
		}
		return textfile.Append(log, line)
	})
}

func onOneLine(path string) string { return strings.ReplaceAll(path, "\n", "\x00") }

type write struct {
	act           Act
	before, after string
}

// A Book holds receipts, by path, in the order of the writes.
type Book struct {
	writes map[string][]write
	lines  map[string]bool
}

// A Position is a place in the log, between two receipts.
type Position uint64

// Now returns the position after the last receipt.
func Now(repo *git.Repo) (end Position) {
	for _, log := range logPaths(repo) {
		end += Position(stamp.Of(log).Size)
	}
	return end
}

// Since returns the receipts of the writes that may have landed after the log stood at a position.
// A receipt comes before its write, so those include the last earlier write to each file.
func Since(repo *git.Repo, from Position) Book {
	book := Book{map[string][]write{}, map[string]bool{}}
	var log []byte
	for _, path := range slices.Backward(logPaths(repo)) {
		data, _ := os.ReadFile(path) // Without receipts, no write is ours.
		log = append(log, data...)
	}
	if from > Position(len(log)) {
		from = 0 // The log has been cleared since.
	}
	var at Position
	var lines []string // of the ledger
	for line := range strings.Lines(string(log)) {
		at += Position(len(line))
		switch f := strings.SplitN(strings.TrimSuffix(line, "\n"), " ", 5); {
		case len(f) < 5:
		case f[4] == "" && f[2] == missing && at <= from: // It starts an append.
			lines = []string{f[3]}
		case f[4] == "":
			lines = append(lines, f[3])
		case at <= from:
			book.writes[f[4]] = []write{{Act(f[1]), f[2], f[3]}}
		default:
			book.writes[f[4]] = append(book.writes[f[4]], write{Act(f[1]), f[2], f[3]})
		}
	}
	for _, line := range lines {
		book.lines[line] = true
	}
	return book
}

// ClearOld removes the log of a worktree if it is large, and has long been still.
func ClearOld(repo *git.Repo) {
	const large, still = 1 << 20, 12 * time.Hour
	log := logPaths(repo)[0]
	if info, err := os.Stat(log); err == nil && info.Size() > large && time.Since(info.ModTime()) > still {
		_ = os.Remove(log) // It only takes space.
	}
}

// HasLine reports whether our commands appended that ledger line.
func (b Book) HasLine(line []byte) bool { return b.lines[hash(line)] }

// Explains reports whether our commands alone took a file from one SHA-256 to
// another, "" being a missing file, by ordinary acts or also by personal ones.
func (b Book) Explains(rel, before, after string, orPersonal bool) bool {
	reached := map[string]bool{cmp.Or(before, missing): true}
	for _, w := range b.writes[onOneLine(rel)] {
		if reached[w.before] && (w.act == Ordinary || orPersonal) {
			if w.after == cmp.Or(after, missing) {
				return true
			}
			reached[w.after] = true
		}
	}
	return false
}
