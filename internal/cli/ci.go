package cli

import (
	"os"
	"slices"
	"strings"
)

// InCI reports whether a CI service runs us. A CI step ignores both bypass
// variables: the change under test can set them, and its ledger is thrown away.
func InCI() bool {
	return slices.ContainsFunc([]string{"CI", "GITHUB_ACTIONS", "GITLAB_CI"}, func(name string) bool {
		return !slices.Contains([]string{"", "0", "false"}, strings.ToLower(os.Getenv(name)))
	})
}
