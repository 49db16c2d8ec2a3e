package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/gatehouse/gatehouse/internal/files/canonjson"
)

// An edit is a call of the agent's Edit tool.
type edit struct{ file, from, to string }

// An answer is what the hook says to an edit.
type answer int

const (
	allowed answer = iota
	asked
	refused
)

// oneCall is a tool call as Claude Code writes it in a transcript.
const oneCall = `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Read","input":{}}]}}` + "\n"

// edit asks the hook about an edit, requires this answer, and makes the edit if it is allowed.
func (s *stage) edit(e edit, want answer) {
	if firstLine, _, isLong := strings.Cut(e.to, "\n"); isLong {
		s.say(fmt.Sprintf("  Edit %s: add %s ... }", e.file, firstLine))
	} else {
		s.say(fmt.Sprintf("  Edit %s: %s -> %s", e.file, e.from, e.to))
	}
	s.edits++
	exit := 0
	if want == refused {
		exit = exitRefused
	}
	output := s.tellHook("PreToolUse", e, exit)
	reply := gjson.Get(output, "hookSpecificOutput")
	switch {
	case s.err != nil:
	case want == refused:
		s.quote(output)
	case want == asked && reply.Get("permissionDecision").Str == "ask":
		s.quote(reply.Get("permissionDecisionReason").Str)
	case want == allowed && output == "":
		s.quote("(The hook says nothing.)")
		var text []byte
		text, s.err = os.ReadFile(filepath.Join(s.repo, e.file))
		s.write(e.file, strings.Replace(string(text), e.from, e.to, 1))
		s.tellHook("PostToolUse", e, 0)
	default:
		s.err = fmt.Errorf("the hook gave an unexpected answer: %q", output)
	}
}

// tellHook sends the hook one event of an edit, and returns what it prints.
func (s *stage) tellHook(event string, e edit, exit int) string {
	transcript := filepath.Join(s.home, s.session+".jsonl")
	if s.err == nil {
		s.err = os.WriteFile(transcript, []byte(strings.Repeat(oneCall, s.calls)), 0o666)
	}
	payload := fmt.Sprintf(`{"session_id":%q,"transcript_path":%s,"cwd":%s,"hook_event_name":%q,`+
		`"tool_use_id":"edit-%d","tool_name":"Edit","tool_input":{"file_path":%s,"old_string":%q,"new_string":%q}}`,
		s.session, canonjson.Quote(transcript), canonjson.Quote(s.repo), event,
		s.edits, canonjson.Quote(filepath.Join(s.repo, e.file)), e.from, e.to)
	return s.run(payload, exit, "agb-hook", "claude")
}
