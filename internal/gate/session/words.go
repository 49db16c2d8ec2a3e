package session

import (
	"fmt"

	"github.com/gatehouse/gatehouse/decide"
	"github.com/gatehouse/gatehouse/internal/cli"
)

// maxNamed is how many tests a message names.
const maxNamed = 5

// ListTests names changed tests on one line, the first with its changed line and what is done to it.
func ListTests(tests []decide.ChangedTest) string {
	var items []string
	for i, t := range tests {
		if i == 0 {
			t.Test += fmt.Sprintf(" (line %d: %s)", t.Line, t.How)
		}
		items = append(items, t.Test)
	}
	return cli.Abridge(items, ", ", maxNamed)
}
