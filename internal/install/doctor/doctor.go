// Package doctor proves that the guard is live in a repository, and names the
// fix for what is not. It changes nothing: hooks are run against a scratch
// repository that it removes again.
package doctor

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/bootstrap"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/install/program"
	"github.com/gatehouse/gatehouse/override"
)

// Status is how a check came out.
type Status string

// The outcomes. Only Fail makes a report not OK.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

// A Check is one finding.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// A Report is all the findings on one repository.
type Report struct {
	Root   string  `json:"root"`
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

const (
	runBootstrap = "Run `agb bootstrap`."
	orReinstall  = " If that changes nothing, install agb-hook anew. " + program.InstallStep
)

type exam struct {
	repo   *git.Repo
	home   string
	checks []Check
}

func (e *exam) note(status Status, name, fix, format string, args ...any) {
	e.checks = append(e.checks, Check{name, status, fmt.Sprintf(format, args...), fix})
}

// Run examines the repository that holds dir. Problems are in the report; an
// error means that there was nothing to examine.
func Run(ctx context.Context, dir string) (Report, error) {
	repo, err := git.Open(dir)
	if err != nil {
		return Report{}, err
	}
	e := &exam{repo: repo}
	e.home, _ = os.UserHomeDir() // without one, there are no user settings to look at
	e.store()
	e.settings()
	e.ledger()
	e.switches()
	if e.binary() {
		for _, client := range hooks.Clients() {
			e.client(ctx, client)
		}
		e.gitHooks(ctx)
	}
	failed := slices.ContainsFunc(e.checks, func(c Check) bool { return c.Status == Fail })
	if !failed {
		e.leftToSetUp()
	}
	return Report{repo.Root, !failed, e.checks}, ctx.Err()
}

// binary looks for agb-hook as our hooks do.
func (e *exam) binary() bool {
	for _, name := range []string{"agb-hook", filepath.Join(e.home, ".local", "bin", "agb-hook")} {
		if path, err := exec.LookPath(name); err == nil {
			e.note(OK, "agb-hook", "", "%s", path)
			return true
		}
	}
	e.note(Fail, "agb-hook", "If it is beside agb, run `agb bootstrap`. If not, install it. "+program.InstallStep,
		"it is neither on the PATH nor in ~/.local/bin, or is not executable, so no hook can run")
	return false
}

// switches finds what turns installed hooks off, or lets everything through.
func (e *exam) switches() {
	for _, off := range hookfiles.OffSwitches(e.repo) {
		file := e.show(off.File)
		e.note(Fail, "hook settings", "Take that setting out of "+file+".", "in %s, %s", file, off.Reason)
	}
	if bypass, err := override.RailsBypass(); bypass.On() || err != nil {
		e.bypassed(override.EnvRailsBypass)
	}
	if override.BuildGateBypass() {
		e.bypassed(override.EnvBuildGateBypass)
	}
}

func (e *exam) bypassed(variable string) {
	e.note(Warn, "environment", "Run `unset "+variable+"`, unless you mean to override.",
		"%s is set, and holds for every agent and commit started from this shell", variable)
}

// leftToSetUp finds the lesser things that set-up would add, such as the merge
// driver in a new clone, or a client that was installed since.
func (e *exam) leftToSetUp() {
	result, err := bootstrap.Run(bootstrap.Options{Dir: e.repo.Root, DryRun: true})
	var missing []string
	for _, change := range result.Changes {
		missing = append(missing, change.Path+" ("+change.What+")")
	}
	switch {
	case err != nil:
		e.note(Warn, "set-up", runBootstrap, "%v", err)
	case len(missing) > 0:
		e.note(Warn, "set-up", runBootstrap, "missing or out of date: %s", cli.Abridge(missing, ", ", 4))
	}
}

func (e *exam) show(path string) string {
	if rel, inside := e.repo.Rel(path); inside {
		return rel
	}
	return path
}
