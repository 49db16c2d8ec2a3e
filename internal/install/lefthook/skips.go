package lefthook

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/install/program"
	"github.com/gatehouse/gatehouse/override"
)

// RunsScript reports whether the configuration names our script for a hook.
func (c Config) RunsScript(hook string) bool {
	return slices.ContainsFunc(c.ourJobs(hook), func(j job) bool { return j.Script == ScriptName })
}

// RunsCommand reports whether the configuration calls agb-hook for a hook in a command of the person's own.
func (c Config) RunsCommand(hook string) bool {
	return slices.ContainsFunc(c.ourJobs(hook), func(j job) bool { return program.RunsGitHook(string(j.Run), hook) })
}

func (c Config) runs(hook string) bool { return c.RunsScript(hook) || c.RunsCommand(hook) }

// SwitchesOff says how a change of configuration keeps lefthook from running our hooks, or returns "".
func SwitchesOff(before, after Config) string {
	for _, hook := range program.GitHooks() {
		if !before.runs(hook) {
			continue
		}
		if _, err := after.parse(); err != nil {
			return fmt.Sprintf("lefthook would not load our git hooks from it: %v", err)
		}
		isMoved := before.RunsScript(hook) && before.Script(hook) != after.Script(hook)
		if isMoved || !after.runs(hook) {
			return "our git hook is removed or changed"
		}
	}
	old := before.Skips()
	for _, skip := range after.Skips() {
		if !slices.Contains(old, skip) {
			return skip
		}
	}
	return ""
}

// LoadedSwitchesOff is [SwitchesOff] for all the files that lefthook reads, as [Loaded] returns them.
func LoadedSwitchesOff(before, after []Config) string {
	var old []string
	ranOurs := false
	for _, hook := range program.GitHooks() {
		runs := func(c Config) bool { return c.runs(hook) }
		i := slices.IndexFunc(before, runs)
		switch {
		case i < 0 || slices.ContainsFunc(after, runs):
		case len(after) > 0 && after[0].File != before[0].File:
			return "lefthook would read it in place of " + before[0].File + ", which runs our git hooks"
		default:
			return "lefthook would no longer take our git hook from " + before[i].File
		}
		ranOurs = ranOurs || i >= 0
	}
	for _, config := range before {
		old = append(old, config.Skips()...)
	}
	for _, config := range after {
		for _, skip := range config.Skips() {
			if ranOurs && !slices.Contains(old, skip) {
				return "in " + config.File + ", " + skip
			}
		}
	}
	return ""
}

// Skips describes each setting that makes lefthook pass over our hooks. The file need not hold them itself, since
// lefthook lays one file over another.
func (c Config) Skips() []string {
	var skips []string
	settings, _ := c.parse() // Lefthook stops the commit if it cannot read the file.
	for _, name := range program.GitHooks() {
		for _, setting := range settings.hook(name).skips(name) {
			skips = append(skips, "`"+setting+"` makes lefthook pass over our "+name+" hook")
		}
	}
	return skips
}

func (h hookSettings) skips(hook string) []string {
	found := h.conditions.skips()
	labels := []string{ScriptName}
	for _, j := range leadingToOurs(h.allJobs(), hook) {
		found = append(found, j.skips(hook)...)
		labels = append(append(labels, string(j.Name)), j.Tags...)
	}
	for _, tag := range h.ExcludeTags {
		if tag != "" && slices.Contains(labels, tag) {
			found = append(found, "exclude_tags: "+tag)
		}
	}
	return found
}

func (j job) skips(hook string) []string {
	found := j.conditions.skips()
	if j.Script == ScriptName {
		isShell := slices.Contains([]string{"sh", "bash", "dash", "zsh"}, path.Base(string(j.Runner)))
		if j.Runner != "" && !isShell {
			found = append(found, "runner: "+string(j.Runner))
		}
		if j.Args != "" { // They replace git's arguments, and with a file list they can make lefthook skip the script.
			found = append(found, "args: "+string(j.Args))
		}
		if hook == "pre-push" && string(j.UseStdin) == "false" { // The script would see no ref being pushed.
			found = append(found, "use_stdin: false")
		}
	}
	for _, variable := range slices.Sorted(maps.Keys(j.Env)) {
		if value := string(j.Env[variable]); override.BypassOn(variable, value) {
			found = append(found, variable+": "+value)
		}
	}
	return found
}

// skips leaves out the skipping of merges and rebases, which is usual.
func (c conditions) skips() []string {
	var found []string
	for _, when := range gjson.ParseBytes(c.Skip).Array() {
		if !slices.Contains([]string{"false", "merge", "merge-commit", "rebase"}, when.String()) {
			found = append(found, "skip: "+when.String())
		}
	}
	if only := gjson.ParseBytes(c.Only); only.Type != gjson.Null && only.Type != gjson.True {
		found = append(found, "only: "+only.String())
	}
	return found
}

func (c Config) ourJobs(hook string) []job {
	settings, _ := c.parse() // A file that cannot be read runs nothing.
	return leadingToOurs(settings.hook(hook).allJobs(), hook)
}

// allJobs returns a hook's jobs, with its scripts and commands turned into jobs as lefthook turns them.
func (h hookSettings) allJobs() []job {
	jobs := slices.Clone(h.Jobs)
	if script, found := h.Scripts[ScriptName]; found {
		script.Name, script.Script = ScriptName, ScriptName
		jobs = append(jobs, script)
	}
	for _, name := range slices.Sorted(maps.Keys(h.Commands)) {
		command := h.Commands[name]
		command.Name = text(name)
		jobs = append(jobs, command)
	}
	return jobs
}

// leadingToOurs returns the jobs that run our hook, and the groups that hold them.
func leadingToOurs(jobs []job, hook string) []job {
	var found []job
	for _, j := range jobs {
		inner := leadingToOurs(j.Group.Jobs, hook)
		if len(inner) > 0 || j.Script == ScriptName || program.RunsGitHook(string(j.Run), hook) {
			found = append(append(found, j), inner...)
		}
	}
	return found
}
