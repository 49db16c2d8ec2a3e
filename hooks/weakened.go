package hooks

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// A config is a file that can switch our hooks on or off.
type config struct {
	path       string
	client     Client // empty for a git hook manager's file
	repo, home bool   // where the path is looked for
}

var configs = [...]config{
	{".claude/settings.json", Claude, true, true},
	{".claude/settings.local.json", Claude, true, true},
	{".codex/hooks.json", Codex, true, true},
	{".codex/config.toml", Codex, true, true},
	{".gemini/settings.json", Gemini, true, true},
	{".github/hooks/gatehouse.json", Copilot, true, false},
	{".github/copilot/settings.json", Copilot, true, false},
	{".github/copilot/settings.local.json", Copilot, true, false},
	{".copilot/hooks/gatehouse.json", Copilot, false, true},
	{".copilot/settings.json", Copilot, false, true},
	{".cursor/hooks.json", Cursor, true, true},
	{".agents/hooks.json", Antigravity, true, false},
	{".gemini/config/hooks.json", Antigravity, false, true},
	{".husky/pre-commit", "", true, false},
	{".husky/pre-push", "", true, false},
	{".lefthook/pre-commit/gatehouse.sh", "", true, false},
	{".lefthook/pre-push/gatehouse.sh", "", true, false},
	{"lefthook.yml", "", true, false},
	{"lefthook.yaml", "", true, false},
	{".lefthook.yml", "", true, false},
	{".lefthook.yaml", "", true, false},
}

// RepoConfigs lists the files that can switch our hooks on or off, relative to
// a repository's root and with slashes.
func RepoConfigs() []string { return configPaths(func(c config) bool { return c.repo }) }

// HomeConfigs is [RepoConfigs] for the user's home folder.
func HomeConfigs() []string { return configPaths(func(c config) bool { return c.home }) }

func configPaths(keep func(config) bool) []string {
	var paths []string
	for _, c := range configs {
		if keep(c) {
			paths = append(paths, c.path)
		}
	}
	return paths
}

// IsConfig reports whether rel is in [RepoConfigs] or [HomeConfigs], in any
// letter case.
func IsConfig(rel string) bool {
	return slices.ContainsFunc(configs[:], func(c config) bool { return strings.EqualFold(c.path, rel) })
}

// Weakened says how a change to a config file switches our hooks off or alters
// them. It returns "" for any other change, installing and upgrading included.
// The file is known by the end of its path; nil content is a missing file.
func Weakened(file string, before, after []byte) string {
	file = "/" + strings.ToLower(filepath.ToSlash(file))
	i := slices.IndexFunc(configs[:], func(c config) bool { return strings.HasSuffix(file, "/"+c.path) })
	switch {
	case i < 0 || string(before) == string(after):
		return ""
	case configs[i].client == "":
		return linesLost(before, after)
	case path.Ext(file) == ".toml":
		return firstNew(codexSwitches(before), codexSwitches(after))
	}
	return cmp.Or(firstNew(switches(before), switches(after)), entriesLost(configs[i], before, after))
}

func entriesLost(c config, before, after []byte) string {
	client := c.client
	var had []Entry
	if doc, err := open(client, before); err == nil {
		had = ours(client, doc)
	}
	if len(had) == 0 {
		return ""
	}
	doc, err := open(client, after)
	if err != nil {
		return fmt.Sprintf("%s would not load our hooks from it: %v", client.Title(), err)
	}
	has := ours(client, doc)
	for _, e := range had {
		kept := slices.ContainsFunc(has, func(h Entry) bool { return h.identity == e.identity })
		if !kept && !isCurrent(client, doc, !c.repo) {
			return fmt.Sprintf("our %s hook is removed or changed", e.event)
		}
	}
	return ""
}

func firstNew(before, after []string) string {
	for _, item := range after {
		if !slices.Contains(before, item) {
			return item
		}
	}
	return ""
}

// linesLost judges a git hook manager's file by the lines that call us.
func linesLost(before, after []byte) string {
	if firstNew(callingLines(after), callingLines(before)) != "" {
		return "our git hook is removed or changed"
	}
	return ""
}

func callingLines(text []byte) []string {
	var lines []string
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "exit") { // nothing after it runs
			break
		}
		line = strings.TrimSpace(line)
		if (strings.Contains(line, program+" pre-") || strings.HasPrefix(line, name+".sh:")) && line[0] != '#' {
			lines = append(lines, line)
		}
	}
	return lines
}

// switches describes each setting, in any client's file, that keeps our hooks
// from running or changes what they decide.
func switches(content []byte) []string {
	settings := lenient(content)
	var on []string
	if last(settings, "disableAllHooks").Bool() {
		on = append(on, "disableAllHooks is set")
	}
	for _, key := range []string{"hooksConfig.enabled", "hooks.enabled", "tools.enableHooks", name + ".enabled"} {
		if last(settings, key).Type == gjson.False {
			on = append(on, key+" is false")
		}
	}
	for _, key := range []string{"hooksConfig.disabled", "hooks.disabled", "disabledHooks"} {
		if list := last(settings, key).Raw; strings.Contains(list, name) || strings.Contains(list, program) {
			on = append(on, key+" lists our hook")
		}
	}
	last(settings, "enabledPlugins").ForEach(func(plugin, enabled gjson.Result) bool {
		if strings.HasPrefix(plugin.Str, name+"@") && enabled.Type == gjson.False {
			on = append(on, "our plugin is disabled")
		}
		return true
	})
	last(settings, "env").ForEach(func(variable, value gjson.Result) bool {
		if steersHooks(variable.Str) {
			on = append(on, fmt.Sprintf("env sets %s to %q", variable.Str, value.String()))
		}
		return true
	})
	return on
}

func steersHooks(variable string) bool {
	switch strings.ToUpper(variable) {
	case "ADLC_RAILS_BYPASS", "ADLC_BUILD_GATE_BYPASS", "ADLC_TICKET", "ADLC_TICKETS", "ADLC_TICKET_STORE",
		"AGB_WORKER_TICKET", "CLAUDE_CODE_SHELL_PREFIX":
		return true
	}
	return false
}

// codexSwitches finds the lines of Codex's config.toml that turn hooks off: the
// feature, or one hook's state.
func codexSwitches(config []byte) []string {
	var on []string
	var table string
	for line := range strings.Lines(string(config)) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "").Replace(strings.TrimSpace(line))
		if strings.HasPrefix(line, "[") {
			table = strings.Trim(line, "[]") + "."
			continue
		}
		setting := table + line
		if strings.Contains(setting, "features") && strings.Contains(setting, "hooks=false") ||
			strings.HasPrefix(setting, "hooks.state.") && strings.Contains(setting, "enabled=false") {
			on = append(on, setting+" switches hooks off")
		}
	}
	return on
}
