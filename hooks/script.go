package hooks

import (
	"path"
	"strings"

	"github.com/gatehouse/gatehouse/internal/install/program"
)

// A script is a line of commands, for each kind of shell. Its PowerShell has only single-quoted strings.
type script struct{ posix, powerShell string }

// posixFinds tests whether agb-hook is installed.
const posixFinds = "command -v " + program.Name + " >/dev/null"

// piped is the PowerShell variable that holds the payload where it comes through a pipeline, as from Cursor.
const piped = "agb_input"

func (s script) then(next script) script {
	return script{s.posix + next.posix, s.powerShell + next.powerShell}
}

// with returns the script with arguments for its last command.
func (s script) with(args string) script {
	return script{s.posix + " " + args, s.powerShell + " " + args + "; exit $LASTEXITCODE"}
}

func export(variable, value string) script {
	return script{"export " + variable + "=" + value + "; ", "$env:" + variable + " = '" + value + "'; "}
}

func exitQuietly() script { return script{"exit 0", "exit 0"} }

// ifMissing runs one command, which exits, if agb-hook is not installed.
func ifMissing(command script) script {
	return script{
		program.SearchPath + "; " + posixFinds + " || " + command.posix + "; ",
		"if (!(Get-Command " + program.Name + " -ErrorAction Ignore)) { " + command.powerShell + " }; ",
	}
}

// exitUnlessAwaited spares the hook's start after a call of which the hook has nothing more to learn. It looks in
// the folder where the session started. Where that has no .git folder, as in a linked worktree, the hook starts.
func exitUnlessAwaited(client Client) script {
	awaited := ".git/" + program.AwaitedCalls
	switch client {
	case Claude: // Its hooks run in the folder that the agent has moved to.
		awaited = `"$CLAUDE_PROJECT_DIR"/` + awaited
	case Copilot, Cursor, Antigravity: // They are not known to accept a hook that leaves its input unread.
		return script{}
	}
	return script{posix: "[ -w " + path.Dir(awaited) + " ] && [ ! -e " + awaited + " ] && exit 0; "}
}

func runProgram(client Client) script {
	run := script{"exec " + program.Name, program.Name}
	if client == Cursor {
		run.powerShell = powerShellPayload(client) + " | " + program.Name
	}
	return run
}

func powerShellPayload(client Client) string {
	const stdin = "[Console]::In.ReadToEnd()"
	if client == Cursor {
		return "$(if ($" + piped + ") { $" + piped + " } else { " + stdin + " })"
	}
	return stdin
}

// refuseEdits refuses an edit tool with the install step, if a folder at or above the working one has a ticket
// store. It reads the tool's name from the payload, since an entry of its own would cost every edit a process.
func refuseEdits(client Client) script {
	const refusal = program.NotInstalled + " Edits are refused until the user installs it. " + program.InstallStep
	answer := Refuse(client, Event{}, refusal)
	text := "'" + strings.TrimSpace(answer.Stdout+answer.Stderr) + "'"
	refuse := script{"echo " + text + "; exit 0", text + "; exit 0"}
	if answer.Exit != 0 {
		refuse = script{"echo " + text + " >&2; exit 2", "[Console]::Error.WriteLine(" + text + "); exit 2"}
	}
	editCall := `'[nN]ame" *: *"(` + layoutOf(client).editTools + `)"'`
	isEditInPowerShell := powerShellPayload(client) + " -cmatch " + strings.ReplaceAll(editCall, `"`, ".")
	return script{
		// Not $PWD: Gemini CLI pastes the values of variables into its settings, unquoted.
		"{ command -p grep -Eq " + editCall + ` || exit 0; agb_dir=$(pwd); ` +
			`until [ -e "$agb_dir/.adlc/tickets.json" ] || [ -d "$agb_dir/.adlc/tickets" ]; ` +
			`do case $agb_dir in */*) agb_dir=${agb_dir%/*};; *) exit 0;; esac; done; ` + refuse.posix + "; }",
		"if (!(" + isEditInPowerShell + ")) { exit 0 }; " +
			"for ($agb_dir = Get-Item -Force .; $agb_dir; $agb_dir = $agb_dir.Parent) { " +
			"if ((Test-Path -LiteralPath ($agb_dir.FullName + '/.adlc/tickets.json'), " +
			"($agb_dir.FullName + '/.adlc/tickets')) -contains $true) { " +
			refuse.powerShell + " } }; exit 0",
	}
}

// forEitherShell returns one line that runs the right half of the script in sh and in PowerShell.
//
// Both shells have a command named set, and only sh takes \' for a plain quote. So sh sees the PowerShell half as
// a quoted argument, and PowerShell sees the other half in a <# comment #>. The line ends in a command, so that a
// client may append a redirection or a closing brace to it.
func (s script) forEitherShell() string {
	doubleQuoted := strings.NewReplacer(`"`, `""`, `'`, `"`).Replace(s.powerShell)
	return "set " + piped + ` -Description \''; ` + doubleQuoted +
		"; <#'; agb_run() { " + s.posix + `; }; agb_run '#>'\'`
}
