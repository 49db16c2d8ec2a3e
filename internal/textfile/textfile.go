// Package textfile reads files the way people save them, within stated limits,
// and replaces files atomically.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2/maybe"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is the largest file that Read accepts.
const MaxSize = 64 << 20

// Read returns a file's text as UTF-8.
func Read(path string) ([]byte, error) {
	data, err := ReadBytes(path)
	if err != nil {
		return nil, err
	}
	return Decode(data), nil
}

// ReadBytes returns a file's exact bytes, and refuses more than MaxSize.
func ReadBytes(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	var buf bytes.Buffer
	if info.Size() <= MaxSize {
		buf.Grow(int(info.Size()) + bytes.MinRead)
		_, err = buf.ReadFrom(io.LimitReader(f, MaxSize+1)) // A pipe has no size.
	}
	if max(info.Size(), int64(buf.Len())) > MaxSize {
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", path, MaxSize>>20)
	}
	return buf.Bytes(), err
}

// Decode turns text with a byte-order mark, UTF-16 included, into plain UTF-8.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Bad units become U+FFFD.
	return text
}

// Write replaces a file atomically and durably, creating its folder. An existing
// file keeps its permissions, and a link keeps pointing at it.
func Write(path string, data []byte, perm os.FileMode) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return maybe.WriteFile(path, data, perm)
}
