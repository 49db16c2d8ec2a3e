package hashchain

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
)

const (
	maxFile = 1 << 30  // For a file that is read whole: about three million entries.
	maxTail = 64 << 20 // For its last three lines.
)

// A Tail is the end of a chain's file. Appending reads nothing else, so its
// cost does not grow with the ledger.
type Tail struct {
	Tip
	File    string // Relative to the worktree's root.
	path    string
	size    int64  // Where the whole lines end.
	Torn    []byte // What a killed writer left after them.
	unended bool   // The last whole line lacks its newline.
}

// tornEnd returns the end of text if it is part of a line: no newline follows
// it, and it is neither JSON nor anything else that was written whole.
func tornEnd(text []byte) []byte {
	end := text[bytes.LastIndexByte(text, '\n')+1:]
	if blank(end) || json.Valid(end) || isConflictMarker(end) {
		return nil
	}
	return end
}

// ReadTail reads the end of a file under root, which need not exist. It fails
// unless a new entry, signed with key if there is one, could follow.
func ReadTail(root, file, key string) (*Tail, error) {
	t := &Tail{File: file, path: filepath.Join(root, filepath.FromSlash(file))}
	text, size, err := readEnd(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return t, nil
	} else if err != nil {
		return nil, err
	}
	t.Torn = tornEnd(text)
	text = text[:len(text)-len(t.Torn)]
	t.size = size - int64(len(t.Torn))
	t.unended = len(text) > 0 && text[len(text)-1] != '\n'

	text, line := CutLastLine(text)
	if line == nil {
		return t, nil
	}
	_, previous := CutLastLine(text)
	t.Last, err = Parse(line)
	switch {
	case isConflictMarker(line):
		return nil, fmt.Errorf("%s has an %s; run `agb ledger mend`", file, ReasonConflict)
	case err != nil || t.Last.Seq() == 0:
		return nil, fmt.Errorf("the last line of %s is not an entry; see `agb ledger verify`", file)
	case previous != nil && !HashNames(t.Last.Get("prev").Str, previous):
		return nil, fmt.Errorf("the last entry of %s does not follow the one before it; see `agb ledger verify`", file)
	case key != "" && t.Last.sigVersion() != unsigned && t.Last.Vouched(key) == nil:
		return nil, ErrWrongKey
	}
	t.advance(line, t.Last)
	return t, nil
}

// readEnd returns enough of a file's end to hold its last three non-blank
// lines whole, and the file's size.
func readEnd(path string) (text []byte, size int64, err error) {
	info, err := statRegular(path)
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	defer func() { _ = file.Close() }()
	size = info.Size()
	for length := int64(4 << 10); ; length *= 4 {
		if length > maxTail {
			return nil, 0, fmt.Errorf("the last lines of %s are larger than the limit of %d MiB", path, maxTail>>20)
		}
		text = make([]byte, min(length, size))
		if _, err := file.ReadAt(text, size-int64(len(text))); err != nil {
			return nil, 0, err
		}
		if length >= size {
			return TrimMark(text), size, nil
		}
		before := text
		for range 3 {
			before, _ = CutLastLine(before)
		}
		if len(before) > 0 {
			return text, size, nil
		}
	}
}

// statRegular refuses links, through which entries would land outside the
// repository or nowhere, and pipes, on which a hook would hang.
func statRegular(path string) (fs.FileInfo, error) {
	info, err := os.Lstat(path)
	if err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", path)
	}
	return info, err
}

// ReadFile returns a whole file of the ledger.
func ReadFile(path string) ([]byte, error) {
	info, err := statRegular(path)
	if err != nil {
		return nil, err
	}
	if info.Size() > maxFile {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, maxFile>>20)
	}
	return os.ReadFile(path)
}

// ReadFirst returns a file's first entry, or nil.
func ReadFirst(path string) Record {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	line, _ := bufio.NewReader(io.LimitReader(file, maxTail)).ReadBytes('\n')
	first, _ := Parse(TrimMark(line))
	return first
}

// Write puts the added lines on disk, or leaves the file as it was. They go
// over the torn bytes, so no kill can remove those without starting the entry
// that records it.
func (t *Tail) Write() error {
	text := t.Added
	if t.unended {
		text = append([]byte{'\n'}, text...)
	}
	file, err := os.OpenFile(t.path, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if _, err = file.WriteAt(text, t.size); err == nil && len(t.Torn) > len(text) {
		err = file.Truncate(t.size + int64(len(text)))
	}
	if err == nil {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(t.size + int64(len(t.Torn)))
		_, _ = file.WriteAt(t.Torn, t.size)
	}
	err = errors.Join(err, file.Close())
	switch {
	case t.size > 0 || t.Torn != nil:
		return err
	case err != nil:
		_ = os.Remove(t.path) // ADLC refuses an empty segment.
		return err
	}
	syncFolder(filepath.Dir(t.path))
	return nil
}

// syncFolder makes a new file's name durable where the system can. Windows and
// some network file systems cannot sync a folder.
func syncFolder(path string) {
	if runtime.GOOS == "windows" {
		return
	}
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}
