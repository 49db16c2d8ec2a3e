package testcode

import (
	"bytes"
	"fmt"
	"strings"
)

// compareData judges a file that is not read as code. A snapshot may gain
// entries. Anything else may only be saved in another way, or be moved.
func compareData(e Edit) []Change {
	if e.After == nil {
		if isMovedWhole(e) {
			return nil
		}
		return []Change{{Test: fileName(e.Path), Line: 1, How: howFileRemoved}}
	}
	before, after := plainText(e.Before), plainText(e.After)
	if strings.Contains(before, "\x00") { // In a binary file every byte counts.
		before, after = string(e.Before), string(e.After)
	}
	if before == after {
		return nil
	}
	if entries := snapshotEntries(e.Path, before); len(entries) > 0 {
		return compareSnapshots(entries, snapshotEntries(e.Path, after))
	}
	same := 0
	for same < min(len(before), len(after)) && before[same] == after[same] {
		same++
	}
	how := "the file is altered, and is not read as code"
	if max(len(e.Before), len(e.After)) > MaxSize {
		how = fmt.Sprintf("the file is altered, and is larger than the limit of %d MiB", MaxSize>>20)
	}
	return []Change{{Test: fileName(e.Path), Line: 1 + strings.Count(before[:same], "\n"), How: how, now: after}}
}

func isMovedWhole(e Edit) bool {
	if e.Elsewhere == nil {
		return false
	}
	for _, other := range e.Elsewhere() {
		isNew := other.Before == nil && other.After != nil
		if isNew && bytes.Equal(other.After, e.Before) && isFoundLike(e.Path, other.Path) {
			return true
		}
	}
	return false
}

// An entry is one named value of a snapshot file.
type entry struct {
	name, text string
	line       int
}

// snapshotEntries reads the snapshots of Jest and Vitest, and those of syrupy.
// What stands before the first is an entry without a name, unless it is comments.
func snapshotEntries(file, text string) []entry {
	opening, closing := "exports[`", "`] = "
	if strings.HasSuffix(file, ".ambr") {
		opening, closing = "# name: ", "\n"
	} else if !strings.HasSuffix(file, ".snap") {
		return nil
	}
	parts := strings.Split("\n"+text, "\n"+opening)
	if len(parts) == 1 {
		return nil
	}
	var preamble strings.Builder
	for line := range strings.Lines(parts[0]) {
		if !strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "#") {
			preamble.WriteString(strings.TrimSpace(line))
		}
	}
	entries := []entry{{name: fileName(file), text: preamble.String(), line: 1}}
	line := 1 + strings.Count(parts[0], "\n")
	for _, part := range parts[1:] {
		name, value, _ := strings.Cut(part, closing)
		entries = append(entries, entry{name, strings.TrimRight(value, "\n"), line})
		line += 1 + strings.Count(part, "\n")
	}
	return entries
}

func compareSnapshots(before, after []entry) []Change {
	now := map[string]entry{}
	for _, e := range after {
		now[e.name] = e // The last of a name wins, as it does for the runner.
	}
	var changes []Change
	for i, old := range before {
		switch e, exists := now[old.name]; {
		case !exists && i > 0:
			changes = append(changes, Change{Test: old.name, Line: old.line, How: "its snapshot is removed"})
		case e.text != old.text:
			changes = append(changes, Change{old.name, max(e.line, 1), "its snapshot is altered", e.text})
		}
	}
	return changes
}
