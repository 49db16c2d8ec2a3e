package depthsignal

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"strings"
	"sync"

	"golang.org/x/text/encoding/unicode"
)

// maxRecord is the size in bytes past which one record of a conversation is
// refused. Long strings, such as a tool's output, do not count towards it.
const maxRecord = 64 << 20

const (
	probeBuffer   = 16 << 10 // small, because each new page of memory costs a hook a page fault
	measureBuffer = 256 << 10
	minSection    = 1 << 20 // the least that is worth another goroutine
	maxSections   = 4
	longLine      = 2 << 10
	headSize      = 384 // enough of a long line to tell bookkeeping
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
	if lined := asLines(r, &t.size); lined != nil {
		r, sections = bufio.NewReaderSize(lined, buffer), 1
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
	long outline
}

// next returns a line, valid until the next call, and its size in the file,
// which is 0 at the end. Of a long line it returns the outline or, if the line
// holds no conversation, the head.
func (r *lineReader) next() (line []byte, size int64, err error) {
	line, err = r.ReadSlice('\n')
	size = int64(len(line))
	if len(line) > longLine {
		r.long.reset()
		if head := trim(line[:headSize]); isRecord(head) && !bookkeepingKind(parseRecord(head).kind) {
			size, err = r.finishOutline(line, err)
		} else {
			size, err = r.keepHead(line, err)
		}
		line = r.long.text
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return line, size, err
}

// keepHead passes over the line whose first read gave piece and err.
func (r *lineReader) keepHead(piece []byte, err error) (size int64, _ error) {
	r.long.text = append(r.long.text, piece[:headSize]...)
	if errors.Is(err, bufio.ErrBufferFull) {
		size, err = skipLine(r.Reader)
	}
	return int64(len(piece)) + size, err
}

// finishOutline outlines the line whose first read gave piece and err.
func (r *lineReader) finishOutline(piece []byte, err error) (size int64, _ error) {
	for ; len(r.long.text) <= maxRecord; piece, err = r.ReadSlice('\n') {
		r.long.write(piece)
		size += int64(len(piece))
		if !errors.Is(err, bufio.ErrBufferFull) {
			return size, err
		}
	}
	return 0, fmt.Errorf("a record is larger than the limit of %d MiB", maxRecord>>20)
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

// trim returns a view of line without its byte-order mark and trailing space.
func trim(line []byte) string {
	return strings.TrimRight(strings.TrimPrefix(view(line), utf8BOM), " \t\r\n")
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
