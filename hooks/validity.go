package hooks

import (
	"errors"
	"fmt"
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

// checkLoads finds a value for which Claude Code drops the whole file, hooks
// and all. It knows the settings in common use, not every one.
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

type settingType struct {
	name string
	is   func(gjson.Result) bool
	keys string
}

func claudeTypes() []settingType {
	return []settingType{
		{"an object", gjson.Result.IsObject, `permissions env hooks sandbox sandbox.network sandbox.filesystem enabledPlugins
			worktree pluginConfigs autoMode modelOverrides skillOverrides spinnerVerbs voice`},
		{"a list", gjson.Result.IsArray, `permissions.allow permissions.deny permissions.ask permissions.additionalDirectories
			enabledMcpjsonServers disabledMcpjsonServers companyAnnouncements availableModels claudeMdExcludes
			allowedHttpHookUrls httpHookAllowedEnvVars sandbox.excludedCommands`},
		{"true or false", gjson.Result.IsBool, `disableAllHooks includeCoAuthoredBy enableAllProjectMcpServers alwaysThinkingEnabled
			respectGitignore spinnerTipsEnabled includeGitInstructions autoMemoryEnabled fastMode promptSuggestionEnabled
			prefersReducedMotion showThinkingSummaries syntaxHighlightingDisabled skipWebFetchPreflight
			skipDangerousModePermissionPrompt autoCompactEnabled verbose showTurnDuration voiceEnabled
			sandbox.enabled sandbox.autoAllowBashIfSandboxed sandbox.allowUnsandboxedCommands`},
		{"a string", isText, `model advisorModel outputStyle apiKeyHelper language agent plansDirectory autoMemoryDirectory awsAuthRefresh
			awsCredentialExport otelHeadersHelper minimumVersion attribution.commit attribution.pr`},
		{"a number above 0", isPositive, "cleanupPeriodDays"},
		{"a permission mode", isPermissionMode, "permissions.defaultMode"},
		{`like {"type": "command", "command": "..."}`, isCommand, "statusLine fileSuggestion"},
		{`like [{"matcher": "...", "hooks": [{"type": "command", "command": "..."}]}]`, isHookGroups, "hooks.PreToolUse hooks.PermissionRequest"},
	}
}

func isText(value gjson.Result) bool     { return value.Type == gjson.String }
func isPositive(value gjson.Result) bool { return value.Num > 0 }

func isPermissionMode(value gjson.Result) bool {
	return slices.Contains([]string{"default", "manual", "acceptEdits", "auto", "plan", "dontAsk", "bypassPermissions"}, value.Str)
}

func isCommand(value gjson.Result) bool {
	return value.Get("type").Str == "command" && isText(value.Get("command"))
}

func isHookGroups(groups gjson.Result) bool {
	isBroken := func(hook gjson.Result) bool {
		kind, timeout := hook.Get("type").Str, hook.Get("timeout")
		return kind == "" || kind == "command" && !isCommand(hook) || timeout.Exists() && !isPositive(timeout)
	}
	return groups.IsArray() && !slices.ContainsFunc(groups.Array(), func(group gjson.Result) bool {
		hooks, matcher := group.Get("hooks"), group.Get("matcher")
		return !hooks.IsArray() || matcher.Exists() && !isText(matcher) || slices.ContainsFunc(hooks.Array(), isBroken)
	})
}
