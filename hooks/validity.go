package hooks

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
	"github.com/gatehouse/gatehouse/internal/install/jsonedit"
)

// open reads settings, with the syntax that their client allows.
func open(client Client, settings []byte) (*jsonedit.Doc, error) {
	text := string(settings)
	if client == Claude {
		text = strings.TrimPrefix(text, "\ufeff")
	}
	if strings.TrimSpace(text) == "" {
		text = "{}\n"
	}
	doc := jsonedit.New(text)
	if client == Gemini { // the only one to allow comments
		text = doc.Plain()
	}
	if err := textfile.CheckJSON([]byte(text)); err != nil {
		return nil, err
	}
	if !doc.Get("").IsObject() {
		return nil, errors.New("it is not a JSON object")
	}
	root := layoutOf(client).root
	if doc.Get(root).Raw != lookUp(doc.Get(""), root).Raw {
		return nil, fmt.Errorf("the key %q appears twice", root)
	}
	return doc, checkKeys(doc.Get(root))
}

// load is open for settings that the client would also accept.
func load(client Client, settings []byte) (*jsonedit.Doc, error) {
	doc, err := open(client, settings)
	if err != nil {
		return nil, err
	}
	return doc, checkLoads(client, doc)
}

// lookUp returns the member at a dotted path as a client reads it: of two with
// one key, the later.
func lookUp(object gjson.Result, path string) gjson.Result {
	for key := range strings.SplitSeq(path, ".") {
		object = textfile.FieldsOf(object).Exact(key)
	}
	return object
}

// checkKeys refuses a key that appears twice, where the later would silently
// replace the earlier.
func checkKeys(value gjson.Result) error {
	if value.Type != gjson.JSON {
		return nil
	}
	seen := map[string]bool{}
	for key, member := range value.ForEach {
		if value.IsObject() && seen[key.Str] {
			return fmt.Errorf("the key %q appears twice", key.Str)
		}
		seen[key.Str] = true
		if err := checkKeys(member); err != nil {
			return err
		}
	}
	return nil
}

// checkLoads finds a value for which Claude Code drops the whole file, hooks and all. It checks only the settings
// that we read, and the few that are edited most. The others change with each release of the client: see [Endangered].
func checkLoads(client Client, doc *jsonedit.Doc) error {
	if client != Claude {
		return nil
	}
	settings := doc.Get("")
	for _, kind := range claudeTypes() {
		for key := range strings.FieldsSeq(kind.keys) {
			if value := lookUp(settings, key); value.Exists() && !kind.is(value) {
				return fmt.Errorf("%q is not %s", key, kind.name)
			}
		}
	}
	return nil
}

// uncheckedChange returns the key of a new or changed value that checkLoads knows nothing about, or "".
func uncheckedChange(prefix string, before, after gjson.Result) string {
	for key, value := range after.ForEach {
		path, old := prefix+key.Str, textfile.FieldsOf(before).Exact(key.Str)
		isChecked := func(kind settingType) bool { return slices.Contains(strings.Fields(kind.keys), path) }
		switch {
		case path == "permissions", path == "attribution" && value.IsObject():
			if inner := uncheckedChange(path+".", old, value); inner != "" {
				return inner
			}
		case slices.ContainsFunc(claudeTypes(), isChecked), old.IsBool() && value.IsBool(), isKnownGood(path, value):
		case !reflect.DeepEqual(old.Value(), value.Value()) || !old.Exists():
			return path
		}
	}
	return ""
}

type settingType struct {
	name string
	is   func(gjson.Result) bool
	keys string
}

func claudeTypes() []settingType {
	const hookGroups = `like [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]`
	return []settingType{
		{"an object", gjson.Result.IsObject, "hooks env enabledPlugins permissions"},
		{"a list", gjson.Result.IsArray, "permissions.allow permissions.deny permissions.ask"},
		{"text", isText, "$schema model outputStyle"},
		{"true or false", gjson.Result.IsBool, "disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers"},
		{hookGroups, isHookGroups, "hooks.PreToolUse hooks.PermissionRequest"},
	}
}

func isText(value gjson.Result) bool { return value.Type == gjson.String }

func isTexts(list gjson.Result) bool {
	return list.IsArray() && !slices.ContainsFunc(list.Array(), func(item gjson.Result) bool { return !isText(item) })
}

// isKnownGood reports whether a common setting has a value that Claude Code is known to accept. It may accept others.
func isKnownGood(key string, value gjson.Result) bool {
	switch key {
	case "permissions.additionalDirectories", "enabledMcpjsonServers", "disabledMcpjsonServers":
		return isTexts(value)
	case "language", "attribution.commit", "attribution.pr":
		return isText(value)
	case "alwaysThinkingEnabled", "respectGitignore", "spinnerTipsEnabled":
		return value.IsBool()
	case "cleanupPeriodDays":
		return value.Num > 0 && value.Num == float64(value.Int())
	case "permissions.defaultMode":
		return slices.Contains([]string{"default", "acceptEdits", "plan", "dontAsk"}, value.Str)
	case "statusLine":
		return value.Get("type").Str == "command" && isText(value.Get("command")) && len(value.Map()) == 2
	}
	return false
}

func isHookGroups(groups gjson.Result) bool {
	return groups.IsArray() && !slices.ContainsFunc(groups.Array(), isBrokenGroup)
}

func isBrokenGroup(group gjson.Result) bool {
	if matcher := group.Get("matcher"); matcher.Exists() && matcher.Type != gjson.String {
		return true
	}
	hooks := group.Get("hooks")
	return !hooks.IsArray() || slices.ContainsFunc(hooks.Array(), isBrokenHook)
}

func isBrokenHook(hook gjson.Result) bool {
	if timeout := hook.Get("timeout"); timeout.Exists() && timeout.Num <= 0 {
		return true
	}
	kind := hook.Get("type").Str
	if kind == "command" {
		return hook.Get("command").Type != gjson.String
	}
	return kind == ""
}
