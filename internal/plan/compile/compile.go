// Package compile turns a planning document into a checked plan, and publishes
// it as a file and as tickets in the repository's store.
package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/gatehouse/gatehouse/internal/agent"
	"github.com/gatehouse/gatehouse/internal/plan/critique"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/plan/source"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// DefaultOut is the file that a plan is written to.
const DefaultOut = "plan.json"

// maxAttempts bounds the conversions that mend structural errors.
const maxAttempts = 3

// Options describe one compilation.
type Options struct {
	// Source is a file, a brain's id or a prefix of it, or "" for the active brain.
	Source string
	Repo   string
	Out    string // "" means DefaultOut
	Force  bool   // replace Out if it exists
	Gate   string // the test command; "" means the source's, else the project's

	NoColdstart, NoParallax, NoPremortem bool

	Agent    agent.Options
	Progress critique.Progress
}

// A Result is the outcome. The plan is published only if OK, and is nil if no
// conversion gave one.
type Result struct {
	OK     bool           `json:"ok"`
	Plan   *plancore.Plan `json:"plan"`
	Brain  Brain          `json:"brain"`
	Report Report         `json:"report"`
}

// Brain names the document that was compiled.
type Brain struct {
	ID         string `json:"id"`
	Title      string `json:"title"`
	SourceType string `json:"sourceType"`
}

// A Report says what the compiler did and found.
type Report struct {
	Attempts         int                 `json:"attempts"`
	GatePasses       int                 `json:"gatePasses"`
	StructuralErrors []string            `json:"structuralErrors"`
	Gaps             []critique.Gap      `json:"gaps"`
	Parallax         []critique.Reading  `json:"parallax"`
	Premortem        *critique.Premortem `json:"premortem"`
	Blocking         []string            `json:"blocking"`
	// Skipped names the model gates that did not run, and so did not pass.
	Skipped []string `json:"skipped"`
	// Warnings tell of what was left out, renamed or rerouted, and of steps
	// after the gates that failed.
	Warnings []string `json:"warnings"`
}

// A compiler holds one compilation's inputs and progress.
type compiler struct {
	Options
	document source.Document
	project  planfile.Project
	files    []string
	stored   []ticket.Ticket
	rules    plancore.Rules
	fleet    *agent.Fleet // nil without a model

	plan    *plancore.Plan
	report  Report
	noModel error // why no further conversion is worth trying
}

// Run compiles a document. A plan that fails is a Result that is not OK; an
// error means that there was nothing to judge, or nowhere to put it.
func Run(ctx context.Context, options Options) (*Result, error) {
	c, err := start(options)
	if err != nil {
		return nil, err
	}
	switch refusal := c.rules.CheckGate("plan.gate.test", c.Gate); {
	case refusal != nil:
		c.setDefects([]string{refusal.Error()})
	case c.fleet == nil:
		err = c.convertAlone()
	default:
		c.convertAndCriticise(ctx)
	}
	if err = cmp.Or(err, ctx.Err(), c.noModel); err != nil {
		return nil, err
	}
	c.noteSkipped()
	if c.givenTestIsRefused() && slices.Contains(settings.DetectGates(c.project.Root), c.plan.Gate.Test) {
		c.warn("`agb bootstrap` lists %q as a gate of this project", c.plan.Gate.Test)
	}
	ok := len(c.report.Blocking) == 0
	if ok {
		if err := c.publish(); err != nil {
			return nil, err
		}
	}
	return &Result{ok, c.plan, Brain{c.document.ID, c.document.Title, c.document.Type}, c.report}, nil
}

// start gathers the inputs, and fails before any model is paid for.
func start(options Options) (c *compiler, err error) {
	c = &compiler{Options: options, report: Report{Skipped: []string{}, Warnings: []string{}}}
	c.Out = cmp.Or(c.Out, DefaultOut)
	if info, err := os.Stat(c.Out); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder; --out names the plan's file", c.Out)
	} else if err == nil && !c.Force {
		return nil, fmt.Errorf("%s already exists; give --force to replace it, or another --out", c.Out)
	}
	if c.project, err = planfile.OpenProject(c.Repo); err == nil {
		err = c.project.NeedRepo()
	}
	if err != nil {
		return nil, err
	}
	if c.document, err = source.Read(c.Source); err != nil {
		return nil, err
	}
	if n := c.document.Undecoded(); n > 0 {
		c.warn("%d characters of the document could not be decoded, and stand as \uFFFD", n)
	}
	if c.files, err = c.project.Repo.Files(); err != nil {
		return nil, err
	}
	if c.fleet, err = agent.New(c.Agent, c.project.Settings.Models, nil); err != nil && !errors.Is(err, agent.ErrNone) {
		return nil, err
	}
	c.stored, _ = c.project.Tickets() // Projection fails the same way, and warns.
	c.rules = planfile.Rules(c.project.Settings)
	c.rules.AnyGate = os.Getenv("AGB_STRICT_GATES") == "0"
	return c, nil
}

