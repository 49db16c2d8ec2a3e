package suppress

import "github.com/gatehouse/gatehouse/internal/suite/testcode"

type zone byte

const (
	inCode zone = iota
	inString
	inComment
)

// zonesOf tells for each byte of a file whether it is code, string or comment.
func zonesOf(path, text string) []zone {
	zones := make([]zone, len(text))
	for _, region := range testcode.Regions(path, text) {
		z := inString
		if region.IsComment {
			z = inComment
		}
		for i := region.Start; i < region.End; i++ {
			zones[i] = z
		}
	}
	return zones
}
