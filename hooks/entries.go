package hooks

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
	"github.com/gatehouse/gatehouse/internal/install/program"
)

// name is what our entries are called, where they have names.
const name = "gatehouse"

// A layout is how a client's settings hold hooks.
type layout struct {
	project, user string // the settings files, under the repository and under home
	root          string // the key that holds the events
	flat          bool   // entries hold their command themselves, not in a "hooks" list
	before        string
	after         []string
	editTools     string // names, with | between them
	unseenTools   string // the same: tools that only read, and that the client's transcript counts for us
	windowsKey    string // holds a hook's command for PowerShell, which runs it on Windows
	eitherShell   bool   // there is no such key, and Windows runs the one command in PowerShell

	start, prompt, stop string // the events of a session, or "" where the client has none
	unnamed             bool   // payloads do not name their event, so these entries do
	flatSession         bool   // these entries are flat, even if the others are not
}

// isFlat reports whether the entries of an event hold their command themselves.
func (l layout) isFlat(event string) bool {
	return l.flat || l.flatSession && (event == l.start || event == l.stop)
}

func layoutOf(client Client) layout {
	l := layout{root: "hooks", before: "PreToolUse", start: "SessionStart", prompt: "UserPromptSubmit", stop: "Stop"}
	switch client {
	case Claude:
		l.project, l.user = ".claude/settings.json", ".claude/settings.json"
		l.after = []string{"PostToolUse", "PostToolUseFailure", "ConfigChange"}
		l.editTools = "Write|Edit|MultiEdit|NotebookEdit"
		l.unseenTools = "Read|Glob|Grep|LS|WebFetch|WebSearch|ToolSearch|TodoWrite|" +
			"TaskCreate|TaskGet|TaskList|TaskUpdate|ListMcpResourcesTool|ReadMcpResourceTool"
		l.windowsKey = "powershell" // for Copilot, which runs these entries too
	case Codex:
		l.project, l.user = ".codex/hooks.json", ".codex/hooks.json"
		l.after = []string{"PostToolUse"}
		l.editTools = "apply_patch"
		l.windowsKey = "commandWindows"
	case Gemini:
		l.project, l.user = ".gemini/settings.json", ".gemini/settings.json"
		l.before, l.after = "BeforeTool", []string{"AfterTool"}
		l.prompt, l.stop = "BeforeAgent", "AfterAgent"
		l.editTools = "write_file|replace"
		l.unseenTools = "read_file|read_many_files|list_directory|glob|grep_search|search_file_content|" +
			"google_web_search|web_fetch|write_todos"
		l.eitherShell = true
	case Copilot:
		l.project, l.user = ".github/hooks/gatehouse.json", ".copilot/hooks/gatehouse.json"
		l.flat, l.before, l.after = true, "preToolUse", []string{"postToolUse", "postToolUseFailure"}
		l.start, l.prompt, l.stop, l.unnamed = "sessionStart", "userPromptSubmitted", "agentStop", true
		l.editTools = "create|edit|apply_patch"
		l.windowsKey = "powershell"
	case Cursor:
		l.project, l.user = ".cursor/hooks.json", ".cursor/hooks.json"
		l.flat, l.before, l.after = true, "preToolUse", []string{"postToolUse", "postToolUseFailure"}
		l.start, l.prompt, l.stop = "sessionStart", "beforeSubmitPrompt", "stop"
		l.editTools = "Write|Delete"
		l.eitherShell = true
	case Antigravity:
		l.project, l.user = ".agents/hooks.json", ".gemini/config/hooks.json"
		l.root, l.after = name, []string{"PostToolUse"}
		l.prompt, l.unnamed, l.flatSession = "", true, true
		l.editTools = "write_to_file|write_file|replace_file_content|multi_replace_file_content|" +
			"edit_file|create_file|delete_file"
	}
	return l
}

