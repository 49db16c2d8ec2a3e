// Package cachefile stores what a hook can work out again, in a form that loads
// in microseconds. A file of another format, or a damaged one, reads as absent.
//
// What cannot be worked out again is stored in the same form by [Writer.Commit].
package cachefile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"unsafe"
)

// A Writer collects values, which a Reader must ask for in the same order.
type Writer struct{ data []byte }

// NewWriter starts a file. Change format whenever the values change.
func NewWriter(format string) *Writer {
	w := &Writer{}
	w.String(format)
	return w
}

// Grow makes room for about n more bytes.
func (w *Writer) Grow(n int) { w.data = slices.Grow(w.data, n) }

// Uint adds a number.
func (w *Writer) Uint(n uint64) { w.data = binary.AppendUvarint(w.data, n) }

// Fixed adds a number that is mostly large, such as a hash.
func (w *Writer) Fixed(n uint64) { w.data = binary.LittleEndian.AppendUint64(w.data, n) }

// Len adds the number of values that follow.
func (w *Writer) Len(n int) { w.Uint(uint64(n)) }

// Bool adds a truth value.
func (w *Writer) Bool(b bool) {
	if b {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

// String adds text.
func (w *Writer) String(s string) {
	w.Len(len(s))
	w.data = append(w.data, s...)
}

// Strings adds a list of texts.
func (w *Writer) Strings(list []string) {
	w.Len(len(list))
	for _, s := range list {
		w.String(s)
	}
}

// Save writes the file. Its final length shows if a crash has cut it short.
func (w *Writer) Save(path string) error {
	return Replace(path, binary.LittleEndian.AppendUint64(w.data, uint64(len(w.data))))
}

// Replace writes a private file in one step. It does not sync, which would cost
// more than a whole hook.
func Replace(path string, data []byte) error { return replace(path, bytes.NewReader(data), false) }

func replace(path string, content io.Reader, sync bool) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), "new-*")
	if err != nil {
		return err
	}
	if _, err = io.Copy(f, content); err == nil && sync {
		err = f.Sync()
	}
	if err = errors.Join(err, f.Close()); err == nil {
		err = os.Rename(f.Name(), path)
	}
	if err != nil {
		_ = os.Remove(f.Name())
	}
	return err
}

// A Reader returns a Writer's values. After a failure it returns zero values and
// OK is false.
type Reader struct {
	data   []byte
	failed bool
	spare  []string // lists are cut from this, to allocate rarely
}

// Open loads the file at path.
func Open(path, format string) *Reader {
	data, _ := os.ReadFile(path)
	end := len(data) - 8
	if end < 0 || binary.LittleEndian.Uint64(data[end:]) != uint64(end) {
		return &Reader{failed: true}
	}
	return newReader(data[:end], format)
}

func newReader(data []byte, format string) *Reader {
	r := &Reader{data: data}
	if r.String() != format {
		r.fail()
	}
	return r
}

// OK reports whether every value so far was there.
func (r *Reader) OK() bool { return !r.failed }

func (r *Reader) fail() { r.data, r.failed = nil, true }

// Uint returns a number.
func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

// Fixed returns a number that Writer.Fixed added.
func (r *Reader) Fixed() uint64 {
	if len(r.data) < 8 {
		r.fail()
		return 0
	}
	n := binary.LittleEndian.Uint64(r.data)
	r.data = r.data[8:]
	return n
}

// Len returns the number of values that follow.
func (r *Reader) Len() int {
	n := r.Uint()
	if n > uint64(len(r.data)) {
		r.fail()
		return 0
	}
	return int(n)
}

// Bool returns a truth value.
func (r *Reader) Bool() bool { return r.Uint() != 0 }

// String returns text. It shares the Reader's buffer, which never changes.
func (r *Reader) String() string {
	n := r.Len()
	s := unsafe.String(unsafe.SliceData(r.data), n)
	r.data = r.data[n:]
	return s
}

// Strings returns a list of texts.
func (r *Reader) Strings() []string {
	n := r.Len()
	if n == 0 {
		return nil
	}
	if n > len(r.spare) {
		r.spare = make([]string, max(n, 64))
	}
	list := r.spare[:n:n]
	r.spare = r.spare[n:]
	for i := range list {
		list[i] = r.String()
	}
	return list
}
