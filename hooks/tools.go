package hooks

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/patch"
)

// An action is what a tool does, whichever client's name it goes by.
type action int

const (
	unknown action = iota
	reads
	runs
	writes
	patches
	removes
	moves
)

// actionOf knows the built-in tools of every client. Their names do not clash.
func actionOf(tool string) action {
	switch tool {
	case "Bash", "bash", "Shell", "shell", "shell_command", "exec_command",
		"run_shell_command", "run_command", "run_in_terminal":
		return runs
	case "Write", "Edit", "MultiEdit", "NotebookEdit", "StrReplace", "EditNotebook",
		"write_file", "replace", "create", "edit", "str_replace", "str_replace_editor", "insert",
		"write_to_file", "replace_file_content", "multi_replace_file_content", "edit_file", "create_file",
		"save_file", "sed_file", "edit_notebook", "notebook_edit", "write_blob",
		"replace_string_in_file", "insert_edit_into_file":
		return writes
	case "apply_patch", "ApplyPatch":
		return patches
	case "Delete", "delete_file", "delete_directory":
		return removes
	case "move":
		return moves
	case "Agent", "Task", // the subagent's own calls are judged one by one
		"Read", "Glob", "Grep", "LS", "WebFetch", "WebSearch", "ToolSearch", "TodoWrite", "AskUserQuestion",
		"StructuredOutput", "EnterPlanMode", "ExitPlanMode", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate",
		"ListMcpResourcesTool", "ReadMcpResourceTool", "Skill",
		"update_plan", "view_image", "request_user_input",
		"read_file", "read_many_files", "list_directory", "glob", "grep_search", "search_file_content",
		"google_web_search", "web_fetch", "write_todos", "ask_user", "activate_skill",
		"enter_plan_mode", "exit_plan_mode",
		"view", "grep", "rg", "report_intent", "update_todo",
		"view_file", "list_dir", "find_by_name", "search_web", "read_url_content", "finish":
		return reads
	}
	return unknown
}

// readCall fills in the tool and what it will do.
func (e *Event) readCall(top *object) error {
	e.Tool = top.text("tool_name", "toolName")
	input := top.get("tool_input", "toolArgs")
	if call := newObject(top.get("toolCall")); call.has("name") {
		e.Tool, input = call.text("name"), call.get("args")
	}
	if e.Tool == "" {
		if e.Phase == After {
			return nil // Antigravity does not repeat the call
		}
		return errors.New("the hook's input names no tool")
	}
	if err := e.readInput(unwrap(input)); err != nil {
		return fmt.Errorf("tool %q: %w", e.Tool, err)
	}
	return nil
}

// unwrap reads arguments that a client has sent as JSON text.
func unwrap(args gjson.Result) gjson.Result {
	if strings.HasPrefix(strings.TrimSpace(args.Str), "{") {
		return gjson.Parse(args.Str)
	}
	return args
}

func (e *Event) readInput(input gjson.Result) error {
	args := newObject(input)
	action := actionOf(e.Tool)
	if action == writes {
		if text := patchText(input, args); patch.Is(text) && !args.has(pathKeys()...) {
			action = patches // Copilot calls its apply_patch Edit in Claude Code's entries
		} else if text == "view" {
			action = reads // str_replace_editor
		}
	}
	if action == reads || action == unknown {
		e.Prompt = promptIn(args)
	}
	var err error
	switch action {
	case reads:
		e.Kind = Reads
	case runs:
		e.Kind, err = Shell, e.readCommand(args)
	case patches:
		e.Kind, err = Edits, e.readPatch(patchText(input, args))
	case writes, removes, moves:
		e.Kind, err = Edits, e.readEdits(action, args)
		if e.Client == Gemini && e.geminiMayGuess(args) {
			e.Kind = Opaque
		}
	case unknown:
		e.readOpaque(args)
	}
	return err
}

// promptIn returns the arguments under which tools take text for an agent.
func promptIn(args *object) string {
	var texts []string
	for _, key := range []string{"prompt", "message", "task", "request", "objective", "instructions"} {
		if text := args.get(key).Str; text != "" {
			texts = append(texts, text)
		}
	}
	for _, item := range args.get("items").Array() { // Codex
		texts = append(texts, item.Get("text").Str)
	}
	return strings.Join(texts, "\n")
}

func (e *Event) readCommand(args *object) error {
	command := args.get("command", "CommandLine", "cmd")
	e.Command = command.Str
	if command.IsArray() { // a program and its arguments
		for _, word := range command.Array() {
			e.Command += "'" + strings.ReplaceAll(word.String(), "'", `'\''`) + "' "
		}
	} else if command.Type != gjson.String {
		return errors.New("the command is missing or not a string")
	}
	if dir := args.text("dir_path", "directory", "working_directory", "workdir", "Cwd"); dir != "" {
		e.Dir = resolve(e.Dir, dir)
	}
	e.Background = args.get("run_in_background", "is_background", "isBackground", "detach").Bool() ||
		args.get("mode").Str == "async"
	return args.err
}

// readOpaque picks out what an unknown tool plainly does. Its arguments follow
// no schema that we know, so none of them is an error.
func (e *Event) readOpaque(args *object) {
	name := e.Tool
	switch {
	case name == "Monitor" && e.readCommand(args) == nil:
		e.Kind, e.Background = Shell, true
		return
	case name == "call_mcp_tool":
		name = args.get("ToolName").Str
		args = newObject(unwrap(args.get("Arguments", "args")))
	}
	remote := args.has("repo", "repository", "owner", "bucket", "project_id", "host", "url")
	if action := opaqueAction(name); action != unknown && !remote && !args.get("dryRun", "dry_run").Bool() {
		_ = e.readEdits(action, args) // without a path, the after-call check is left to find the change
	}
}

// opaqueAction reads the end of a tool's name, where servers put a verb and
// its object: mcp__fs__write_file, mcp_fs_move_file, fs-deleteFile.
func opaqueAction(tool string) action {
	name := strings.ToLower(strings.NewReplacer("_", "", "-", "").Replace(tool))
	endsIn := func(endings ...string) bool {
		return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(name, ending) })
	}
	switch {
	case endsIn("deletefile", "removefile", "deletedirectory", "removedirectory"):
		return removes
	case endsIn("movefile", "renamefile"):
		return moves
	case endsIn("write", "edit", "writefile", "editfile", "createfile", "createnewfile", "appendfile",
		"createtextfile", "writetextfile", "updatefile", "modifyfile", "savefile", "editblock", "strreplace"):
		return writes
	}
	return unknown
}
