// Package suppress finds the markers that switch off a test, a type check or
// a linter, and tells which of them a change added.
//
// A marker counts only in files of its language and only where it would take
// effect: not in a string, and not mentioned in a comment's prose.
package suppress

import (
	"slices"
	"strings"
	"sync"
)

// A Hit is one marker on one line.
type Hit struct {
	Path   string
	Marker string // as it is written after "allow-suppression:"
	LineNo int    // from 1
	Line   string

	start, end   int    // where Line spells the marker
	above, below string // the nearest lines that are not blank, trimmed
}

// Scanned reports whether a file of this name can hold markers.
func Scanned(path string) bool { return languageOf(path).markers != nil }

// Find returns the markers in a file, in line order.
func Find(path, text string) []Hit {
	lang := languageOf(path)
	var present []marker
	for _, m := range lang.markers {
		if strings.Contains(text, m.word) {
			present = append(present, m)
		}
	}
	if present == nil {
		return nil
	}
	lines := strings.Split(text, "\n")
	live := lines
	if lang.markdown {
		live = withoutCodeSamples(lines)
	}
	var hits []Hit
	isTest := isTestFile(path) || containsAny(text, lang.testSigns...)
	zones := sync.OnceValue(func() []zone { return zonesOf(path, strings.Join(live, "\n")) })
	offset := 0
	zoneAt := func(column int) zone { return zones()[offset+column] }
	for i, line := range live {
		onLine := len(hits)
		for _, m := range present {
			at := m.find(line, isTest, zoneAt)
			if at < 0 || slices.ContainsFunc(hits[onLine:], func(h Hit) bool { return h.Marker == m.name }) {
				continue
			}
			hits = append(hits, Hit{
				Path: path, Marker: m.name, LineNo: i + 1, Line: strings.TrimSuffix(lines[i], "\r"),
				start: at, end: at + len(m.word),
				above: neighbour(lines, i, -1), below: neighbour(lines, i, +1),
			})
		}
		offset += len(line) + len("\n")
	}
	return hits
}

func neighbour(lines []string, i, step int) string {
	for i += step; i >= 0 && i < len(lines); i += step {
		if line := strings.TrimSpace(lines[i]); line != "" {
			return line
		}
	}
	return ""
}

// AllowedBy reports whether a ticket's body permits the hit. After
// "allow-suppression:" it may name the marker, or spell it as the line does.
func (h Hit) AllowedBy(body string) bool {
	for line := range strings.Lines(body) {
		_, allowed, _ := strings.Cut(line, "allow-suppression:")
		if allowed = strings.Trim(allowed, " \t\r\n`"); allowed == "" {
			continue
		}
		around := h.Line[max(0, h.start-len(allowed)+1):min(len(h.Line), h.end+len(allowed)-1)]
		if strings.HasPrefix(allowed, h.Marker) || strings.Contains(around, allowed) {
			return true
		}
	}
	return false
}
