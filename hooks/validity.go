package hooks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/pretty"

	"github.com/gatehouse/gatehouse/internal/textfile"
)

// Disabled says why a config file, as it stands, keeps our hooks from running
// as they should, or returns "".
func Disabled(file string, content []byte) string { return Weakened(file, nil, content) }

// lenient reads settings that we might not write to but a client may still load.
func lenient(settings []byte) gjson.Result {
	value, _ := textfile.ParseJSON(pretty.Spec(textfile.Decode(settings))) // what no client can load sets nothing
	return value
}

// last returns an object's member as a client reads it: of two with one key,
// the later.
func last(object gjson.Result, path string) gjson.Result {
	for key := range strings.SplitSeq(path, ".") {
		var found gjson.Result
		object.ForEach(func(k, value gjson.Result) bool {
			if k.Str == key {
				found = value
			}
			return true
		})
		object = found
	}
	return object
}

// checkKeys refuses a key that appears twice, where the later
// would silently replace the earlier.
func checkKeys(value gjson.Result) error {
	var err error
	seen := map[string]bool{}
	value.ForEach(func(key, member gjson.Result) bool {
		if value.IsObject() && seen[key.Str] {
			err = fmt.Errorf("the key %q appears twice", key.Str)
		} else if member.Type == gjson.JSON {
			err = checkKeys(member)
		}
		seen[key.Str] = true
		return err == nil
	})
	return err
}

// checkClaudeTypes checks the commonly used settings. Claude Code drops the
// whole file, hooks and all, if one of them has the wrong type.
func checkClaudeTypes(settings gjson.Result) error {
	isText := func(v gjson.Result) bool { return v.Type == gjson.String }
	isNumber := func(v gjson.Result) bool { return v.Type == gjson.Number }
	for _, kind := range []struct {
		name string
		is   func(gjson.Result) bool
		keys string
	}{
		{"an object", gjson.Result.IsObject, "permissions env hooks sandbox statusLine attribution enabledPlugins extraKnownMarketplaces worktree"},
		{"a list", gjson.Result.IsArray, "permissions.allow permissions.deny permissions.ask permissions.additionalDirectories enabledMcpjsonServers disabledMcpjsonServers"},
		{"true or false", gjson.Result.IsBool, "disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers alwaysThinkingEnabled respectGitignore sandbox.enabled"},
		{"a string", isText, "model outputStyle apiKeyHelper language agent permissions.defaultMode"},
		{"a number", isNumber, "cleanupPeriodDays"},
	} {
		for key := range strings.FieldsSeq(kind.keys) {
			if value := settings.Get(key); value.Exists() && !kind.is(value) {
				return fmt.Errorf("%q is not %s", key, kind.name)
			}
		}
	}
	modes := []string{"default", "manual", "acceptEdits", "auto", "plan", "dontAsk", "bypassPermissions"}
	if mode := settings.Get("permissions.defaultMode"); mode.Exists() && !slices.Contains(modes, mode.Str) {
		return errors.New(`"permissions.defaultMode" is not a permission mode`)
	}
	return nil
}
