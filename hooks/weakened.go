package hooks

import (
	"bytes"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/clientfiles"
	"github.com/gatehouse/gatehouse/internal/install/hookenv"
	"github.com/gatehouse/gatehouse/override"
)

// Weakened says how a change to a client's settings switches our hooks off or alters them. It returns "" for any
// other change, installing and upgrading included. The path is relative to the repository's root, or absolute.
// Nil content is a missing file.
func Weakened(path string, before, after []byte) string {
	file, known := clientfiles.Find(path)
	if !known || bytes.Equal(before, after) {
		return ""
	}
	had, has := effectsOf(file, before), effectsOf(file, after)
	if firstNew(has.trusted, had.trusted) != "" {
		return "Codex would no longer trust our hook"
	}
	return cmp.Or(firstNew(had.off, has.off), firstNew(had.steering, has.steering), entriesLost(file, before, after))
}

// Endangered says how a change to a client's settings may switch our hooks off in a way that cannot be checked, or
// returns "". Claude Code silently ignores a whole file for one invalid value, and only it knows every setting.
func Endangered(path string, before, after []byte) string {
	file, known := clientfiles.Find(path)
	if !known || Client(file.Client) != Claude {
		return ""
	}
	oldDoc, oldErr := open(Claude, before)
	newDoc, newErr := open(Claude, after)
	if oldErr != nil || newErr != nil || len(ours(Claude, oldDoc)) == 0 {
		return ""
	}
	key := uncheckedChange("", oldDoc.Get(""), newDoc.Get(""))
	if key == "" {
		return ""
	}
	why := fmt.Sprintf("we cannot check the value of %q, and if it is invalid Claude Code drops this file with our hooks",
		key)
	if file.Path != clientfiles.ClaudeLocal {
		why += "; the setting works as well in " + clientfiles.ClaudeLocal
	}
	return why
}

// Disabled says why a client's settings, as they stand, keep our hooks from running or refusing, or returns "".
func Disabled(path string, content []byte) string {
	file, known := clientfiles.Find(path)
	if !known {
		return ""
	}
	return firstNew(nil, effectsOf(file, content).off)
}

// effects are what a settings file does to our hooks, apart from holding them.
type effects struct {
	off      []string // describes each setting that keeps them from running or refusing
	steering []string // describes each variable that changes what they decide
	trusted  []string // those that Codex trusts
}

func effectsOf(file clientfiles.File, content []byte) effects {
	switch path.Ext(file.Path) {
	case ".toml":
		return readCodexConfig(content)
	case ".env":
		return readEnvFile(file, content)
	}
	// Comments are allowed here, since a client may load a file that we would not write to.
	settings, _ := textfile.ParseJSON(pretty.Spec(textfile.Decode(content))) // What no client can load sets nothing.
	found := effects{off: offSwitches(settings)}
	for variable, value := range lookUp(settings, "env").ForEach {
		found.addVariable("env", variable.Str, value.String())
	}
	return found
}

func (e *effects) addVariable(key, variable, value string) {
	description := fmt.Sprintf("%s sets %s to %q", key, variable, value)
	switch variable = strings.ToUpper(variable); {
	case override.BypassOn(variable, value):
		e.off = append(e.off, description)
	case hookenv.Steers(variable, value):
		e.steering = append(e.steering, description)
	}
}

// offSwitches knows the JSON settings of every client. Their names do not clash.
func offSwitches(settings gjson.Result) []string {
	var found []string
	if lookUp(settings, "disableAllHooks").Bool() {
		found = append(found, "disableAllHooks is set")
	}
	for _, key := range []string{"hooksConfig.enabled", "hooks.enabled", "tools.enableHooks", name + ".enabled"} {
		if lookUp(settings, key).Type == gjson.False {
			found = append(found, key+" is false")
		}
	}
	isOurs := func(hook gjson.Result) bool { return hook.Str == name || runsProgram(hook.Str) }
	for _, key := range []string{"hooksConfig.disabled", "hooks.disabled", "disabledHooks"} {
		if slices.ContainsFunc(lookUp(settings, key).Array(), isOurs) {
			found = append(found, key+" lists our hook")
		}
	}
	for plugin, enabled := range lookUp(settings, "enabledPlugins").ForEach {
		if strings.HasPrefix(plugin.Str, name+"@") && enabled.Type == gjson.False {
			found = append(found, "our plugin is disabled")
		}
	}
	return found
}

// entriesLost says which of our entries a change removes, alters or keeps the client from loading.
func entriesLost(file clientfiles.File, before, after []byte) string {
	client := Client(file.Client)
	oldDoc, err := open(client, before)
	if err != nil {
		return ""
	}
	had := ours(client, oldDoc)
	if len(had) == 0 {
		return ""
	}
	newDoc, err := open(client, after)
	if err == nil && checkLoads(client, oldDoc) == nil {
		err = checkLoads(client, newDoc)
	}
	if err != nil {
		return fmt.Sprintf("%s would not load our hooks from it: %v", client.Title(), err)
	}
	has := ours(client, newDoc)
	for _, e := range had {
		// Claude Code drops the form for PowerShell, which it does not know, whenever it saves its settings.
		kept := slices.ContainsFunc(has, func(h Entry) bool {
			return h.identity == e.identity || client == Claude && h.identity == e.posix
		})
		if !kept && !isCurrent(client, newDoc, entriesFor(file)) {
			return fmt.Sprintf("our %s hook is removed or changed", e.Event)
		}
	}
	return ""
}

func entriesFor(file clientfiles.File) []entry {
	if file.Path == clientfiles.ClaudeLocal {
		return localEntries()
	}
	return entries(Client(file.Client), !file.InRepo)
}

// firstNew returns the first item of after that before lacks, or "".
func firstNew(before, after []string) string {
	for _, item := range after {
		if !slices.Contains(before, item) {
			return item
		}
	}
	return ""
}
