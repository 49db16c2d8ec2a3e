package hashchain

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// WithConflict returns two versions of a chain as git would leave them in conflict.
func WithConflict(ours, theirs []byte) []byte {
	shared, _ := SharedLines(ours, theirs)
	return fmt.Appendf(nil, "%s<<<<<<< ours\n%s=======\n%s>>>>>>> theirs\n", ours[:shared], ours[shared:], theirs[shared:])
}

// Untangle reads a file in which several chains share their beginning, and
// returns each chain whole, in the order of their ends.
func Untangle(text []byte) ([][]byte, error) {
	type node struct {
		line     []byte
		parent   *node
		followed bool
	}
	var nodes []*node
	byHash := map[string]*node{}
	for number, line := range Lines(text) {
		hash := textfile.Hash(line)
		if isConflictMarker(line) || byHash[hash] != nil {
			continue
		}
		r, err := Parse(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", number, err)
		}
		n := &node{line: line, parent: byHash[r.Get("prev").Str]}
		if n.parent != nil {
			n.parent.followed = true
		} else if r.Get("prev").Raw != "null" {
			return nil, fmt.Errorf("the entry before line %d was changed or removed", number)
		}
		nodes, byHash[hash] = append(nodes, n), n
	}
	var chains [][]byte
	for _, end := range nodes {
		if end.followed {
			continue
		}
		var chain [][]byte
		for n := end; n != nil; n = n.parent {
			chain = append(chain, n.line)
		}
		slices.Reverse(chain)
		chains = append(chains, AppendLine(nil, bytes.Join(chain, []byte("\n"))))
	}
	if chains == nil {
		return [][]byte{nil}, nil
	}
	return chains, nil
}

// isConflictMarker reports whether git wrote the line to mark a conflict.
func isConflictMarker(line []byte) bool {
	const length = 7
	return len(line) >= length && bytes.ContainsAny(line[:1], "<|=>") && bytes.Count(line[:length], line[:1]) == length
}
