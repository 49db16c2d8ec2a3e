package bootstrap

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/cli"
	"github.com/gatehouse/gatehouse/internal/ledger/receipt"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/settings/edit"
	"github.com/gatehouse/gatehouse/internal/suite/testfiles"
)

// gates lists the project's test commands, unless the settings have a list.
func (p *plan) gates() error {
	gates := settings.DetectGates(p.repo.Root)
	if len(gates) == 0 {
		return nil
	}
	current, err := edit.Load(p.repo.Root)
	if err == nil && !current.Has("gates") {
		p.setting(current, "a plan may run: "+strings.Join(gates, ", "), func(d *edit.Draft) { d.SetList("gates", gates) })
	}
	return err
}

// tests protects the project's tests, unless the settings say which those are.
func (p *plan) tests() error {
	current, err := edit.Load(p.repo.Root)
	if err != nil || current.Has("tests") {
		return err
	}
	found, err := testfiles.Find(p.repo)
	if err != nil {
		return err
	}
	if len(found.Patterns) == 0 {
		p.advise("No tests were found. Run `agb bootstrap` again once there are some, or `agb freeze --tests PATTERN`.")
		return nil
	}
	what := "protects the tests (" + cli.Count(len(found.Files), "file", "files") + "): "
	if len(found.Files) == 0 {
		what = "no tests yet; protects their usual places: "
	}
	p.setting(current, what+cli.Line(strings.Join(found.Patterns, ", ")), func(d *edit.Draft) {
		d.SetList("tests", found.Patterns)
	})
	return nil
}

// setting plans one change to the settings. Each is made on what the earlier ones leave.
func (p *plan) setting(current *edit.Draft, what string, change func(*edit.Draft)) {
	action := "update"
	if current.Before == nil && !slices.ContainsFunc(p.steps, func(s step) bool { return s.Path == settings.File }) {
		action = "create"
	}
	p.add(action, p.repo.Abs(settings.File), what, func() error {
		return edit.Update(p.repo, receipt.Ordinary, func(d *edit.Draft) error {
			change(d)
			return nil
		})
	})
}
