package mcpserver

import (
	"cmp"
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gatehouse/gatehouse/internal/agent/review"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/doctor"
	"github.com/gatehouse/gatehouse/internal/plan/compile"
	"github.com/gatehouse/gatehouse/internal/plan/planfile"
	"github.com/gatehouse/gatehouse/internal/plan/preflight"
	"github.com/gatehouse/gatehouse/internal/run"
	"github.com/gatehouse/gatehouse/internal/run/runstate"
	"github.com/gatehouse/gatehouse/internal/run/runview"
)

func (s *server) addTools() {
	writing := func(name, description string) *mcp.Tool { return &mcp.Tool{Name: name, Description: description} }
	reading := func(name, description string) *mcp.Tool {
		return &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	}
	addTool(s, writing("agb_plan", "Compile a planning document into a checked plan file, and into tickets."), s.plan)
	addTool(s, reading("agb_validate", "Check a plan or a sweep, and list all that is wrong with it."), validate)
	addTool(s, reading("agb_preflight", "Forecast a plan: overlapping or frozen scopes, unclear tickets, and its waves."),
		s.preflight)
	addTool(s, writing("agb_run",
		"Build a plan's tickets in parallel, and merge those that pass. Resumes an earlier run."), s.run)
	addTool(s, writing("agb_sweep", "Apply a sweep's operation to each of its targets, and merge those that pass."),
		s.sweep)
	addTool(s, reading("agb_status", "Show the present or the last run."), status)
	addTool(s, reading("agb_review", "Have read-only reviewers read a diff, and list their findings."), s.review)
	addTool(s, reading("agb_verify", "Prove that the protected tests ran, passed and could have failed."), verifyTests)
	addTool(s, reading("agb_doctor", "Prove that the guard is live, and name the fix for what is not."), diagnose)
}

type repoArg struct {
	Repo string `json:"repo,omitempty" jsonschema:"a folder in the repository (default: the working folder)"`
}

func (a repoArg) dir() string { return cmp.Or(a.Repo, ".") }

type planArg struct {
	Plan string `json:"plan,omitempty" jsonschema:"the path of the plan's file (default: plan.json)"`
}

func (a planArg) path() string { return cmp.Or(a.Plan, planfile.Locate(nil, "plan.json")) }

type coldstartArg struct {
	NoColdstart bool `json:"noColdstart,omitempty" jsonschema:"do not ask a model whether each ticket stands on its own"`
}

// runChoices are the arguments that a run and a sweep share.
type runChoices struct {
	Concurrency uint16   `json:"concurrency,omitempty" jsonschema:"the most tickets to work on at once"`
	Only        []string `json:"only,omitempty" jsonschema:"the ids of the tickets to build (default: all)"`
	Note        string   `json:"note,omitempty" jsonschema:"text to add to the builders' prompts"`
	MaxSessions uint16   `json:"maxSessions,omitempty" jsonschema:"stop after this many agent sessions"`
	MaxCost     float64  `json:"maxCost,omitempty" jsonschema:"stop once this many US dollars are spent"`
}

type planArgs struct {
	Spec string `json:"spec" jsonschema:"a .md, .json, .csv, .txt or .pdf file's path, or an Antigravity conversation id"`
	repoArg
	Out   string `json:"out,omitempty" jsonschema:"the .json file to write (default: plan.json)"`
	Force bool   `json:"force,omitempty" jsonschema:"replace the plan in that file"`
	coldstartArg
	NoParallax  bool `json:"noParallax,omitempty" jsonschema:"do not compare readings of each edge"`
	NoPremortem bool `json:"noPremortem,omitempty" jsonschema:"do not ask how the plan could fail"`
}

func (s *server) plan(ctx context.Context, c call[planArgs]) (*compile.Result, bool, error) {
	out := cmp.Or(c.args.Out, compile.DefaultOut)
	if err := checkOut(out); err != nil {
		return nil, false, err
	}
	result, err := compile.Run(ctx, compile.Options{
		Source: c.args.Spec, Repo: c.args.dir(), Out: out, Force: c.args.Force,
		NoColdstart: c.args.NoColdstart, NoParallax: c.args.NoParallax, NoPremortem: c.args.NoPremortem,
		Agent: s.agent, Progress: c.progress,
	})
	return result, err == nil && result.OK, err
}

func validate(_ context.Context, c call[planArg]) (*planfile.Verdict, bool, error) {
	verdict, err := planfile.Validate(c.args.path())
	if err != nil {
		return nil, false, err
	}
	return &verdict, verdict.OK, nil
}

type preflightArgs struct {
	planArg
	coldstartArg
}

func (s *server) preflight(ctx context.Context, c call[preflightArgs]) (*preflight.Report, bool, error) {
	loaded, err := planfile.Load(c.args.path())
	if err != nil {
		return nil, false, err
	}
	report, err := preflight.Run(ctx, loaded,
		preflight.Options{Agent: s.agent, NoColdstart: c.args.NoColdstart, Progress: c.progress})
	return report, err == nil && report.OK, err
}

type runArgs struct {
	planArg
	runChoices
}

func (s *server) run(ctx context.Context, c call[runArgs]) (*run.Report, bool, error) {
	report, err := run.Plan(ctx, c.args.path(), s.runOptions(c.args.runChoices, c.progress))
	return report, err == nil && len(report.Failed) == 0, err
}

type sweepArgs struct {
	Sweep string `json:"sweep,omitempty" jsonschema:"the path of the sweep's file (default: sweep.json)"`
	runChoices
}

func (s *server) sweep(ctx context.Context, c call[sweepArgs]) (*run.Report, bool, error) {
	path := cmp.Or(c.args.Sweep, planfile.Locate(nil, "sweep.json"))
	report, err := run.Sweep(ctx, path, s.runOptions(c.args.runChoices, c.progress))
	return report, err == nil && len(report.Failed) == 0, err
}

func (s *server) runOptions(chosen runChoices, progress func(string)) run.Options {
	options := run.Options{
		Agent: s.agent, Jobs: int(chosen.Concurrency), Only: chosen.Only, Note: chosen.Note,
		Progress: func(event runstate.Event) { progress(runview.Line(event)) },
	}
	if chosen.MaxSessions > 0 {
		options.MaxSessions = new(int(chosen.MaxSessions))
	}
	if chosen.MaxCost > 0 {
		options.MaxCost = &chosen.MaxCost
	}
	return options
}

func status(_ context.Context, c call[repoArg]) (*runstate.Status, bool, error) {
	repo, err := git.Open(c.args.dir())
	if err != nil {
		return nil, false, err
	}
	latest, err := runstate.Latest(repo)
	return latest, true, err
}

type reviewArgs struct {
	repoArg
	Ref string `json:"ref,omitempty" jsonschema:"as for git diff: a commit, or a range like main...HEAD (default: HEAD)"`
}

func (s *server) review(ctx context.Context, c call[reviewArgs]) (*review.Report, bool, error) {
	report, err := review.Run(ctx,
		review.Options{Dir: c.args.dir(), Ref: c.args.Ref, Agent: s.agent, Progress: c.progress})
	return report, err == nil && report.Passed(), err
}

func diagnose(ctx context.Context, c call[repoArg]) (*doctor.Report, bool, error) {
	report, err := doctor.Run(ctx, c.args.dir())
	if err != nil {
		return nil, false, err
	}
	return &report, report.OK, nil
}
