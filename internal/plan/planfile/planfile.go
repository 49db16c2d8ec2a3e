// Package planfile loads plan and sweep files, and gathers from their
// repository the facts that package plancore takes as data.
package planfile

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/plancore"
	"github.com/gatehouse/gatehouse/ticket"
)

// A Loaded is a valid plan in its repository.
type Loaded struct {
	Plan *plancore.Plan
	Kind Kind // of the file
	Project
}

// An InvalidError lists all that is wrong with a file that could be read.
type InvalidError struct {
	Kind     Kind
	Problems plancore.Problems
}

func (e *InvalidError) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s invalid:", e.Kind)
	for _, problem := range e.Problems {
		text.WriteString("\n  - " + cli.Line(problem.String()))
	}
	return text.String()
}

// Locate returns the file that a command's arguments name, else the one called
// name in the working folder or, failing that, at the worktree's root.
func Locate(args []string, name string) string {
	if len(args) > 0 {
		return args[0]
	}
	if _, err := os.Stat(name); err != nil {
		if repo, err := git.Open("."); err == nil {
			return repo.Abs(name)
		}
	}
	return name
}

// Load is LoadSweep for a file that looks like a sweep, else LoadPlan.
func Load(path string) (*Loaded, error) {
	return read(path, func(path string, text []byte) (*Loaded, error) {
		if Recognise(filepath.ToSlash(path), text) == SweepFile {
			return loadSweep(path, text)
		}
		return loadPlan(path, text)
	})
}

// LoadPlan reads and validates a plan. Its repository need not exist.
func LoadPlan(path string) (*Loaded, error) { return read(path, loadPlan) }

func loadPlan(path string, text []byte) (*Loaded, error) {
	plan, err := plancore.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	project, err := projectOf(plan.Repo, path)
	if err == nil && project.Repo == nil && holdsTickets(filepath.Dir(path), plan) {
		project, err = OpenProject(filepath.Dir(path))
	}
	if err != nil {
		return nil, err
	}
	if problems := plan.Validate(Rules(project.Settings)); len(problems) > 0 {
		return nil, &InvalidError{PlanFile, problems}
	}
	return &Loaded{plan, PlanFile, project}, nil
}

// holdsTickets reports whether the repository around dir has a plan's tickets in
// its store. That finds the clone of a teammate or of CI, where the path that
// the compiler wrote into the plan leads nowhere.
func holdsTickets(dir string, plan *plancore.Plan) bool {
	repo, err := git.Open(dir)
	if err != nil || plan.Source == (plancore.Source{}) || len(plan.Tickets) == 0 {
		return false
	}
	store, err := ticket.Open(repo.Root)
	return err == nil && slices.ContainsFunc(store.Tickets, plan.Tickets[0].Projected)
}

// LoadSweep reads a sweep and returns the plan that it stands for.
func LoadSweep(path string) (*Loaded, error) { return read(path, loadSweep) }

func loadSweep(path string, text []byte) (*Loaded, error) {
	sweep, err := openSweep(path, text)
	if err != nil {
		return nil, err
	}
	return sweep.Load()
}

// A Sweep is a valid sweep in its repository, before its targets are chosen.
type Sweep struct {
	*plancore.Sweep
	Project Project
	Tracked []string // what a targetGlob is matched against
}

// OpenSweep reads and validates a sweep.
func OpenSweep(path string) (*Sweep, error) { return read(path, openSweep) }

func openSweep(path string, text []byte) (s *Sweep, err error) {
	s = &Sweep{}
	if s.Sweep, err = plancore.ParseSweep(text); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if s.Project, err = projectOf(s.Repo, path); err != nil {
		return nil, err
	}
	if problems := s.Validate(Rules(s.Project.Settings)); len(problems) > 0 {
		return nil, &InvalidError{SweepFile, problems}
	}
	if s.Targets == nil {
		if err = s.Project.NeedRepo(); err == nil {
			s.Tracked, err = s.Project.Repo.Files()
		}
	}
	return s, err
}

// Load returns the plan that the sweep stands for.
func (s *Sweep) Load() (*Loaded, error) {
	plan, problems := s.Plan(s.Tracked, s.Project.fold(), Rules(s.Project.Settings))
	if len(problems) > 0 {
		return nil, &InvalidError{SweepFile, problems}
	}
	return &Loaded{plan, SweepFile, s.Project}, nil
}

func read[T any](path string, load func(path string, text []byte) (*T, error)) (*T, error) {
	text, err := textfile.Read(path)
	if err != nil {
		return nil, err
	}
	return load(path, text)
}

// projectOf finds the repository that a file names. A relative name is taken
// from the working folder or, if no repository is there, from the file's.
func projectOf(repo, file string) (Project, error) {
	project, err := OpenProject(repo)
	if err == nil && project.Repo == nil && !filepath.IsAbs(repo) {
		if beside, err := OpenProject(filepath.Join(filepath.Dir(file), repo)); err != nil || beside.Repo != nil {
			return beside, err
		}
	}
	return project, err
}

// Rules returns the strict rules of validation under a project's settings.
func Rules(s settings.Settings) plancore.Rules {
	var pools []string // The default ones always pass, so that a plan outlives a change of the table.
	for _, m := range slices.Concat(settings.DefaultModels(), s.Models) {
		if !slices.Contains(pools, m.Pool) {
			pools = append(pools, m.Pool)
		}
	}
	pools = append(pools, settings.CommandPool)
	return plancore.Rules{Gates: s.Gates, Pools: pools, HasModel: func(tier, poolHint string) bool {
		return slices.ContainsFunc(s.Models, func(m settings.Model) bool { return m.Serves(tier, poolHint) })
	}}
}
