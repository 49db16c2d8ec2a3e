package proc

import (
	"io"
	"sync"
)

const (
	keptBytes   = 16 << 20 // of each stream, in memory
	loggedBytes = 64 << 20 // of both streams, in the log
)

// tail keeps the end of a stream, where programs put their results and errors.
type tail struct {
	log  *sharedLog
	data []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.log.add(p)
	if len(t.data) > 2*keptBytes {
		t.data = append(t.data[:0], t.data[len(t.data)-keptBytes:]...)
	}
	t.data = append(t.data, p...)
	return len(p), nil
}

func (t *tail) String() string {
	return string(t.data[max(0, len(t.data)-keptBytes):])
}

// sharedLog joins two streams. A log that cannot be written does not stop the child.
type sharedLog struct {
	mu      sync.Mutex
	to      io.Writer
	written int
}

func (l *sharedLog) add(p []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.to == nil || l.written > loggedBytes {
		return
	}
	_, _ = l.to.Write(p)
	if l.written += len(p); l.written > loggedBytes {
		_, _ = io.WriteString(l.to, "\n[further output is left out]\n")
	}
}
