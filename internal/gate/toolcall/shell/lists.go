package shell

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli/cmdline"
)

// among reports whether word is in a space-separated list.
func among(word, list string) bool { return cmdline.Among(word, list) }

func hasAnyPrefix(text string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

func lastOf(words []string) string {
	if len(words) == 0 {
		return ""
	}
	return words[len(words)-1]
}

// after returns words without the first n.
func after(words []string, n int) []string { return words[min(n, len(words)):] }
