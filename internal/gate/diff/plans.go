package diff

import (
	"strings"

	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/settings"
)

// checkPlans refuses changed plans and sweeps that are invalid.
func (j *judgement) checkPlans() {
	for _, c := range j.net {
		if !c.New.IsFile() || !planfile.MayBePlan(c.Path) {
			continue
		}
		kind, problems := planfile.Check(c.Path, j.Content(c.New), planfile.Rules(j.settings()))
		if len(problems) > 0 && !j.byTrunk()[version{c.Path, c.New}] {
			j.report.Violations = append(j.report.Violations, Violation{
				File:    c.Path,
				Type:    InvalidPlan,
				Message: "the " + string(kind) + " is invalid: " + strings.Join(problems.Strings(), "; "),
			})
		}
	}
}

// settings returns those that the span ends with, else the work tree's.
func (j *judgement) settings() settings.Settings {
	if j.Listing(j.end)[settings.File].Exists() {
		return j.At(j.end).Settings
	}
	return j.local.Settings
}
