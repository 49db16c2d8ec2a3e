package session

import (
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/decide"
)

// maxNamed is how many tests a message names.
const maxNamed = 5

// ListTests names changed tests on one line, each with its first changed line and what is done to it.
func ListTests(tests []decide.ChangedTest) string {
	var items []string
	for _, t := range tests[:min(len(tests), maxNamed)] {
		items = append(items, fmt.Sprintf("%s (line %d: %s)", t.Test, t.Line, t.How))
	}
	if len(tests) > maxNamed {
		items = append(items, fmt.Sprintf("and %d more", len(tests)-maxNamed))
	}
	return strings.Join(items, ", ")
}
