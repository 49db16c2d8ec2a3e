// Package bootstrap puts a repository under guard, or takes the hooks out again.
//
// It first plans every change, so a file that it cannot understand stops it
// before anything is written, and a dry run is the same plan left unapplied.
package bootstrap

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/gatehouse/gatehouse/hooks"
	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/install/hookfiles"
	"github.com/gatehouse/gatehouse/internal/rules"
)

// Options say what to set up.
type Options struct {
	Dir      string         // a folder in the repository
	Clients  []hooks.Client // besides those found; with Remove, the only ones
	User     bool           // the user's own client settings, in place of the repository
	Segments bool           // start a ledger with one file per branch
	Force    bool           // replace a skill, command or link that is not ours
	Remove   bool
	DryRun   bool
}

// A Result says what was done, or with DryRun what would be.
type Result struct {
	Root    string         `json:"root"` // the repository, or with User the home folder
	DryRun  bool           `json:"dryRun"`
	Clients []hooks.Client `json:"clients"`
	Changes []Change       `json:"changes"`
	Next    []string       `json:"next"` // steps left to the person
}

// A Change is one thing that set-up does to one path.
type Change struct {
	Action string `json:"action"` // create, update or remove
	Path   string `json:"path"`   // under the repository, under ~, or absolute
	What   string `json:"what"`
}

// Run sets up or removes what the options ask for. It is safe to repeat. With
// an error, the result lists the changes made before it.
func Run(options Options) (Result, error) {
	p, err := newPlan(options)
	if err != nil {
		return Result{}, err
	}
	result := Result{Root: p.base(), DryRun: options.DryRun, Clients: p.clients(), Changes: []Change{}}
	if err := p.fill(result.Clients); err != nil {
		return result, fmt.Errorf("nothing was changed: %w", err)
	}
	for _, step := range p.steps {
		if !options.DryRun {
			if err := step.apply(); errors.Is(err, errLeftToPerson) {
				continue
			} else if err != nil {
				return result, fmt.Errorf("%s: %w", step.Path, err)
			}
		}
		result.Changes = append(result.Changes, step.Change)
	}
	result.Next = append([]string{}, p.next...)
	if !options.DryRun && !options.User && !options.Remove {
		return result, rules.NoteExistingHistory(p.repo)
	}
	return result, nil
}

func newPlan(options Options) (*plan, error) {
	p := &plan{Options: options}
	var err error
	if p.home, err = os.UserHomeDir(); err != nil && options.User {
		return nil, err
	}
	p.repo, err = git.Open(options.Dir)
	if errors.Is(err, git.ErrNoRepository) {
		if options.User {
			return p, nil
		}
		return nil, fmt.Errorf("%w: run `git init` first, "+
			"or pass --user to set up your clients for every repository", err)
	}
	return p, err
}

func (p *plan) fill(clients []hooks.Client) error {
	wholeRepository := !p.User && (!p.Remove || len(p.Clients) == 0)
	var parts []func() error
	if wholeRepository && !p.Remove {
		parts = append(parts, p.store, p.segments, p.gates, p.suite, p.tests, p.ignoreRules)
	}
	for _, client := range clients {
		parts = append(parts, func() error { return p.client(client) })
	}
	if wholeRepository {
		parts = append(parts, p.gitHooks, p.mergeDriver)
	}
	if wholeRepository && !p.Remove {
		parts = append(parts, p.attributes, p.formatters)
	}
	for _, part := range parts {
		if err := part(); err != nil {
			return err
		}
	}
	if p.Remove {
		p.recordRemoval()
	} else {
		p.links()
		p.firstSteps()
	}
	return nil
}

func (p *plan) firstSteps() {
	for _, off := range hookfiles.OffSwitches(p.repo) {
		p.advise("In %s, %s. Change that, or the hooks will not hold.", p.show(off.File), off.Reason)
	}
	if p.User {
		p.advise("Run `agb bootstrap` in each repository to guard. The hooks do nothing in the others.")
		return
	}
	if slices.ContainsFunc(p.steps, func(s step) bool { return s.isShared }) {
		p.advise("Commit the new files, so that your teammates get them.")
	}
	if !p.hasTickets {
		p.advise("Freeze a ticket's tests: agb ticket add T1 --title 'Login' --scope 'src/**' --rails 'tests/**'")
	}
	p.advise("Check that the guard is live: agb doctor")
}
