package bootstrap

import (
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/settings/edit"
)

// suite says how to run the tests and install their dependencies, unless the settings have a test command.
func (p *plan) suite() error {
	current, err := edit.Load(p.repo.Root)
	if err != nil || current.Has("test") {
		return err
	}
	command := settings.DetectTest(p.repo.Root)
	if command == "" {
		p.advise(`No test command was found. Set "test" in %s to one, so that agb verify can run.`, settings.File)
		return nil
	}
	setup := settings.DetectSetup(p.repo.Root)
	p.setting(current, "agb verify runs: "+command, func(d *edit.Draft) {
		d.SetString("test", command)
		if setup != "" && !d.Has("setup") {
			d.SetString("setup", setup)
		}
	})
	return nil
}
