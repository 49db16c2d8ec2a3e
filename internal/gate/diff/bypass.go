package diff

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/override"
)

// record appends an override for each of the violations.
func (g *gate) record(violations []Violation, reason string, more ...override.Content) error {
	entries := make([]override.Entry, 0, len(violations)+len(more))
	for _, v := range violations {
		id := ""
		if len(v.Tickets) > 0 {
			id = v.Tickets[0]
		}
		entries = append(entries, override.RailEntry(id, g.named(version{v.File, v.content}).Content, reason))
	}
	for _, content := range more {
		entries = append(entries, override.RailEntry("", content, reason))
	}
	if g.Err != nil {
		return g.Err
	}
	return override.Open(g.repo.Root).Append(entries...)
}

// bypass lifts a report's violations if ADLC_RAILS_BYPASS covers them all.
// An override that cannot be recorded lifts nothing.
func (g *gate) bypass(report *Report, place string) {
	if report.Passed() {
		return
	}
	bypass, err := override.RailsBypass()
	if err == nil && slices.ContainsFunc(report.Violations, func(v Violation) bool { return !v.bypassed }) {
		if bypass.On() {
			report.notice(override.EnvRailsBypass + " does not cover all of this, so nothing is recorded")
		}
		return
	}
	if err == nil {
		err = g.record(report.Violations, override.EnvRailsBypass+" at "+place)
	}
	if err != nil {
		report.notice(fmt.Sprintf("the override is refused: %v", err))
		return
	}
	for _, v := range report.Violations {
		report.Approved = append(report.Approved, v.File)
	}
	report.Violations, report.uncommittedRecords = nil, true
}
