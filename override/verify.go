package override

import (
	"fmt"
	"path"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/ledger/hashchain"
)

// VerifyOptions says how signatures are checked.
type VerifyOptions struct {
	Key    string // Without it, only the hash chain is checked.
	Strict bool   // Every entry must be signed, also those before the first signed one.
}

// A Report is the result of verifying a ledger, in ADLC's JSON form.
type Report struct {
	Valid    bool   `json:"valid"`
	Message  string `json:"message"`
	Count    int    `json:"count"`    // Entries that passed.
	Segments int    `json:"segments"` // Segment files, not counting the root.
	Signed   bool   `json:"signed"`   // Every entry's signature verified.
	Break    *Break `json:"break"`
}

func chainFile(name string) string {
	if name == rootName {
		return RootFile
	}
	return path.Join(SegmentDir, name)
}

func chainName(file string) string {
	if path.Dir(file) != SegmentDir {
		return rootName
	}
	return path.Base(file)
}

func (r Report) brokenAt(b *Break) Report {
	r.Valid, r.Signed, r.Break, r.Message = false, false, b, "chain broken at "+b.String()
	return r
}

// Verify checks every chain, signature and anchor. A chain that has lost its
// last entries still verifies; [Ledger.Verify] looks for those too.
func (h History) Verify(options VerifyOptions) Report {
	v := verifier{VerifyOptions: options}
	report := Report{Valid: true, Message: "empty manifest"}
	for _, c := range h.chains {
		if c.name != rootName {
			report.Segments++
		}
	}
	fault := v.history(h)
	report.Count = v.passed
	if fault != nil {
		return report.brokenAt(fault)
	}
	if report.Count > 0 {
		report.Signed = v.authentic == v.passed
		report.Message = fmt.Sprintf("manifest ok (%d entries)", report.Count)
	}
	if report.Signed {
		report.Message = fmt.Sprintf("manifest ok, signed (%d entries)", report.Count)
	}
	return report
}

// Verify checks the ledger in the work tree, and that it still has every entry
// that is in the last commit or waiting to be committed. It changes nothing.
func (l *Ledger) Verify(strict bool) (report Report, err error) {
	var committed History
	if l.repo != nil {
		if head := l.head(); len(head) > 0 {
			if committed, err = l.ReadAt(head[0]); err != nil {
				return Report{}, err
			}
		}
	}
	copies, h, err := l.readWithCopies()
	if err != nil {
		return Report{}, err
	}
	if report = h.Verify(VerifyOptions{Key: l.Key, Strict: strict}); !report.Valid || l.repo == nil {
		return report, nil
	}
	if lost := committed.Without(h).Entries(); len(lost) > 0 {
		return report.brokenAt(breakAt(lost[0].Segment, 0, lost[0].Seq, hashchain.ReasonLost)), nil
	}
	if !l.mayPutBack() {
		return report, nil
	}
	status, err := l.statusOf(copies, h)
	if lost := status.discarded.Entries(); len(lost) > 0 {
		reason := hashchain.ReasonDropped
		if len(h.Without(committed).Entries()) == 0 && !h.hasEdited(lost[0]) {
			reason = hashchain.ReasonDiscarded
		}
		return report.brokenAt(breakAt(rootName, 0, lost[0].Seq, reason)), nil
	}
	return report, err
}

type verifier struct {
	VerifyOptions
	keyed             bool // Segments may not hold unsigned entries.
	passed, authentic int
}

func (v *verifier) history(h History) *Break {
	if len(h.strays) > 0 {
		return breakAt(h.strays[0], 0, 0, hashchain.ReasonStray)
	}
	if h.marker != nil {
		var err error
		if v.keyed, err = parseMarker(h.marker); err != nil {
			return breakAt(path.Base(markerFile), 0, 0, err.Error())
		}
	}
	for _, c := range h.chains {
		if fault := v.chain(c); fault != nil {
			return fault
		}
	}
	return checkAnchors(h.chains)
}

func (v *verifier) chain(c chain) *Break {
	isSegment := c.name != rootName
	allSigned := v.Strict || v.keyed && isSegment
	result := hashchain.Check(c.text, hashchain.Rules{Key: v.Key, AllSigned: allSigned, Anchored: isSegment})
	v.passed, v.authentic = v.passed+result.Passed, v.authentic+result.Authentic
	if result.Reason == "" {
		return nil
	}
	return breakAt(c.name, result.LineNo, result.Seq, result.Reason)
}

// An anchor ties a segment to the line that was last when it was started.
type anchor struct {
	Segment  string `json:"segment"`
	Seq      int64  `json:"seq"`
	LineHash string `json:"lineHash"`
}

// checkAnchors needs no search for cycles: an anchor holds the hash of a line,
// which depends on the anchor of that line's own chain.
func checkAnchors(chains []chain) *Break {
	texts := map[string][]byte{}
	for _, c := range chains {
		texts[c.name] = c.text
	}
	found := map[anchor]bool{}
	for _, c := range chains {
		first, err := hashchain.Parse(hashchain.FirstLine(c.text))
		if c.name == rootName || err != nil {
			continue
		}
		value := first.Get("anchor")
		if value.Type == gjson.Null {
			if hashchain.FirstLine(texts[rootName]) != nil {
				return breakAt(c.name, 1, first.Seq(), hashchain.ReasonNullAnchor)
			}
			continue
		}
		a := anchor{value.Get("segment").Str, value.Get("seq").Int(), value.Get("lineHash").Str}
		if found[a] = found[a] || a.isIn(texts[a.Segment]); !found[a] {
			return breakAt(c.name, 1, first.Seq(), fmt.Sprintf("the anchor matches no entry %d in %q", a.Seq, a.Segment))
		}
	}
	return nil
}

func (a anchor) isIn(text []byte) bool {
	for text, line := hashchain.CutLastLine(text); line != nil; text, line = hashchain.CutLastLine(text) {
		if gjson.GetBytes(line, "seq").Int() == a.Seq {
			return hashchain.HashNames(a.LineHash, line)
		}
	}
	return false
}
