// Package textfile reads files the way people save them, within stated limits,
// and writes them so that a reader never sees half a change.
package textfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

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
	// A pipe that nobody writes to reads as empty, where a plain open would wait for ever.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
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

// Append adds text to a file in one write, so that parallel writers do not mix.
// The file is created if need be; its folder must exist.
func Append(path, text string) error {
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(text)
	return errors.Join(err, f.Close())
}

// Hash returns the hex SHA-256 by which content is named.
func Hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// ReadPlain returns the exact bytes of an ordinary file, or of a link to one. It returns nil for anything else,
// such as a folder or a pipe, and for what cannot be read.
func ReadPlain(path string) []byte {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	data, _ := ReadBytes(path)
	return data
}

// NameFor turns any texts into a name that is safe for a file. Stored state and commit messages
// hold such names, so the way they are made must never change.
func NameFor(texts ...string) string { return Hash([]byte(strings.Join(texts, "\x00")))[:32] }
