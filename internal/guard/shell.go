package guard

import (
	"os"

	"github.com/gatehouse/gatehouse/internal/shell"
)

func (c *call) analyze() shell.Report {
	return shell.Analyze(c.Command, shell.Host{Dir: c.Dir, Getenv: os.Getenv})
}

// judgeShell judges what the command visibly does.
func (c *call) judgeShell() shell.Report {
	report := c.analyze()
	for _, w := range report.Writes {
		c.judgePath(w.Real, write{remove: w.Kind == shell.Remove})
	}
	return report
}
