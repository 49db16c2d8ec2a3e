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
	editTools     string // a matcher
	windowsKey    string // holds a hook's command for PowerShell, which runs it on Windows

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
		l.editTools = "^(write_file|replace)$"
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
		l.editTools = "^(Write|Delete)$"
	case Antigravity:
		l.project, l.user = ".agents/hooks.json", ".gemini/config/hooks.json"
		l.root, l.after = name, []string{"PostToolUse"}
		l.prompt, l.unnamed, l.flatSession = "", true, true
		l.editTools = "write_to_file|write_file|replace_file_content|multi_replace_file_content|" +
			"edit_file|create_file|delete_file"
	}
	return l
}

// An entry is one item in the list of an event, as JSON.
type entry struct{ event, json string }

// A script is one command, for each kind of shell.
type script struct{ posix, powerShell string }

// The tests for whether agb-hook is installed.
const (
	posixFinds      = "command -v " + program.Name + " >/dev/null"
	powerShellFinds = "Get-Command " + program.Name + " -ErrorAction Ignore"
)

// entries returns all that we install for a client.
//
// Refusing edits when the binary is missing is an entry of its own, because
// Claude Code quotes the whole command in every refusal.
func entries(client Client, user bool) []entry {
	call := script{
		program.SearchPath + "; " + posixFinds + " || exit 0; exec " + program.Name,
		"if (!(" + powerShellFinds + ")) { exit 0 }; " + program.Name,
	}
	if user && client == Copilot { // it alone has neither call ids nor a transcript
		call = script{
			"export " + program.EnvEntry + "=user; " + call.posix,
			"$env:" + program.EnvEntry + " = 'user'; " + call.powerShell,
		}
	}
	l := layoutOf(client)
	ifMissing := entry{l.before, entryJSON(client, l.before, l.editTools, refuseIfMissing(client))}
	return slices.Concat(calls(client, call), []entry{ifMissing}, sessionEntries(client, call))
}

// with returns the command followed by arguments.
func (s script) with(args string) script {
	return script{s.posix + " " + args, s.powerShell + " " + args + "; exit $LASTEXITCODE"}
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

// calls returns an entry for each event around a tool call, which runs command with the client's name.
func calls(client Client, command script) []entry {
	call := command.with(string(client))
	var all []entry
	l := layoutOf(client)
	for _, event := range append([]string{l.before}, l.after...) {
		all = append(all, entry{event, entryJSON(client, event, ".*", call)})
	}
	return all
}

// refuseIfMissing refuses with the install step if agb-hook is missing, and a
// folder at or above the working one has a ticket store.
func refuseIfMissing(client Client) script {
	const refusal = program.NotInstalled + " Edits are refused until the user installs it. " + program.InstallStep
	answer := Refuse(client, Event{}, refusal)
	text := "'" + strings.TrimSpace(answer.Stdout+answer.Stderr) + "'"
	refuse := script{"echo " + text, text + "; exit 0"}
	if answer.Exit != 0 {
		refuse = script{"echo " + text + " >&2; exit 2", "[Console]::Error.WriteLine(" + text + "); exit 2"}
	}
	return script{
		// Not $PWD: Gemini CLI pastes the values of variables into its settings, unquoted.
		program.SearchPath + "; " + posixFinds + ` && exit 0; agb_dir=$(pwd); ` +
			`until [ -e "$agb_dir/.adlc/tickets.json" ] || [ -d "$agb_dir/.adlc/tickets" ]; ` +
			`do case $agb_dir in */*) agb_dir=${agb_dir%/*};; *) exit 0;; esac; done; ` + refuse.posix,
		"if (" + powerShellFinds + ") { exit 0 }; for ($dir = Get-Item -Force .; $dir; $dir = $dir.Parent) { " +
			"if ((Test-Path -LiteralPath ($dir.FullName + '/.adlc/tickets.json'), " +
			"($dir.FullName + '/.adlc/tickets')) -contains $true) { " +
			refuse.powerShell + " } }; exit 0",
	}
}

func entryJSON(client Client, event, matcher string, command script) string {
	var hook string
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
	l := layoutOf(client)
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
