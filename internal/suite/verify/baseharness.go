package verify

import (
	"cmp"
	"maps"
	"slices"

	"github.com/gatehouse/gatehouse/internal/git"
	"github.com/gatehouse/gatehouse/internal/settings"
	"github.com/gatehouse/gatehouse/internal/suite/harness"
)

// chooseSettings reports whether there is a test command. A base that has none takes the present settings.
func (s *subject) chooseSettings() bool {
	s.baseSettings, s.nowSettings = s.work.At(s.work.Base).Settings, s.work.InForce.Settings
	was, is := &s.baseSettings, &s.nowSettings
	keys := settingsKeys(*was, *is)
	isApproved := func() bool {
		at := slices.IndexFunc(s.work.Changes, func(c git.Change) bool { return c.Path == settings.File })
		return at >= 0 && s.isApproved(settings.File, s.work.Changes[at].New)
	}
	if was.Suite.Command == "" || len(keys) > 0 && isApproved() {
		was.Suite, was.Scratch = is.Suite, is.Scratch
	} else if len(keys) > 0 {
		s.harness = []harness.Item{{Path: settings.File, Keys: keys}}
	}
	for _, configured := range []*settings.Settings{was, is} {
		configured.Suite.Command = cmp.Or(s.Command, configured.Suite.Command, settings.DetectTest(s.repo.Root))
	}
	return was.Suite.Command != "" && is.Suite.Command != ""
}

func settingsKeys(was, is settings.Settings) (keys []string) {
	for key, differs := range map[string]bool{
		"test": was.Suite.Command != is.Suite.Command, "junit": was.Suite.JUnit != is.Suite.JUnit,
		"setup": was.Scratch.Setup != is.Scratch.Setup, "copy": !slices.Equal(was.Scratch.Copy, is.Scratch.Copy),
		"network": was.Scratch.Network != is.Scratch.Network,
	} {
		if differs {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

// findHarness lists the harness files that the change touches without approval. A base that has
// no tests has no harness to hold the change to, unless a ticket has since frozen some.
func (s *subject) findHarness() {
	hadTests := s.HoldsHarness || slices.ContainsFunc(s.paths(nil), harness.IsSupport)
	if !hadTests && !s.rails.IsEmpty() {
		s.trustHarnessAsTicketFoundIt()
	}
	for _, item := range harness.Changes(s.harnessChange()) {
		if entry := s.changed[item.Path]; !hadTests && s.rails.IsEmpty() || s.isApproved(item.Path, entry) {
			s.trusted[item.Path] = entry
			delete(s.changed, item.Path)
		} else {
			s.harness = append(s.harness, item)
		}
	}
}

// trustHarnessAsTicketFoundIt goes by the commit that added the ticket, or the last one if none has yet.
func (s *subject) trustHarnessAsTicketFoundIt() {
	commit := s.work.Base
	for _, next := range s.work.History {
		if !s.work.At(commit).Has(s.tickets[0].ID) {
			commit = next.ID
		}
	}
	for _, item := range harness.Changes(s.harnessChange()) {
		if entry := s.work.Entry(commit, item.Path); entry != s.committed[item.Path] {
			if s.trusted[item.Path] = entry; entry == s.changed[item.Path] {
				delete(s.changed, item.Path)
			}
		}
	}
}

func (s *subject) harnessChange() harness.Change {
	return harness.Change{
		Command: s.withBuild(s.baseSettings.Suite.Command), Files: s.paths(s.trusted),
		Paths: slices.Sorted(maps.Keys(s.changed)), Before: s.before, After: s.after,
	}
}
