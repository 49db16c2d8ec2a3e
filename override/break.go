package override

import (
	"fmt"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// A Break is the first fault in a ledger.
type Break struct {
	Seq     *int64 `json:"seq"`    // Nil if the line has none.
	LineNo  *int   `json:"lineNo"` // Nil if the fault is not in one line.
	Reason  string `json:"reason"`
	Segment string `json:"segment"` // "root", or a name in the segment folder.
}

func breakAt(segment string, lineNo int, seq int64, reason string) *Break {
	b := &Break{Reason: reason, Segment: segment}
	if lineNo > 0 {
		b.LineNo = &lineNo
	}
	if seq > 0 {
		b.Seq = &seq
	}
	return b
}

// File returns the path of the broken file, relative to the worktree's root.
func (b *Break) File() string { return chainFile(b.Segment) }

// String names the file, the place and the reason.
func (b *Break) String() string { return b.File() + b.place() + ": " + b.Reason }

func (b *Break) place() (text string) {
	if b.LineNo != nil {
		text = fmt.Sprintf(", line %d", *b.LineNo)
	}
	if b.Seq != nil {
		text += fmt.Sprintf(", seq %d", *b.Seq)
	}
	return text
}

// Discarded reports whether the fault is only that the ledger is back at its
// last commit, as after git reset --hard. [Ledger.PutBack] undoes that.
func (b *Break) Discarded() bool { return b.Reason == hashchain.ReasonDiscarded }
