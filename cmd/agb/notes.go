package main

import (
	"os"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
)

// What plan and preflight both tell a person on stderr.

func noteSkipped(gates []string) {
	if len(gates) > 0 {
		cli.Notef("%s %s\n", cli.Yellow("model gates skipped:"), strings.Join(gates, ", "))
	}
}

func noteFindings(heading string, findings []string) {
	cli.Notef("%s\n", cli.Red(heading))
	for _, finding := range findings {
		cli.Notef("  - %s\n", cli.Line(finding))
	}
}

// showProgress tells a person at a terminal what is taking time.
func showProgress(step string) {
	if cli.IsTerminal(os.Stderr) {
		cli.Notef("%s\n", cli.Dim(cli.Line(step)))
	}
}
