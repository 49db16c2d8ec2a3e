package session

import (
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gatehouse/gatehouse/internal/files/stamp"
)

// A Kind says what an Event of a turn is.
type Kind string

// The kinds of event.
const (
	Touched  Kind = "touched"  // a file that has a history; see Record
	Wrote    Kind = "wrote"    // a file outside the active ticket's scope; Detail is its stamp before the call
	Edited   Kind = "edited"   // some file of a worktree
	Refused  Kind = "refused"  // a call; Detail says why
	Visited  Kind = "visited"  // a worktree other than the session's origin
	Entered  Kind = "entered"  // another repository, whose root is Path
	Replaced Kind = "replaced" // a held file that was put back; Detail is the folder that keeps what it had
	// SentBack is the end of the turn itself, at which the agent was told to go on.
	SentBack Kind = "sent back"
)

// An Event is something that the end of the turn looks at.
type Event struct {
	Kind         Kind
	Root         string // of the worktree
	Path, Detail string
}

// A Turn is what has happened since the person was last told.
type Turn struct {
	Events []Event // in order, each once
	// FirstCommand is when the turn first ran something whose writes cannot be seen, if it did.
	FirstCommand time.Time
}

// Has reports whether the turn has an event of that kind.
func (t Turn) Has(kind Kind) bool {
	return slices.ContainsFunc(t.Events, func(e Event) bool { return e.Kind == kind })
}

// Roots returns the worktrees in which the turn has done something.
func (t Turn) Roots() (roots []string) {
	for _, e := range t.Events {
		if !slices.Contains(roots, e.Root) {
			roots = append(roots, e.Root)
		}
	}
	return roots
}

// Paths returns the files of the events of one kind in a worktree.
func (t Turn) Paths(kind Kind, root string) (paths []string) {
	for _, e := range t.Events {
		if e.Kind == kind && e.Root == root {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

const (
	turnFile    = "turn"
	commandFile = "first-command"
	eventFormat = "%q %q %q %q"
)

// Note adds an event in this worktree to the turn.
func (s *Session) Note(kind Kind, path, detail string) {
	line := fmt.Sprintf(eventFormat, kind, s.repo.Root, path, detail)
	if s.noted == nil {
		s.noted = map[string]bool{}
		for known := range strings.SplitSeq(s.read(turnFile), "\n") {
			s.noted[known] = true
		}
	}
	if !s.noted[line] {
		s.noted[line] = true
		s.add(turnFile, line)
	}
}

// NoteCommand notes that the turn runs something whose writes cannot be seen.
func (s *Session) NoteCommand() {
	if !stamp.Exists(s.place(commandFile)) {
		s.add(commandFile, "")
	}
}

// Turn returns the present turn.
func (s *Session) Turn() (turn Turn) {
	for line := range strings.Lines(s.read(turnFile)) {
		if fields := quotedFields(line); len(fields) == 4 {
			turn.Events = append(turn.Events, Event{Kind: Kind(fields[0]), Root: fields[1], Path: fields[2], Detail: fields[3]})
		}
	}
	if info, err := os.Stat(s.place(commandFile)); err == nil {
		turn.FirstCommand = info.ModTime()
	}
	return turn
}

// quotedFields returns the quoted texts that a line begins with. The scanners of fmt would add much to the hook's size.
func quotedFields(line string) (fields []string) {
	for {
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			return fields
		}
		field, _ := strconv.Unquote(quoted)
		fields, line = append(fields, field), strings.TrimPrefix(line[len(quoted):], " ")
	}
}

// EndTurn forgets the present turn.
func (s *Session) EndTurn() {
	s.noted = nil
	_, _ = os.Remove(s.place(turnFile)), os.Remove(s.place(commandFile))
}
