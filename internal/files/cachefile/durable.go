package cachefile

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// Commit is Save for a file that must outlast a crash. It ends with a hash, so any damage shows.
func (w *Writer) Commit(path string) error {
	sum := sha256.Sum256(w.data)
	return ReplaceDurably(path, slices.Concat(w.data, sum[:]))
}

// OpenCommitted loads a file that Commit wrote.
func OpenCommitted(path, format string) *Reader {
	data, _ := os.ReadFile(path)
	end := max(0, len(data)-sha256.Size)
	if sum := sha256.Sum256(data[:end]); !bytes.Equal(sum[:], data[end:]) {
		return &Reader{failed: true}
	}
	return newReader(data[:end], format)
}

// ReplaceDurably is Replace, but returns only once the file is on the disk.
func ReplaceDurably(path string, data []byte) error { return StoreDurably(path, bytes.NewReader(data)) }

// StoreDurably is ReplaceDurably for content of any size.
func StoreDurably(path string, content io.Reader) error {
	if err := replace(path, content, true); err != nil {
		return err
	}
	if dir, err := os.Open(filepath.Dir(path)); err == nil {
		_, _ = dir.Sync(), dir.Close() // Windows and some file systems cannot sync a folder.
	}
	return nil
}
