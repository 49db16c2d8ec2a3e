package cachefile

import (
	"encoding/binary"
	"os"
)

// EndWith adds, as the last value, a summary that OpenSummary can load without the rest.
func (w *Writer) EndWith(summary *Writer) {
	start := len(w.data)
	w.data = append(w.data, summary.data...)
	w.Fixed(uint64(start))
}

// OpenSummary loads only the summary of the file at path.
func OpenSummary(path, format string) *Reader {
	failed := &Reader{failed: true}
	f, err := os.Open(path)
	if err != nil {
		return failed
	}
	defer f.Close()
	var numbers [16]byte // where the summary starts, and the length that Save adds
	info, err := f.Stat()
	if err != nil {
		return failed
	}
	end := info.Size() - int64(len(numbers))
	if _, err := f.ReadAt(numbers[:], end); err != nil {
		return failed
	}
	start, length := binary.LittleEndian.Uint64(numbers[:]), binary.LittleEndian.Uint64(numbers[8:])
	if length != uint64(end)+8 || start > uint64(end) {
		return failed
	}
	data := make([]byte, uint64(end)-start)
	if _, err := f.ReadAt(data, int64(start)); err != nil {
		return failed
	}
	return newReader(data, format)
}

// Part adds the values of another Writer as one, so that they can be read apart from the rest.
func (w *Writer) Part(part *Writer) {
	w.Len(len(part.data))
	w.data = append(w.data, part.data...)
}

// Part returns a Reader of what Writer.Part added.
func (r *Reader) Part() *Reader {
	n := r.Len()
	part := &Reader{data: r.data[:n], failed: r.failed}
	r.data = r.data[n:]
	return part
}

// More reports whether any value is left.
func (r *Reader) More() bool { return len(r.data) > 0 }
