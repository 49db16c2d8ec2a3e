package diff

import (
	"strings"

	linediff "github.com/rogpeppe/go-internal/diff"
	"github.com/gatehouse/gatehouse/internal/git"
)

// An Override is an approval that let a change through.
type Override struct {
	File string `json:"file"`
	// Signer is the listed signer who signed it, or empty. By is only what the entry claims.
	Signer  string `json:"signer,omitempty"`
	By      string `json:"by,omitempty"`
	Reason  string `json:"reason"`
	Added   int    `json:"added"` // lines
	Removed int    `json:"removed"`
}

// An acceptedOverride is what describing an Override takes.
type acceptedOverride struct {
	match
	records *records
	content git.Entry
}

func (j *judgement) isApproved(v version) bool {
	m, ok := j.records.approve(v, j.overridesOf(v.path))
	if ok {
		j.approved[v.path] = acceptedOverride{m, j.records, v.entry}
	}
	return ok
}

// describeOverrides fills in a report's Overrides. It checks signatures, so no hook calls it.
func (g *gate) describeOverrides(report *Report) {
	for _, path := range report.Approved {
		a, recorded := report.accepted[path]
		if !recorded {
			continue
		}
		o := Override{File: path, Signer: a.records.signer(a.match), By: a.By, Reason: a.Detail("reason")}
		before := g.Content(g.Entry(a.records.span.base, path))
		for line := range strings.Lines(hunks(before, g.Content(a.content))) {
			switch line[0] {
			case '+':
				o.Added++
			case '-':
				o.Removed++
			}
		}
		report.Overrides = append(report.Overrides, o)
	}
}

// hunks returns a unified diff without its heading.
func hunks(before, after []byte) string {
	was, is := decoded(before), decoded(after)
	if strings.ContainsRune(was+is, 0) {
		return "The file is not text.\n"
	}
	_, text, differs := strings.Cut(string(linediff.Diff("", []byte(was), "", []byte(is))), "\n@@")
	if !differs {
		return ""
	}
	return "@@" + text
}
