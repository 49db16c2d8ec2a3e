package hashchain

import "bytes"

// The faults that have a remedy of their own.
const (
	ReasonTorn      = "torn last line"
	ReasonConflict  = "unresolved merge conflict"
	ReasonPrev      = "prev hash mismatch"
	ReasonSignature = "signature invalid"
	ReasonUnsigned  = "unsigned entry"
)

// Faults of a ledger as a whole, which no single chain shows.
const (
	ReasonStray      = "not a segment file"
	ReasonLost       = "an entry of the last commit is missing or changed"
	ReasonDiscarded  = "an entry that was not yet committed is missing, as after `git reset --hard`"
	ReasonDropped    = "an entry that was not yet committed is missing or changed"
	ReasonNullAnchor = "a null anchor, although the root has entries"
)

// Rules are what a chain must meet besides linking up.
type Rules struct {
	Key       string // Without it, signatures are not checked.
	AllSigned bool   // Otherwise only the entries after a signed one must be.
	Anchored  bool   // The chain is a segment.
}

// A Result says how far a chain is sound.
type Result struct {
	Passed, Authentic int // Sound entries, and those of them whose signature verified.

	Reason string // The first fault, or "".
	LineNo int
	Seq    int64 // 0 if the faulty line has none.
}

// Check follows a chain up to its first fault.
func Check(text []byte, rules Rules) (result Result) {
	var end Tip
	for number, line := range Lines(text) {
		r, err := Parse(line)
		if err != nil {
			result.Reason = whyMalformed(text, line, err)
		} else {
			result.Reason = rules.fault(&end, r)
		}
		if result.Reason != "" {
			result.LineNo, result.Seq = number, r.Seq()
			break
		}
		end.advance(line, r)
		result.Passed++
		if rules.Key != "" && r.Signed() {
			result.Authentic++
		}
	}
	return result
}

func (rules Rules) fault(end *Tip, r Record) string {
	switch reason := end.whyNotNext(r); {
	case reason != "":
		return reason
	case !r.Signed() && (rules.AllSigned || end.Signed):
		return ReasonUnsigned
	case r.Signed() && rules.Key != "" && r.Vouched(rules.Key) == nil:
		return ReasonSignature
	case rules.Anchored && r.Get("anchor").Exists() != (end.Line == nil):
		return "a segment's first entry, and no other, must have an anchor"
	}
	return ""
}

func whyMalformed(text, line []byte, err error) string {
	switch {
	case isConflictMarker(line):
		return ReasonConflict
	case bytes.HasPrefix(text, []byte("\xff\xfe")) || bytes.HasPrefix(text, []byte("\xfe\xff")):
		return "the file was saved as UTF-16; the ledger must be UTF-8"
	case bytes.Equal(tornEnd(text), line):
		return ReasonTorn
	}
	return err.Error()
}
