package plancore

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A Problem is one fault in a plan or sweep.
type Problem struct {
	// Ticket is the id of the ticket at fault, or its place ("tickets[2]")
	// if it has no usable id. It is empty for a fault of the whole file.
	Ticket  string `json:"ticket,omitempty"`
	Field   string `json:"field,omitempty"`
	Message string `json:"message"`
}

// String names the ticket, the fault and, unless the message does, the field.
func (p Problem) String() string {
	text := p.Message
	if p.Ticket != "" {
		text = p.Ticket + ": " + text
	}
	if !strings.Contains(p.Message, p.Field) {
		text += " (in " + p.Field + ")"
	}
	return text
}

// Problems lists every fault of one file, in the file's order.
type Problems []Problem

// Strings returns one line for each problem. It is never nil.
func (ps Problems) Strings() []string {
	lines := make([]string, len(ps))
	for i, p := range ps {
		lines[i] = p.String()
	}
	return lines
}

// A faults collects the problems of one ticket, or of a file's own fields.
type faults struct {
	ticket string
	found  Problems
	// parseProblems holds the problems of parsing. A field that could not be read
	// is not also reported as empty.
	parseProblems Problems
}

func (f *faults) add(field, format string, args ...any) {
	switch {
	case f.full() || slices.ContainsFunc(f.parseProblems, func(p Problem) bool { return p.Field == field }):
	case len(f.found) == maxFaults:
		f.found = append(f.found, Problem{f.ticket, field, "more problems follow from " + field + " on"})
	default:
		f.found = append(f.found, Problem{f.ticket, field, fmt.Sprintf(format, args...)})
	}
}

func (f *faults) full() bool { return len(f.found) > maxFaults }

func (f *faults) all() Problems { return slices.Concat(f.parseProblems, f.found) }

// nearest returns the name that word is most likely a typo for, or "". A word
// with another initial (case, maps) or a suffix (durationMs) is a word of its own.
func nearest(word string, names []string) string {
	const longestName = 64
	if word = bare(word); word == "" || len(word) > longestName {
		return ""
	}
	for _, name := range names {
		if word[0] != name[0] {
			continue
		}
		want, tolerated := bare(name), 1
		if len(want) >= 8 && !strings.HasPrefix(word, want) || sameLetters(word, want) {
			tolerated = 2
		}
		if levenshtein.ComputeDistance(word, want) <= tolerated {
			return name
		}
	}
	return ""
}

// bare drops letter case and separators, so poolHint equals pool_hint.
func bare(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || r == ' ' {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

func sameLetters(a, b string) bool {
	x, y := []byte(a), []byte(b)
	slices.Sort(x)
	slices.Sort(y)
	return slices.Equal(x, y)
}

// choices describes the accepted values, leading with a likely one.
func choices(given string, accepted []string) string {
	if name := nearest(given, accepted); name != "" {
		return fmt.Sprintf("did you mean '%s'?", name)
	}
	return "use one of " + strings.Join(accepted, ", ")
}
