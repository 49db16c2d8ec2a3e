package runview

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
)

// A screen redraws a table in place on a terminal.
type screen struct {
	file  *os.File
	print func(format string, args ...any) // writes to file

	lines int
}

// draw replaces the last table. Any notes stay above it for good.
func (s *screen) draw(status *runstate.Status, notes ...string) {
	width, height, _ := term.GetSize(int(s.file.Fd())) // zero, for no limit, if unknown
	table := Table(status, width, height)
	s.clear()
	s.print("%s", strings.Join(append(notes, table), "\n"))
	s.lines = strings.Count(table, "\n")
}

// clear takes the last table away.
func (s *screen) clear() {
	if s.lines > 0 {
		// The first line goes by itself: erasing down from the top of the
		// screen would copy the table to the scrollback. There are always more.
		fmt.Fprintf(s.file, "\r\x1b[%dA\x1b[J\x1b[A\x1b[2K", s.lines-1)
	}
	s.lines = 0
}

// Follow returns a function that shows a run's events on stderr, and one to
// call when the run has ended.
func Follow() (progress func(runstate.Event), stop func()) {
	if !cli.IsTerminal(os.Stderr) {
		return func(event runstate.Event) {
			if line := Line(event); line != "" {
				cli.Notef("%s\n", line)
			}
		}, func() {}
	}
	live := &liveTable{screen: screen{file: os.Stderr, print: cli.Notef}}
	done := make(chan struct{})
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for tick := time.Tick(250 * time.Millisecond); ; {
			select {
			case <-tick:
				live.draw(true)
			case <-done:
				live.draw(false)
				return
			}
		}
	})
	return live.add, func() { close(done); drawing.Wait() }
}

type liveTable struct {
	mu     sync.Mutex
	screen screen
	status runstate.Status
	notes  []string
}

func (l *liveTable) add(event runstate.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status.Apply(event)
	if line := Line(event); line != "" && l.status.RunID == "" { // there is no table yet
		l.screen.print("%s\n", line)
	} else if line != "" && event.Ticket == nil {
		l.notes = append(l.notes, line)
	}
}

func (l *liveTable) draw(running bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.status.RunID == "" {
		return
	}
	if !running {
		l.status.Running, l.status.UpdatedAt = false, time.Now()
	}
	l.screen.draw(&l.status, l.notes...)
	l.notes = nil
}
