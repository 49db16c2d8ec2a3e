package hooks

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/lefthook"
	"github.com/gatehouse/gatehouse/override"
	"github.com/gatehouse/gatehouse/ticket"
)

// Weakened says how a change to a config file switches our hooks off or alters
// them. It returns "" for any other change, installing and upgrading included.
// Nil content is a missing file.
func Weakened(file string, before, after []byte) string {
	c, known := configAt(file)
	if !known || string(before) == string(after) {
		return ""
	}
	return cmp.Or(firstNew(c.switches(before), c.switches(after)), c.lost(before, after))
}

// Disabled says why a config file, as it stands, keeps our hooks from running
// or refusing, or returns "".
func Disabled(file string, content []byte) string {
	c, known := configAt(file)
	if !known {
		return ""
	}
	return firstNew(nil, c.switches(content))
}

func firstNew(before, after []string) string {
	for _, item := range after {
		if !slices.Contains(before, item) {
			return item
		}
	}
	return ""
}

// switches describes each setting that keeps our hooks from running or refusing.
func (c config) switches(content []byte) []string {
	switch {
	case strings.Contains(path.Base(c.path), "lefthook"):
		return lefthook.Skips(string(textfile.Decode(content)))
	case c.client == "":
		return nil
	case path.Ext(c.path) == ".toml":
		off, _ := codexSettings(content)
		return off
	}
	return jsonSwitches(lenient(content))
}

// lost says what a change takes from our hooks, or alters in what they judge.
func (c config) lost(before, after []byte) string {
	switch {
	case c.client == "":
		if firstNew(callingLines(after), callingLines(before)) != "" {
			return "our git hook is removed or changed"
		}
		return ""
	case path.Ext(c.path) == ".toml":
		_, had := codexSettings(before)
		_, has := codexSettings(after)
		if firstNew(has, had) != "" {
			return "Codex would no longer trust our hook"
		}
		return ""
	}
	steering := func(content []byte) []string { return variables(lenient(content), steers) }
	return cmp.Or(firstNew(steering(before), steering(after)), c.entriesLost(before, after))
}

func (c config) entriesLost(before, after []byte) string {
	doc, err := open(c.client, before)
	if err != nil {
		return ""
	}
	had := ours(c.client, doc)
	if len(had) == 0 {
		return ""
	}
	wasLoaded := checkLoads(c.client, doc) == nil
	if doc, err = open(c.client, after); err == nil && wasLoaded {
		err = checkLoads(c.client, doc)
	}
	if err != nil {
		return fmt.Sprintf("%s would not load our hooks from it: %v", c.client.Title(), err)
	}
	has := ours(c.client, doc)
	for _, e := range had {
		kept := slices.ContainsFunc(has, func(h Entry) bool { return h.identity == e.identity })
		if !kept && !isCurrent(c.client, doc, !c.repo) {
			return fmt.Sprintf("our %s hook is removed or changed", e.event)
		}
	}
	return ""
}

// CallsGitHook reports whether a script, or a hook manager's configuration,
// runs our hook of that name: pre-commit or pre-push.
func CallsGitHook(text []byte, hook string) bool {
	return slices.Contains(callingLines(text), hook)
}

// callingLines returns each line that runs one of our git hooks, followed by
// that hook's name where the line tells.
func callingLines(text []byte) []string {
	var lines []string
	for line := range strings.Lines(string(text)) {
		if strings.HasPrefix(line, "exit") { // nothing after it runs
			break
		}
		if line = strings.TrimSpace(line); strings.HasPrefix(line, lefthook.ScriptName+":") {
			lines = append(lines, line)
		}
		for _, hook := range []string{"pre-commit", "pre-push"} {
			if (strings.Contains(line, program+" "+hook) || strings.Contains(line, "id: "+name+"-"+hook)) && line[0] != '#' {
				lines = append(lines, line, hook)
			}
		}
	}
	return lines
}

// lenient reads settings that we might not write to but a client may still load.
func lenient(settings []byte) gjson.Result {
	value, _ := textfile.ParseJSON(pretty.Spec(textfile.Decode(settings))) // what no client can load sets nothing
	return value
}

// jsonSwitches knows the settings of every client. Their names do not clash.
func jsonSwitches(settings gjson.Result) []string {
	var on []string
	if lookUp(settings, "disableAllHooks").Bool() {
		on = append(on, "disableAllHooks is set")
	}
	for _, key := range []string{"hooksConfig.enabled", "hooks.enabled", "tools.enableHooks", name + ".enabled"} {
		if lookUp(settings, key).Type == gjson.False {
			on = append(on, key+" is false")
		}
	}
	for _, key := range []string{"hooksConfig.disabled", "hooks.disabled", "disabledHooks"} {
		if slices.ContainsFunc(lookUp(settings, key).Array(), func(hook gjson.Result) bool { return hook.Str == name || runsProgram(hook.Str) }) {
			on = append(on, key+" lists our hook")
		}
	}
	for plugin, enabled := range lookUp(settings, "enabledPlugins").ForEach {
		if strings.HasPrefix(plugin.Str, name+"@") && enabled.Type == gjson.False {
			on = append(on, "our plugin is disabled")
		}
	}
	return append(on, variables(settings, override.BypassOn)...)
}

// variables describes those of the settings' variables that matter.
func variables(settings gjson.Result, matters func(variable, value string) bool) []string {
	var set []string
	for variable, value := range lookUp(settings, "env").ForEach {
		if matters(strings.ToUpper(variable.Str), value.String()) {
			set = append(set, fmt.Sprintf("env sets %s to %q", variable.Str, value.String()))
		}
	}
	return set
}

// steers reports whether a variable changes what our hooks decide. A person
// may have set it, and they still hold.
func steers(variable, _ string) bool {
	switch variable {
	case override.EnvRailsBypass, override.EnvBuildGateBypass, override.EnvWorker,
		ticket.EnvTicket, ticket.EnvStore, ticket.EnvStoreLegacy, "CLAUDE_CODE_SHELL_PREFIX":
		return true
	}
	return false
}
