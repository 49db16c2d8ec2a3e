package hooks

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/canonjson"
)

// InstallLine is the command that installs the binaries.
const InstallLine = "go install github.com/gatehouse/gatehouse/cmd/...@latest"

// SearchPath is a shell statement that lets a hook find agb-hook where agb
// bootstrap links it when it is not on the PATH.
const SearchPath = `PATH="$PATH:$HOME/.local/bin"`

// EnvEntry tells a user-wide hook entry from a repository's. A client that gives
// its calls no id runs both, and each must count a call once.
const EnvEntry = "AGB_HOOK_ENTRY"

const (
	program = "agb-hook"  // marks an entry as ours
	name    = "gatehouse" // what our entries are called, where they have names
)

// A layout is how a client's settings hold hooks.
type layout struct {
	project, user string // the settings files, under the repository and under home
	root          string // the key that holds the events
	flat          bool   // entries hold their command themselves, not in a "hooks" list
	before        string
	after         []string
	editTools     string // a matcher
}

func layoutOf(client Client) layout {
	l := layout{root: "hooks", before: "PreToolUse"}
	switch client {
	case Claude:
		l.project, l.user = ".claude/settings.json", ".claude/settings.json"
		l.after = []string{"PostToolUse", "PostToolUseFailure", "ConfigChange"}
		l.editTools = "Write|Edit|MultiEdit|NotebookEdit"
	case Codex:
		l.project, l.user = ".codex/hooks.json", ".codex/hooks.json"
		l.after = []string{"PostToolUse"}
		l.editTools = "apply_patch"
	case Gemini:
		l.project, l.user = ".gemini/settings.json", ".gemini/settings.json"
		l.before, l.after = "BeforeTool", []string{"AfterTool"}
		l.editTools = "^(write_file|replace)$"
	case Copilot:
		l.project, l.user = ".github/hooks/gatehouse.json", ".copilot/hooks/gatehouse.json"
		l.flat, l.before, l.after = true, "preToolUse", []string{"postToolUse", "postToolUseFailure"}
		l.editTools = "create|edit|apply_patch"
	case Cursor:
		l.project, l.user = ".cursor/hooks.json", ".cursor/hooks.json"
		l.flat, l.before, l.after = true, "preToolUse", []string{"postToolUse", "postToolUseFailure"}
		l.editTools = "^(Write|Delete)$"
	case Antigravity:
		l.project, l.user = ".agents/hooks.json", ".gemini/config/hooks.json"
		l.root, l.after = name, []string{"PostToolUse"}
		l.editTools = "write_to_file|write_file|replace_file_content|multi_replace_file_content|edit_file|create_file|delete_file"
	}
	return l
}

// An entry is one item in the list of an event, as JSON.
type entry struct{ event, json string }

// entries returns all that we install for a client.
//
// Refusing edits when the binary is missing is an entry of its own, because
// Claude Code quotes the whole command in every refusal.
func entries(client Client, user bool) []entry {
	l := layoutOf(client)
	found := SearchPath + "; command -v " + program + " >/dev/null"
	missing := entryJSON(client, l.before, l.editTools, found+" && exit 0; "+refuseIfGuarded(client))
	call := found + " || exit 0; exec " + program
	if user && client == Copilot { // it alone has neither call ids nor a transcript
		call = "export " + EnvEntry + "=user; " + call
	}
	return append(calls(client, call), entry{l.before, missing})
}

// calls returns an entry for each event, which adds the client's name to
// command and runs it.
func calls(client Client, command string) []entry {
	var all []entry
	l := layoutOf(client)
	for _, event := range append([]string{l.before}, l.after...) {
		all = append(all, entry{event, entryJSON(client, event, ".*", command+" "+string(client))})
	}
	return all
}

// refuseIfGuarded is shell that refuses with the install line, if a folder at
// or above the working one has a ticket store.
func refuseIfGuarded(client Client) string {
	answer := Refuse(client, Event{}, "Gatehouse guards this repository, but it is not installed here. "+
		"Edits are refused until the user runs: "+InstallLine)
	refuse := "echo '" + strings.TrimSpace(answer.Stdout) + "'"
	if answer.Exit != 0 {
		refuse = "echo '" + strings.TrimSpace(answer.Stderr) + "' >&2; exit 2"
	}
	return `agb_dir=$PWD; until [ -e "$agb_dir/.adlc/tickets.json" ] || [ -d "$agb_dir/.adlc/tickets" ]; ` +
		`do case $agb_dir in */*) agb_dir=${agb_dir%/*};; *) exit 0;; esac; done; ` + refuse
}

func entryJSON(client Client, event, matcher, command string) string {
	var hook string
	switch client {
	case Copilot:
		hook = `"type":"command","bash":` + canonjson.Quote(command) + `,"timeoutSec":60`
	case Cursor:
		hook = `"command":` + canonjson.Quote(command) + `,"timeout":60`
	case Gemini:
		hook = `"name":"` + name + `","type":"command","command":` + canonjson.Quote(command) + `,"timeout":60000`
	case Claude, Codex, Antigravity:
		hook = `"type":"command","command":` + canonjson.Quote(command) + `,"timeout":60`
	}
	if client == Claude && event == "PreToolUse" {
		hook += `,"onFailure":"block"` // else a crash or a time-out lets the call run
	}
	if !layoutOf(client).flat {
		hook = `"hooks":[{` + hook + `}]`
	}
	return `{"matcher":` + canonjson.Quote(matcher) + `,` + hook + `}`
}

// commandOf returns the command line of one hook in a client's settings.
func commandOf(hook gjson.Result) string {
	if bash := hook.Get("bash"); bash.Exists() {
		return bash.Str
	}
	command := hook.Get("command").Str
	for _, arg := range hook.Get("args").Array() {
		command += " " + arg.Str
	}
	return command
}
