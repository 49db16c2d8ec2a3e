package hookfiles

import (
	"slices"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/datafile"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// preCommitFiles returns the configuration files of prek. The pre-commit program reads only the second.
func preCommitFiles() []string {
	return []string{"prek.toml", ".pre-commit-config.yaml", ".pre-commit-config.yml"}
}

type preCommitConfig struct {
	DefaultStages []string `json:"default_stages"`
	Repos         []struct{ Hooks []preCommitHook }
}

type preCommitHook struct {
	ID, Entry      string
	Stages         []string
	AlwaysRun      *bool `json:"always_run"`
	Files, Exclude string
}

// A preCommitEntry is one of our hooks that a configuration runs.
type preCommitEntry struct {
	hook           string
	always         bool
	files, exclude string // unless it always runs, these say which changed files make it run
}

// preCommitEntries returns the hooks of ours that a configuration runs.
func preCommitEntries(name string, content []byte) []preCommitEntry {
	var config preCommitConfig
	_ = datafile.Unmarshal(name, content, &config) // What cannot be read runs nothing.
	var entries []preCommitEntry
	for _, repo := range config.Repos {
		for _, listed := range repo.Hooks {
			for _, hook := range program.GitHooks() {
				if entry, runs := listed.entryFor(hook, config.DefaultStages); runs {
					entries = append(entries, entry)
				}
			}
		}
	}
	return entries
}

// entryFor reports whether a listed hook runs our git hook of that name, at the stage of that name.
func (h preCommitHook) entryFor(hook string, defaultStages []string) (entry preCommitEntry, runs bool) {
	// Our .pre-commit-hooks.yaml gives a hook with this id its entry and its stage, and makes it always run.
	isPublished := h.ID == "gatehouse-"+hook && h.Entry == ""
	if !isPublished && !program.RunsGitHook(h.Entry, hook) {
		return entry, false
	}
	stages := h.Stages
	if len(stages) == 0 && !isPublished {
		stages = defaultStages
	}
	oldName := strings.TrimPrefix(hook, "pre-")
	if len(stages) > 0 && !slices.Contains(stages, hook) && !slices.Contains(stages, oldName) {
		return entry, false
	}
	always := isPublished
	if h.AlwaysRun != nil {
		always = *h.AlwaysRun
	}
	return preCommitEntry{hook, always, h.Files, h.Exclude}, true
}

func preCommitSwitchesOff(name string, before, after []byte) string {
	has := preCommitEntries(name, after)
	for _, had := range preCommitEntries(name, before) {
		keeps := func(e preCommitEntry) bool { return e == had || e.hook == had.hook && e.always }
		if !slices.ContainsFunc(has, keeps) {
			return hookLost
		}
	}
	return ""
}