// convertAndCriticise is the pipeline with models: a structural loop, the model
// gates with one round of feedback, and the premortem.
func (c *compiler) convertAndCriticise(ctx context.Context) {
	draft := c.convert(ctx, "")
	for len(c.report.Blocking) > 0 && c.report.Attempts < maxAttempts {
		if ctx.Err() != nil || c.noModel != nil || c.givenTestIsRefused() {
			return
		}
		draft = c.convert(ctx, draft)
	}
	if len(c.report.Blocking) > 0 {
		return
	}
	critic := critique.New(c.fleet, c.project.Root, c.Progress)
	c.criticise(ctx, critic)
	if len(c.report.Blocking) > 0 && ctx.Err() == nil {
		c.convert(ctx, draft)
		if len(c.report.Blocking) > 0 {
			return
		}
		c.criticise(ctx, critic)
	}
	if !c.NoPremortem {
		c.report.Premortem = critic.Premortem(ctx, c.plan, c.document.Text)
	}
}

// givenTestIsRefused reports whether the plan fails on the test command that
// the converter was told to use, which no further attempt can mend.
func (c *compiler) givenTestIsRefused() bool {
	return c.plan != nil && c.plan.Gate.Test == c.testCommand() && !c.rules.AllowsGate(c.plan.Gate.Test)
}

// criticise runs coldstart and parallax side by side.
func (c *compiler) criticise(ctx context.Context, critic *critique.Critic) {
	if c.NoColdstart && c.NoParallax {
		return
	}
	c.report.GatePasses++
	var gates sync.WaitGroup
	if !c.NoColdstart {
		gates.Go(func() { c.report.Gaps = critic.Coldstart(ctx, c.plan) })
	}
	if !c.NoParallax {
		gates.Go(func() { c.report.Parallax = critic.Parallax(ctx, c.plan) })
	}
	gates.Wait()
	for _, gap := range c.report.Gaps {
		c.report.Blocking = append(c.report.Blocking, gap.String())
	}
	for _, reading := range c.report.Parallax {
		if reading.Blocks() {
			c.report.Blocking = append(c.report.Blocking, reading.String())
		}
	}
}

// setDefects replaces all findings, which were about an earlier conversion.
func (c *compiler) setDefects(defects []string) {
	c.report.StructuralErrors, c.report.Blocking = defects, slices.Clone(defects)
	c.report.Gaps, c.report.Parallax = []critique.Gap{}, []critique.Reading{}
}

func (c *compiler) noteSkipped() {
	none := c.fleet == nil || len(c.report.StructuralErrors) > 0
	for _, gate := range []struct {
		name string
		off  bool
	}{{"coldstart", c.NoColdstart}, {"parallax", c.NoParallax}, {"premortem", c.NoPremortem}} {
		if none || gate.off {
			c.report.Skipped = append(c.report.Skipped, gate.name)
		}
	}
}

// testCommand returns the gate for a plan that names none: the one asked for,
// else the likeliest that the settings list, else what the project seems to use.
func (c *compiler) testCommand() string {
	listed, detected := c.project.Settings.Gates, settings.DetectGates(c.project.Root)
	candidates := slices.Concat(
		[]string{c.Gate},
		slices.DeleteFunc(slices.Clone(listed), func(gate string) bool { return !strings.Contains(gate, "test") }),
		slices.DeleteFunc(slices.Clone(detected), func(gate string) bool { return !c.rules.AllowsGate(gate) }),
		listed, detected, []string{"npm test"},
	)
	return cmp.Or(candidates...)
}

func (c *compiler) warn(format string, args ...any) {
	c.report.Warnings = append(c.report.Warnings, fmt.Sprintf(format, args...))
}
