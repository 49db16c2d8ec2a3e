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

// String names the file, the place and the reason.
func (b *Break) String() string { return chainFile(b.Segment) + b.place() + ": " + b.Reason }

func (b *Break) place() (text string) {
	if b.LineNo != nil {
		text = fmt.Sprintf(", line %d", *b.LineNo)
	}
	if b.Seq != nil {
		text += fmt.Sprintf(", seq %d", *b.Seq)
	}
	return text
}

// The reasons that have a remedy of their own.
const (
	reasonStray     = "not a segment file"
	reasonLost      = "an entry of the last commit is missing or changed"
	reasonDiscarded = "an entry that was not yet committed is missing, as after `git reset --hard`"
	reasonDropped   = "an entry that was not yet committed is missing or changed"
	reasonStranded  = "a null anchor, although the root has entries"
)

// Discarded reports whether the fault is only that the ledger is back at its
// last commit, as after git reset --hard. [Ledger.PutBack] undoes that.
func (b *Break) Discarded() bool { return b.Reason == reasonDiscarded }

// Remedy tells a person what to do about the break.
func (b *Break) Remedy() string {
	restore := "`git checkout HEAD -- :/" + chainFile(b.Segment) + "` restores it; newer entries are then put back."
	history := "`git log -p -- :/" + chainFile(b.Segment) + "` shows how the file changed. If the last commit's is sound,\n" + restore
	switch b.Reason {
	case hashchain.ReasonTorn:
		return "A writer was interrupted. `agb ledger mend` sets the line aside, as the next entry would."
	case hashchain.ReasonConflict:
		return "`agb ledger mend` resolves it."
	case hashchain.ReasonPrev:
		return "If a merge kept both sides, run `agb ledger mend`. Otherwise an entry was edited or removed;\n" + history
	case hashchain.ReasonSignature:
		return "Either " + EnvKey + " is not the ledger's key, or the entry was edited."
	case hashchain.ReasonUnsigned:
		return "The entry was written without " + EnvKey + ", so anyone could have written it."
	case reasonStray:
		return "Move it out of " + SegmentDir + "."
	case reasonLost:
		return restore
	case reasonDiscarded, reasonDropped:
		return "`agb ledger mend` puts it back; run it with " + EnvKey + " set if the ledger is signed."
	case reasonStranded:
		return "A merge has brought in entries from before the segments. `agb ledger mend` moves them into one."
	}
	return history
}
