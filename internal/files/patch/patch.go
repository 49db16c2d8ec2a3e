// Package patch reads the apply_patch format, in which Codex and some other
// agents send their edits:
//
//	*** Begin Patch
//	*** Update File: a.txt
//	*** Move to: sub/b.txt
//	@@
//	-one
//	+two
//	*** End Patch
package patch

import (
	"errors"
	"fmt"
	"strings"
)

// Op is what a patch does to a file.
type Op int

// The operations. A move is an Update with MoveTo set.
const (
	Add Op = iota
	Update
	Delete
)

// A File is one section of a patch. Its paths are as the patch spells them.
type File struct {
	Op     Op
	Path   string
	MoveTo string

	body string
}

// Is reports whether text opens a patch on one of its lines.
func Is(text string) bool {
	for line := range strings.Lines(text) {
		if strings.TrimSpace(line) == "*** Begin Patch" {
			return true
		}
	}
	return false
}

// Parse returns the files that a patch changes, in order.
//
// It accepts whatever a lenient client might: text around the patch, a missing
// first or last marker, CRLF, and indented headers. Within an Update an
// indented header is a context line.
func Parse(text string) ([]File, error) {
	var files []File
	var offset, bodyStart, number int
	for line := range strings.Lines(text) {
		offset += len(line)
		number++
		last := len(files) - 1
		updating := last >= 0 && files[last].Op == Update
		marker := strings.TrimSpace(line)
		if updating && line[0] == ' ' {
			marker = ""
		}
		file, isHeader := header(marker)
		moveTo, isMove := strings.CutPrefix(marker, "*** Move to:")
		switch {
		case isHeader && file.Path == "", isMove && moveTo == "":
			return nil, fmt.Errorf("line %d of the patch names no file", number)
		case isHeader:
			files = append(files, file)
			bodyStart = offset
		case isMove && updating:
			files[last].MoveTo = strings.TrimSpace(moveTo)
			bodyStart = offset
		case last >= 0 && marker != "*** End Patch":
			files[last].body = text[bodyStart:offset]
		}
	}
	if len(files) == 0 {
		return nil, errors.New("the patch has no Add File, Update File or Delete File line")
	}
	return files, nil
}

func header(line string) (File, bool) {
	for op, prefix := range [...]string{Add: "*** Add File:", Update: "*** Update File:", Delete: "*** Delete File:"} {
		if path, ok := strings.CutPrefix(line, prefix); ok {
			return File{Op: Op(op), Path: strings.TrimSpace(path)}, true
		}
	}
	return File{}, false
}
