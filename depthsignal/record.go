package depthsignal

import (
	"strings"

	"github.com/tidwall/gjson"
)

// A record holds the top-level fields of one line that matter, in any client's
// format. Fields other than kind, role and id are raw JSON.
type record struct {
	kind, role, id            string
	message, content, payload string
	thinking, toolCalls       string
	step                      bool // it is one of Antigravity's
}

// parseRecord reads no further into line than it must: what follows a message
// is often a second copy of it.
func parseRecord(line string) (r record) {
	gjson.Parse(line).ForEachRaw(func(name, value string) bool {
		switch name {
		case "type":
			r.kind = unquote(value)
			if bookkeepingKind(r.kind) {
				return false
			}
		case "attachment", "projectHash", "$set": // these come before the type, or have none
			if r.kind == "" && r.message == "" {
				r.kind = name
				return false
			}
		case "role":
			r.role = unquote(value)
		case "uuid", "id":
			r.id = unquote(value)
		case "step_index":
			r.id, r.step = value, true
		case "message":
			r.message = value
		case "content":
			r.content = value
		case "payload":
			r.payload = value
		case "thinking", "thoughts":
			r.thinking = value
		case "tool_calls", "toolCalls":
			r.toolCalls = value
		}
		hasContent := r.payload != "" || r.message != "" && r.id != ""
		return r.kind == "" || !hasContent
	})
	return r
}

// bookkeepingKind lists the records that show a file to be a client's, though
// they hold none of the conversation. Kinds that nobody lists are skipped too.
func bookkeepingKind(kind string) bool {
	switch kind {
	case "attachment", "api-request", "api-request-blob", "api-request-route", "api-request-shape",
		"atis-latch", "call-started", "cost-state", "file-history-snapshot", "last-prompt",
		"queue-operation", "tools-used", // Claude Code
		"compacted", "event_msg", "session_meta", "token_usage_record", "turn_context", "world_state", // Codex
		"projectHash", "$set": // Gemini CLI
		return true
	}
	return false
}

// record adds a line of JSON. An incomplete line is not counted, but can still
// show that the file is a client's transcript.
func (b *batch) record(line string, whole bool) {
	r := parseRecord(line)
	if r.kind == "" || r.kind == "message" && r.role != "" {
		r.kind = r.role
	}
	if r.kind == "" && r.message != "" {
		r.kind = gjson.Get(r.message, "role").Str
	}
	before := len(b.parts)
	switch {
	case bookkeepingKind(r.kind):
		b.client = true
	case r.kind == "response_item":
		b.client = true
		b.item(r.payload, "", 0, true)
	case r.step || r.kind == "PLANNER_RESPONSE" || r.kind == "USER_INPUT":
		b.client = true
		b.turn(r, true)
	case r.kind == "user" || r.kind == "assistant" || r.kind == "gemini":
		b.turn(r, r.kind != "user")
	case r.kind != "":
		b.item(line, "", 0, true)
	}
	if !whole {
		b.parts = b.parts[:before]
	}
}

// turn adds a message with the calls that it makes. Only a model makes calls.
func (b *batch) turn(r record, model bool) {
	if strings.HasPrefix(r.message, "{") {
		r.content = gjson.Get(r.message, "content").Raw
	}
	b.client = b.client || r.content != "" || r.toolCalls != ""
	size := 0
	if isArray(r.content) {
		each(r.content, func(n int, item string) { b.item(item, r.id, n+1, model) })
	} else {
		size = textSize(r.content)
	}
	b.add(message, r.id, 0, size+contentSize(r.thinking))
	if model {
		each(r.toolCalls, func(n int, raw string) { b.listedCall(raw, r.id, n) })
	}
}

// listedCall adds the nth entry of a message's list of calls. Gemini CLI gives
// each an id and later its result; Antigravity's are known by their position.
func (b *batch) listedCall(raw, messageID string, n int) {
	it := parseItem(raw)
	if it.id == "" {
		b.add(call, messageID, n, textSize(it.input))
		return
	}
	b.add(call, it.id, 0, textSize(it.input))
	b.add(result, it.id, 0, contentSize(it.body))
}
