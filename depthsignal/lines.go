package depthsignal

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"
	"unsafe"

	"golang.org/x/text/encoding/unicode"
)

// MaxRecord is the size in bytes past which one record of a conversation is refused.
const MaxRecord = 256 << 20

const (
	probeBuffer   = 16 << 10 // small, because each fresh page costs a hook a fault
	measureBuffer = 256 << 10
	minSection    = 1 << 20 // the least that is worth another goroutine
	maxSections   = 4
	utf8BOM       = "\xef\xbb\xbf"
)

// scanFile feeds t every line of f, reading sections of a large file side by side.
func scanFile(f *os.File, t *tally) error {
	info, err := f.Stat()
	if err != nil {
		return err
	}
	buffer, sections := probeBuffer, int64(1)
	if t.stop == nil {
		buffer = measureBuffer
		sections = min(info.Size()/minSection, int64(runtime.GOMAXPROCS(0)), maxSections)
	}
	r := bufio.NewReaderSize(f, buffer)
	if mark, _ := r.Peek(2); string(mark) == "\xff\xfe" || string(mark) == "\xfe\xff" {
		utf16 := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
		r, sections = bufio.NewReaderSize(utf16.NewDecoder().Reader(r), buffer), 1
	}
	if sections <= 1 {
		return scanLines(r, math.MaxInt64, t)
	}
	var wg sync.WaitGroup
	errs := make([]error, sections)
	for i := range sections {
		wg.Go(func() { errs[i] = scanSection(f, info.Size()*i/sections, info.Size()*(i+1)/sections, t) })
	}
	wg.Wait()
	return errors.Join(errs...)
}

// scanSection feeds t the lines that start at or after from, and before to.
func scanSection(f io.ReaderAt, from, to int64, t *tally) error {
	at := max(from-1, 0)
	r := bufio.NewReaderSize(io.NewSectionReader(f, at, math.MaxInt64-at), measureBuffer)
	if from > 0 {
		n, err := skipLine(r)
		if err != nil {
			return err
		}
		at += n
	}
	return scanLines(r, to-at, t)
}

// scanLines feeds t the lines that start within the next limit bytes of r.
func scanLines(r *bufio.Reader, limit int64, t *tally) error {
	b := batch{seed: t.seed}
	lines := lineReader{Reader: r}
	for limit > 0 {
		line, size, err := lines.next()
		if err != nil {
			return err
		}
		if size == 0 {
			break
		}
		limit -= size
		b.line(line, size)
		if b.size >= int64(r.Size()/4) && t.take(&b) {
			break
		}
	}
	t.take(&b)
	return nil
}

type lineReader struct {
	*bufio.Reader
	long []byte // holds a line that outgrows the Reader's buffer
}

// next returns a line, valid until the next call, and its size in the file,
// which is 0 at the end. Of a long line that holds no conversation it returns
// only the head.
func (r *lineReader) next() (line []byte, size int64, err error) {
	line, err = r.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		if text := trim(line); !isRecord(text) || isBookkeeping(text) {
			r.long = append(r.long[:0], line[:headSize]...)
			rest, err := skipLine(r.Reader)
			return r.long, int64(len(line)) + rest, err
		}
		line, err = r.finish(line)
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, int64(len(line)), err
}

// finish returns the whole of the line that starts with piece.
func (r *lineReader) finish(piece []byte) ([]byte, error) {
	r.long = append(r.long[:0], piece...)
	for len(r.long) <= MaxRecord {
		piece, err := r.ReadSlice('\n')
		r.long = append(r.long, piece...)
		if !errors.Is(err, bufio.ErrBufferFull) {
			return r.long, err
		}
	}
	return nil, fmt.Errorf("a record is longer than the limit of %d MiB", MaxRecord>>20)
}

func skipLine(r *bufio.Reader) (size int64, err error) {
	for {
		piece, err := r.ReadSlice('\n')
		size += int64(len(piece))
		if errors.Is(err, io.EOF) {
			return size, nil
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return size, err
		}
	}
}

// trim returns line without its byte-order mark and trailing space. The string
// shares line's memory, so nothing may keep it.
func trim(line []byte) string {
	line = bytes.TrimRight(bytes.TrimPrefix(line, []byte(utf8BOM)), " \t\r\n")
	return unsafe.String(unsafe.SliceData(line), len(line))
}

func isRecord(text string) bool {
	return strings.HasPrefix(strings.TrimLeft(text, " \t"), "{")
}

// line adds one line, which takes size bytes in the file.
func (b *batch) line(line []byte, size int64) {
	b.size += size
	switch text := trim(line); {
	case text == "":
	case !isRecord(text):
		b.prose.Bytes += size
		if isLoggedCall(text) {
			b.prose.Depth++
		}
	default:
		// Only the last line is likely to be torn, so only it is worth validating.
		whole := strings.HasSuffix(text, "}") && (line[len(line)-1] == '\n' || json.Valid([]byte(text)))
		b.record(text, whole)
	}
}
