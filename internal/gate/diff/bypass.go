package diff

import (
	"fmt"
	"slices"

	"github.com/gatehouse/gatehouse/internal/ledger/sshkey"
	"github.com/gatehouse/gatehouse/internal/rules/approval"
	"github.com/gatehouse/gatehouse/override"
)

// changeOf returns what an approval of a violation would name.
func (g *gate) changeOf(v Violation) approval.Change {
	named := g.named(version{v.File, v.content})
	change := approval.Change{Content: named.Content, InStore: v.inStore}
	if v.inStore || isTrustRoot(v.File, g.fold) {
		change.Text = string(named.Data)
	}
	if len(v.Tickets) > 0 {
		change.Ticket = v.Tickets[0]
	}
	return change
}

// recordBypass appends an override for each file of the violations.
func (g *gate) recordBypass(violations []Violation, reason string) error {
	var changes []approval.Change
	for _, v := range violations {
		changes = append(changes, g.changeOf(v))
	}
	if g.Err != nil {
		return g.Err
	}
	return approval.Record(g.repo, slices.Compact(changes), reason, sshkey.Key{})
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
		err = g.recordBypass(report.Violations, override.EnvRailsBypass+" at "+place)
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
