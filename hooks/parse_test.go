//go:build unix

package hooks

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// describe spells the parts of an event that decide a verdict.
func describe(e Event) string {
	text := [...]string{"before", "after", "config", "other", "start", "prompt", "stop"}[e.Phase]
	if e.Tool != "" {
		text += " " + [...]string{"opaque", "reads", "edits", "shell"}[e.Kind]
	}
	for _, edit := range e.Edits {
		text += " " + map[bool]string{true: "-", false: "+"}[edit.Remove] + edit.Path
	}
	if e.Kind == Shell {
		text += fmt.Sprintf(" %.10q in %s", e.Command, e.Dir)
	}
	if e.Background {
		text += " &"
	}
	return strings.ReplaceAll(strings.TrimSpace(text+" "+e.ConfigFile), "/home/dev/repo", ".")
}

func parseSample(t *testing.T, name string) Event {
	t.Helper()
	payload, err := os.ReadFile("testdata/payloads/" + name + ".json")
	if err != nil {
		t.Fatal(err)
	}
	client := Client(filepath.Dir(name))
	if strings.Contains(name, "claude-settings") {
		client = Claude
	}
	event, err := Parse(client, payload)
	if err != nil || event.Session == "" {
		t.Fatalf("%s: session %q, error %v", name, event.Session, err)
	}
	return event
}