// matcher takes in every tool that we need to see, which includes those that we do not know. Codex's transcript
// hides calls, and Copilot and Cursor may have none, so there we see every call.
func (l layout) matcher() string {
	if l.unseenTools == "" {
		return ".*"
	}
	return allBut + l.unseenTools + allButEnd
}

// These enclose the names that a matcher leaves out. Claude Code, Gemini CLI and Copilot all know the look-ahead.
const allBut, allButEnd = "^(?!(", ")$).*"

// An entry is one item in the list of an event, as JSON.
type entry struct{ event, json string }

// entries returns all that we install for a client: one entry for each event.
func entries(client Client, user bool) []entry {
	var start script
	if user && client == Copilot { // it alone has neither call ids nor a transcript
		start = export(program.EnvEntry, "user")
	}
	call := start.then(ifMissing(exitQuietly())).then(runProgram(client))
	if client == Claude {
		start = export(program.EnvDenyAsJSON, "1")
	}
	before := start.then(ifMissing(refuseEdits(client))).then(runProgram(client))
	return append(calls(client, before, exitUnlessAwaited(client).then(call), call), sessionEntries(client, call)...)
}

// sessionEntries returns the entries for a session's start, the person's prompts and the end of a turn.
func sessionEntries(client Client, command script) []entry {
	var all []entry
	l := layoutOf(client)
	for _, e := range []struct{ event, word string }{{l.start, "start"}, {l.prompt, "prompt"}, {l.stop, "stop"}} {
		args := string(client)
		if l.unnamed {
			args += " " + e.word
		}
		if e.event != "" {
			all = append(all, entry{e.event, entryJSON(client, e.event, "", command.with(args))})
		}
	}
	return all
}

// calls returns the entries around a tool call, which run their command with the client's name.
func calls(client Client, before, after, configChange script) []entry {
	l := layoutOf(client)
	all := []entry{{l.before, entryJSON(client, l.before, l.matcher(), before.with(string(client)))}}
	for _, event := range l.after {
		matcher, command := l.matcher(), after
		if phaseOf(event) != After {
			matcher, command = ".*", configChange
		}
		all = append(all, entry{event, entryJSON(client, event, matcher, command.with(string(client)))})
	}
	return all
}

func entryJSON(client Client, event, matcher string, command script) string {
	var hook string
	l := layoutOf(client)
	if l.eitherShell {
		command.posix = command.forEitherShell()
	}
	switch posix := canonjson.Quote(command.posix); client {
	case Copilot:
		hook = `"type":"command","bash":` + posix + `,"timeoutSec":60`
	case Cursor:
		hook = `"command":` + posix + `,"timeout":60`
	case Gemini:
		hook = `"name":"` + name + `","type":"command","command":` + posix + `,"timeout":60000`
	case Claude, Codex, Antigravity:
		hook = `"type":"command","command":` + posix + `,"timeout":60`
	}
	if (client == Claude || client == Codex) && event == "PreToolUse" {
		hook += `,"onFailure":"block"` // else a crash or a time-out lets the call run
	}
	if l.windowsKey != "" {
		hook += `,"` + l.windowsKey + `":` + canonjson.Quote(command.powerShell)
	}
	if !l.isFlat(event) {
		hook = `"hooks":[{` + hook + `}]`
	}
	if matcher == "" {
		return "{" + hook + "}"
	}
	return `{"matcher":` + canonjson.Quote(matcher) + `,` + hook + `}`
}

// runsProgram reports whether a command line has agb-hook as a word, or as the
// end of a path.
func runsProgram(command string) bool {
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()\"'", r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return strings.TrimSuffix(word[strings.LastIndexAny(word, `/\`)+1:], ".exe") == program.Name
	})
}

// isReplaceable reports whether a command that runs agb-hook does nothing else.
// One that a person has joined to commands of their own is theirs to change.
func isReplaceable(command string) bool {
	return strings.Contains(command, "/.local/bin\"; "+posixFinds) || !strings.ContainsAny(command, ";&|\n")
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
