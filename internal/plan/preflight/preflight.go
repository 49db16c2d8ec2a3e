// Package preflight forecasts what would go wrong in a valid plan's run, before
// any builder is paid for.
package preflight

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/plan/critique"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// Options say whether and how models are asked.
type Options struct {
	Agent       agent.Options
	NoColdstart bool
	Progress    critique.Progress
	// TestBase, if set, says how the plan's base fails its gate commands, or nothing if it passes.
	TestBase func(context.Context, *planfile.Loaded) (failure string, err error)
}

// A Report is the forecast. OK means that it has no findings.
type Report struct {
	OK bool `json:"ok"`
	// Cycle is always null, since a plan with a cycle is invalid. Scripts
	// written for antigravity-booster read it.
	Cycle []string `json:"cycle"`
	Collisions
	Gaps []critique.Gap `json:"gaps"`
	// RedBase says how the base fails its gate commands, if it was tested.
	RedBase string `json:"redBase,omitempty"`
	// Skipped names the gates that did not run, and so did not pass.
	Skipped []string `json:"skipped"`
	plancore.Schedule
}

// Collisions are the findings that need no model.
type Collisions struct {
	Overlaps []plancore.Overlap `json:"overlaps"`
	// MoreOverlaps says that the list stops at plancore.MaxOverlaps.
	MoreOverlaps bool                   `json:"moreOverlaps"`
	Frozen       []plancore.FrozenScope `json:"frozen"`
}

// Collide compares a plan's scopes with each other, and with what is frozen in
// a project whose store holds the given tickets.
func Collide(plan *plancore.Plan, project planfile.Project, stored []ticket.Ticket) Collisions {
	c := Collisions{Frozen: project.FrozenScopes(plan, stored)}
	c.Overlaps, c.MoreOverlaps = plan.FirstOverlaps(project.Tree())
	return c
}

// Findings describes each collision in a line.
func (c Collisions) Findings() []string {
	lines := []string{}
	for _, overlap := range c.Overlaps {
		lines = append(lines, overlap.String())
	}
	if c.MoreOverlaps {
		lines = append(lines, fmt.Sprintf("more pairs overlap; only %d are listed", plancore.MaxOverlaps))
	}
	for _, scope := range c.Frozen {
		lines = append(lines, scope.String())
	}
	return lines
}

// Findings describes each finding in a line.
func (r *Report) Findings() []string {
	lines := r.Collisions.Findings()
	for _, gap := range r.Gaps {
		lines = append(lines, gap.String())
	}
	if summary, _, _ := strings.Cut(r.RedBase, "\n"); summary != "" {
		lines = append(lines, summary)
	}
	return lines
}

// Run forecasts a plan. Without an agent, coldstart is skipped.
func Run(ctx context.Context, loaded *planfile.Loaded, options Options) (*Report, error) {
	stored, err := loaded.Tickets()
	if err != nil {
		return nil, err
	}
	report := &Report{
		Collisions: Collide(loaded.Plan, loaded.Project, stored),
		Gaps:       []critique.Gap{},
		Skipped:    []string{},
		Schedule:   loaded.Plan.Schedule(),
	}
	if options.TestBase != nil {
		if report.RedBase, err = options.TestBase(ctx, loaded); err != nil {
			return nil, err
		}
	}
	if !options.NoColdstart {
		err = report.coldstart(ctx, loaded, options)
	}
	if options.NoColdstart || errors.Is(err, agent.ErrNone) {
		report.Skipped, err = []string{"coldstart"}, nil
	}
	report.OK = len(report.Findings()) == 0
	return report, err
}

func (r *Report) coldstart(ctx context.Context, loaded *planfile.Loaded, options Options) error {
	fleet, err := agent.New(options.Agent, loaded.Settings.Models, loaded.Plan.Caps)
	if err != nil {
		return err
	}
	var dir string
	if loaded.Repo != nil {
		dir = loaded.Root
	}
	r.Gaps = critique.New(fleet, dir, options.Progress).Coldstart(ctx, loaded.Plan)
	return ctx.Err()
}
