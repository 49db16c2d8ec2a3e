package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gatehouse/gatehouse/internal/files/textfile"
)

// MaxPayload is the size in bytes of the largest payload that Parse reads.
const MaxPayload = 64 << 20

// Parse reads the payload that a client gave its hook on standard input.
//
// With an error, the event still holds what could be read: always Client and
// Dir (the process's own, if the payload names none), so the caller can tell
// whether the repository is guarded, and answer through [Refuse].
func Parse(client Client, payload []byte) (Event, error) {
	return parse(client, payload, phase)
}

// ParseAs is [Parse] for an event whose phase the caller knows. See [PhaseNamed].
func ParseAs(client Client, known Phase, payload []byte) (Event, error) {
	return parse(client, payload, func(*object) Phase { return known })
}

func parse(client Client, payload []byte, phase func(*object) Phase) (Event, error) {
	top, err := readPayload(payload)
	event := Event{Client: client, Phase: phase(top)}
	event.Dir = workingDir(top)
	event.SessionDir = event.Dir
	if err != nil {
		return event, err
	}
	event.Client = sender(client, top)
	event.Session = top.text("session_id", "sessionId", "conversation_id", "conversationId")
	event.Agent = top.text("agent_id")
	event.Call = top.text("tool_use_id")
	if event.Client == Copilot {
		event.Sent = sentAt(top)
	}
	event.Transcript = event.transcript(top)
	switch event.Phase {
	case Before, After:
		err = event.readCall(top)
		if top.get("tool_response").Get("backgroundTaskId").Str != "" { // it timed out, or the user sent it there
			event.Background = true
		}
		event.Failed = failed(top)
		if event.Client == Copilot && isLeftRunning(top.get("toolResult", "tool_result", "tool_response").Raw) {
			event.Background = true
		}
	case ConfigChange:
		event.ConfigFile = resolve(event.Dir, top.text("file_path"))
	case Prompt:
		event.Prompt = personsPrompt(top)
	case Stop:
		event.SentBack = top.get("stop_hook_active").Bool() || top.get("loop_count").Int() > 0
	case Start, Other:
	}
	return event, errors.Join(top.err, err, event.dropHugePaths())
}

// sentAt reads Copilot's time, which is a date for Claude Code's entries and a number for its own.
func sentAt(top *object) string {
	timestamp := top.get("timestamp")
	if date := timestamp.Time(); !date.IsZero() {
		return strconv.FormatInt(date.UnixMilli(), 10)
	}
	return timestamp.Raw
}

// dropHugePaths returns an error for a path that no system could open. To judge one would take minutes.
func (e *Event) dropHugePaths() error {
	const maxBytes, maxFolders = 32 << 10, 1000
	isHuge := func(path string) bool {
		return len(path) > maxBytes || strings.Count(path, string(filepath.Separator)) > maxFolders
	}
	editsHuge := slices.ContainsFunc(e.Edits, func(edit Edit) bool { return isHuge(edit.Path) })
	if !editsHuge && !isHuge(e.Dir) && !isHuge(e.SessionDir) {
		return nil
	}
	if isHuge(e.SessionDir) {
		e.SessionDir, _ = os.Getwd()
	}
	e.Dir, e.Edits = e.SessionDir, nil
	return fmt.Errorf("a path is longer than %d KiB, or more than %d folders deep", maxBytes>>10, maxFolders)
}

func failed(top *object) bool {
	result := top.get("toolResult", "tool_result")
	outcome := cmp.Or(result.Get("resultType").Str, result.Get("result_type").Str, "success")
	return outcome != "success" || strings.HasSuffix(top.text("hook_event_name"), "Failure") ||
		top.get("error").String() != ""
}

// personsPrompt leaves out what a client passes on as a prompt although an agent wrote it:
// the task that a subagent is given, and the report of one that ran in the background.
func personsPrompt(top *object) string {
	prompt := top.text("prompt")
	if top.has("agent_id") || strings.HasPrefix(strings.TrimSpace(prompt), "<task-notification>") {
		return ""
	}
	return prompt
}

// isLeftRunning reads the result with which Copilot stops waiting for a command.
func isLeftRunning(result string) bool {
	return strings.Contains(result, "command with shellId") && strings.Contains(result, "is still running")
}

func readPayload(payload []byte) (*object, error) {
	if len(payload) > MaxPayload {
		return &object{}, fmt.Errorf("the hook's input is larger than %d MiB", MaxPayload>>20)
	}
	top, err := textfile.ParseJSON(payload)
	if err != nil {
		return &object{}, fmt.Errorf("the hook's input: %w", err)
	}
	if !top.IsObject() {
		return &object{}, errors.New("the hook's input is not a JSON object")
	}
	return newObject(top), nil
}

// sender tells who really called an entry that was written for Claude Code.
func sender(client Client, top *object) Client {
	switch {
	case client != Claude:
		return client
	case top.has("cursor_version"):
		return Cursor
	case top.has("timestamp") && os.Getenv("COPILOT_CLI") != "":
		return Copilot
	case top.has("turn_id") && !top.has("prompt_id"):
		return Codex
	case slices.Contains([]string{"BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent"}, top.text("hook_event_name")):
		return Gemini
	}
	return Claude
}

func phase(top *object) Phase {
	if event := top.text("hook_event_name"); event != "" {
		return phaseOf(event)
	}
	if top.has("toolResult", "error") { // Copilot and Antigravity do not name the event
		return After
	}
	return Before
}

func phaseOf(event string) Phase {
	switch event {
	case "PreToolUse", "preToolUse", "BeforeTool":
		return Before
	case "PostToolUse", "postToolUse", "PostToolUseFailure", "postToolUseFailure", "AfterTool":
		return After
	case "ConfigChange":
		return ConfigChange
	case "SessionStart", "sessionStart":
		return Start
	case "UserPromptSubmit", "BeforeAgent", "userPromptSubmitted", "beforeSubmitPrompt":
		return Prompt
	case "Stop", "AfterAgent", "agentStop", "stop":
		return Stop
	}
	return Other
}

func workingDir(top *object) string {
	dir := top.text("cwd")
	if dir == "" {
		dir = top.get("workspace_roots", "workspacePaths").Get("0").Str
	}
	if filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	own, _ := os.Getwd() // without one, paths stay relative and lie in no repository
	if dir == "" {
		return own
	}
	return resolve(own, dir)
}

func (e *Event) transcript(top *object) string {
	path := resolve(e.Dir, top.text("transcript_path", "transcriptPath"))
	if path == "" || e.Agent == "" || e.Client != Claude {
		return path
	}
	return filepath.Join(strings.TrimSuffix(path, ".jsonl"), "subagents", "agent-"+e.Agent+".jsonl")
}

// resolve makes a tool's path absolute the way clients do. No path stays none.
func resolve(dir, path string) string {
	if path == "" {
		return ""
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
