package plancore

import (
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// MaxTickets is the most tickets in a plan, and targets in a sweep.
const MaxTickets = 100_000

const (
	maxValues     = 3_000_000 // in one file
	maxSweepBytes = 256 << 20 // of the plan that a sweep stands for
	// A list of problems stops at maxProblems, of which one ticket gives at most maxFaults.
	maxProblems = 10_000
	maxFaults   = 100
)

// checkText refuses what is not JSON, or is too large to be read as a plan.
func checkText(text []byte) error {
	if err := textfile.CheckJSON(text); err != nil {
		return err
	}
	if len(text) > 2*maxValues && countCommas(text) >= maxValues {
		return fmt.Errorf("the file has more than the limit of %d values", maxValues)
	}
	return nil
}

// countCommas leaves out those in strings.
func countCommas(json []byte) (commas int) {
	quoted := false
	for i := 0; i < len(json); i++ {
		switch c := json[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == ',' && !quoted:
			commas++
		}
	}
	return commas
}

// checkSize refuses targets for which the sweep's plan would be too large.
func (s *Sweep) checkSize(targets []string) error {
	if len(targets) > MaxTickets {
		return fmt.Errorf("the sweep has %d targets, more than the limit of %d", len(targets), MaxTickets)
	}
	templates := s.Operation + strings.Join(s.ScopePerTarget, "")
	uses, size := int64(strings.Count(templates, "{target}")), int64(0)
	for _, target := range targets {
		size += int64(len(templates)) + uses*int64(len(target))
	}
	if size > maxSweepBytes || len(targets)*len(s.ScopePerTarget) > maxValues {
		return fmt.Errorf("the sweep's plan is past the limits of %d MiB and of %d patterns", maxSweepBytes>>20, maxValues)
	}
	return nil
}
