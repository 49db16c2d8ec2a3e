package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
)

// The types of violation.
const (
	RailEdit    = "rail-edit"
	TestEdit    = "changed-test"
	Suppression = "suppression"
	TrustRoot   = "trust-root"
	Ledger      = "ledger"
	InvalidPlan = "invalid-plan"
)

// A Violation is one reason to refuse.
type Violation struct {
	File    string   `json:"file"`
	Type    string   `json:"type"`
	Globs   []string `json:"globs,omitempty"`  // of a RailEdit or a TestEdit
	Marker  string   `json:"marker,omitempty"` // of a Suppression, with its line
	LineNo  int      `json:"lineNo,omitempty"`
	Line    string   `json:"line,omitempty"`
	Message string   `json:"message,omitempty"` // of the other types

	Tickets  []string `json:"-"` // whose rails a RailEdit breaks
	Unsigned bool     `json:"-"` // an override names this content, but no signature vouches for it
	Stale    bool     `json:"-"` // the file was approved, but not this change to it

	inStore     bool // the file holds tickets
	approvable  bool
	mendable    bool      // `agb ledger mend` repairs it, once the merge is made
	recoverable bool      // entries are lost, and `agb approve` or `agb ledger mend` puts them back
	bypassed    bool      // ADLC_RAILS_BYPASS covers it
	content     git.Entry // what an approval would name
}

// A violationKey is what makes two violations the same one.
type violationKey struct{ file, violationType, marker, line string }

func (v Violation) key() violationKey { return violationKey{v.File, v.Type, v.Marker, v.Line} }

func violationOf(path string, verdict decide.Verdict) Violation {
	if verdict.Rules == nil {
		message := cmp.Or(verdict.Reason, "it is part of "+string(verdict.Part))
		return Violation{File: path, Type: TrustRoot, Message: message, inStore: verdict.Part == decide.Store}
	}
	v := Violation{File: path, Type: RailEdit}
	for _, r := range verdict.Rules {
		v.Globs = appendNew(v.Globs, r.Pattern)
		if r.Ticket != "" {
			v.Tickets = appendNew(v.Tickets, r.Ticket)
		}
	}
	return v
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// Place returns the file, with the line where there is one.
func (v Violation) Place() string {
	if v.LineNo > 0 {
		return fmt.Sprintf("%s:%d", v.File, v.LineNo)
	}
	return v.File
}

// reason says what is wrong at the place.
func (v Violation) reason() string {
	reason := v.Message
	switch v.Type {
	case RailEdit:
		reason = "frozen by " + cli.Abridge(v.Globs, ", ", maxNamed)
		if len(v.Tickets) > 0 {
			reason += " (ticket " + cli.Abridge(v.Tickets, ", ", maxNamed) + ")"
		}
	case TestEdit:
		if len(v.Tickets) > 0 {
			reason += "; trunk has this test, and the change also declares the rail " + cli.Abridge(v.Globs, ", ", maxNamed)
		}
	case Suppression:
		reason = fmt.Sprintf("adds the marker %s in: %.120s", v.Marker, strings.TrimSpace(v.Line))
	}
	if v.Stale {
		reason += "; its approval is stale, because the file has changed since"
	}
	if v.Unsigned {
		reason += "; its override has no signature that verifies"
	}
	return reason
}

// String returns the violation as one line that is safe to print.
func (v Violation) String() string {
	return harmless(fmt.Sprintf("[%s] %s: %s", v.Type, v.Place(), v.reason()))
}

// harmless also breaks "##[", which starts a command anywhere in a line of GitHub's log.
func harmless(text string) string { return strings.ReplaceAll(cli.Line(text), "##[", "## [") }