func TestCapturedPayloads(t *testing.T) {
	for name, want := range map[string]string{
		"claude/ConfigChange":                "config ./.claude/settings.json",
		"claude/SessionStart-startup":        "start",
		"claude/UserPromptSubmit":            "prompt",
		"claude/Stop":                        "stop",
		"claude/SubagentStop":                "other",
		"claude/post-Bash":                   `after shell "echo hi > " in .`,
		"claude/post-Edit":                   "after edits +./a.txt",
		"claude/pre-Agent":                   "before reads",
		"claude/pre-Bash-after-cd":           `before shell "pwd" in ./sub`,
		"claude/pre-Edit":                    "before edits +./a.txt",
		"claude/pre-NotebookEdit":            "before edits +./n.ipynb",
		"claude/pre-Read":                    "before reads",
		"claude/pre-StructuredOutput":        "before reads",
		"claude/pre-Write":                   "before edits +./new.txt",
		"claude/pre-Write-subagent-worktree": "before edits +./.claude/worktrees/agent-a15f6084b587746e1/sub.txt",
		"claude/pre-mcp":                     "before opaque +./sub/a.txt",
		"codex/pre-Bash":                     `before shell "pwd" in ./sub`,
		"codex/pre-apply_patch":              "before edits +./new.txt -./a.txt +./sub/b.txt",
		"codex/pre-apply_patch-nested":       "before edits +./shell.txt",
		"copilot/claude-settings-pre-Edit":   "before edits +./a.txt",
		"copilot/claude-settings-pre-Write":  "before edits +./new.txt",
		"copilot/pre-apply_patch":            "before edits +./new.txt -./a.txt +./sub/b.txt",
		"copilot/pre-bash":                   `before shell "pwd" in .`,
		"copilot/pre-create":                 "before edits +./new.txt",
		"copilot/pre-edit":                   "before edits +./a.txt",
		"copilot/pre-view":                   "before reads",
		"gemini/pre-read_file":               "before reads",
		"gemini/pre-replace":                 "before edits +./a.txt",
		"gemini/pre-run_shell_command":       `before shell "pwd" in ./sub`,
		"gemini/pre-write_file":              "before edits +./new.txt",
	} {
		if got := describe(parseSample(t, name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestSubagentHasItsOwnTranscript(t *testing.T) {
	want := "/4112186c-18af-4ad9-8bda-c53262fc00d9/subagents/agent-a816079f704e90e49.jsonl"
	if got := parseSample(t, "claude/pre-Write-subagent").Transcript; !strings.HasSuffix(got, want) {
		t.Errorf("got %q", got)
	}
}

func call(tool, input string) []byte {
	return []byte(`{"cwd":"/r","hook_event_name":"PreToolUse","tool_name":"` + tool + `","tool_input":` + input + `}`)
}

func TestTools(t *testing.T) {
	for _, c := range []struct{ tool, input, want string }{
		{"Write", `{"file_path":"src/../a","path":"b"}`, "before edits +/r/a +/r/b"},
		{"Write", `{"file_path":"a","file_path":"b"}`, "before edits +/r/b"},
		{"Edit", `"*** Begin Patch\n*** Delete File: a\n*** End Patch"`, "before edits -/r/a"},
		{"edit", `"{\"path\":\"a\"}"`, "before edits +/r/a"},
		{"Delete", `{"file_path":"a"}`, "before edits -/r/a"},
		{"str_replace_editor", `{"command":"view","path":"a"}`, "before reads"},
		{"Bash", `{"command":"x","run_in_background":true}`, `before shell "x" in /r &`},
		{"shell", `{"command":["rm","a b"]}`, `before shell "'rm' 'a b'" in /r`},
		{"call_mcp_tool", `{"ToolName":"write_file","Arguments":"{\"path\":\"a\"}"}`, "before opaque +/r/a"},
		{"Monitor", `{"command":"x"}`, `before shell "x" in /r &`},
		{"Shell", `{"command":"x","working_directory":"/w"}`, `before shell "x" in /w`},
		{"mcp__fs__move_file", `{"source":"a","destination":"b"}`, "before opaque -/r/a +/r/b"},
		{"fs-deleteFile", `{"path":"a"}`, "before opaque -/r/a"},
		{"mcp__fs__edit_file", `{"path":"a","dryRun":true}`, "before opaque"},
		{"mcp__fs__read_text_file", `{"path":"a"}`, "before opaque"},
		{"mcp__github__create_or_update_file", `{"repo":"x","path":"a"}`, "before opaque"},
		{"mcp__x__write", `{"path":7}`, "before opaque"},
	} {
		event, err := Parse(Claude, call(c.tool, c.input))
		if got := describe(event); got != c.want || err != nil {
			t.Errorf("%s %s: got %q, %v; want %q", c.tool, c.input, got, err, c.want)
		}
	}
}

func TestGeminiMayWriteAnotherFileThanItNames(t *testing.T) {
	for input, want := range map[string]Kind{
		`{"file_path":"a","content":""}`: Edits, `{"file_path":"/r/a","old_string":"x"}`: Edits,
		`{"file_path":"a","old_string":"x"}`: Opaque, `{"file_path":"@a"}`: Opaque, `{"file_path":"a%20b"}`: Opaque,
	} {
		if event, err := Parse(Gemini, call("replace", input)); event.Kind != want || len(event.Edits) != 1 || err != nil {
			t.Errorf("%s: got %s, %v", input, describe(event), err)
		}
	}
}

func TestPayloadsWithoutAnEventName(t *testing.T) {
	for payload, want := range map[string]string{
		`{"cwd":"/r","toolName":"view","toolArgs":{},"toolResult":{}}`:                                    "after reads",
		`{"cwd":"/r","toolName":"view","toolArgs":{},"error":"no"}`:                                       "after reads",
		`{"workspacePaths":["/r"],"toolCall":{"name":"write_to_file","args":{"targetfile":"a"}}}`:         "before edits +/r/a",
		`{"workspacePaths":[],"toolCall":{"name":"run_command","args":{"CommandLine":"x","Cwd":"/r"}}}`:   `before shell "x" in /r`,
		`{"workspacePaths":["/r"],"toolCall":{"name":"move","args":{"source":"a","destination":"/r/b"}}}`: "before edits -/r/a +/r/b",
	} {
		event, err := Parse(Antigravity, []byte(payload))
		if got := describe(event); got != want || err != nil {
			t.Errorf("%s: got %q, %v; want %q", payload, got, err, want)
		}
	}
}

func TestMalformedPayloads(t *testing.T) {
	for _, payload := range [][]byte{
		nil, []byte("{"), []byte("[]"), []byte("{}"), []byte(`{"tool_name":7}`),
		[]byte(strings.Repeat("[", 1<<20)), make([]byte, MaxPayload+1),
		call("Write", `{}`), call("Write", `null`), call("Write", `{"file_path":["a"]}`),
		call("Bash", `{"command":7}`), call("apply_patch", `{"command":"hello"}`),
	} {
		event, err := Parse(Claude, payload)
		if err == nil || !filepath.IsAbs(event.Dir) || Refuse(Claude, event, "x").Exit != 2 {
			t.Errorf("%.80q: error %v, dir %q", payload, err, event.Dir)
		}
	}
}

func TestApply(t *testing.T) {
	for _, c := range []struct{ tool, args, before, want string }{
		{"Write", `"content":"new"`, "old", "new"},
		{"Edit", `"old_string":"a","new_string":"b"`, "cat", "cbt"},
		{"Edit", `"old_string":"a","new_string":"b","replace_all":true`, "aa", "bb"},
		{"Edit", `"old_string":"a\nb","new_string":"c\nd"`, "a\r\nb\r\n", "c\r\nd\r\n"},
		{"Edit", `"old_string":"a","new_string":"b"`, "aa", "unknown"},
		{"Edit", `"old_string":"","new_string":"b"`, "", "b"},
		{"MultiEdit", `"edits":[{"old_string":"a","new_string":"b"},{"old_string":"b","new_string":"c"}]`, "a", "c"},
		{"NotebookEdit", `"new_source":"x"`, "{}", "unknown"},
		{"mcp__fs__append_file", `"content":"x"`, "a", "unknown"},
	} {
		event, err := Parse(Claude, call(c.tool, `{"path":"f",`+c.args+`}`))
		if err != nil {
			t.Fatal(err)
		}
		got, known := event.Edits[0].Apply([]byte(c.before))
		if !known {
			got = []byte("unknown")
		}
		if string(got) != c.want {
			t.Errorf("%s %s: got %q, want %q", c.tool, c.args, got, c.want)
		}
	}
}

func FuzzParse(f *testing.F) {
	samples, _ := filepath.Glob("testdata/payloads/*/*.json")
	for _, sample := range samples {
		payload, _ := os.ReadFile(sample)
		f.Add(payload)
	}
	f.Fuzz(func(t *testing.T, payload []byte) {
		event, err := Parse(Claude, payload)
		if err == nil && event.Kind == Edits && len(event.Edits) == 0 {
			t.Fatal("an edit without a path was accepted")
		}
		for _, edit := range event.Edits {
			if !filepath.IsAbs(edit.Path) {
				t.Fatalf("relative path %q", edit.Path)
			}
			edit.Apply([]byte("one\n"))
		}
	})
}
