package depthsignal

import (
	"strings"

	"github.com/tidwall/gjson"
)

// An item is a content block of Claude Code, a response item of Codex, or a
// part or call of Gemini CLI. Fields input and body are raw JSON.
type item struct {
	kind, role  string
	id, callID  string
	input, body string
}

func parseItem(raw string) (it item) {
	if strings.HasPrefix(raw, `"`) {
		return item{body: raw}
	}
	gjson.Parse(raw).ForEachRaw(func(name, value string) bool {
		switch name {
		case "type":
			it.kind = unquote(value)
		case "role":
			it.role = unquote(value)
		case "id":
			it.id = unquote(value)
		case "call_id", "tool_use_id":
			it.callID = unquote(value)
		case "input", "arguments", "args", "action":
			it.input = value
		case "text", "thinking", "content", "output", "summary", "result", "description":
			if value != "null" && (it.body == "" || name != "description") {
				it.body = value
			}
		case "functionResponse":
			it = item{kind: "tool_result", callID: gjson.Get(value, "id").Str, body: gjson.Get(value, "response").Raw}
		}
		return true
	})
	return it
}

// item adds the nth item of the message with the given id.
func (b *batch) item(raw, messageID string, n int, model bool) {
	it := parseItem(raw)
	if it.callID == "" {
		it.callID = it.id
	}
	switch it.kind {
	case "tool_use", "server_tool_use", "mcp_tool_use", "function_call", "custom_tool_call",
		"local_shell_call", "web_search_call", "tool_search_call", "image_generation_call":
		if model {
			b.add(call, it.callID, 0, textSize(it.input))
		}
	case "tool_result", "mcp_tool_result", "function_call_output", "custom_tool_call_output":
		b.add(result, it.callID, 0, contentSize(it.body))
	case "message", "reasoning":
		if it.role != "developer" && it.role != "system" { // the client's standing instructions
			b.add(message, it.id, 0, contentSize(it.body))
		}
	case "", "text", "thinking":
		b.add(message, messageID, n, textSize(it.body))
	}
}

// contentSize returns the size of the text in a value or in a list of items.
func contentSize(raw string) (size int) {
	if !isArray(raw) {
		return textSize(raw)
	}
	each(raw, func(_ int, item string) { size += textSize(parseItem(item).body) })
	return size
}

// unquote returns a string without its quotes, nothing for null, and any other value as it is.
func unquote(raw string) string {
	if len(raw) >= 2 && raw[0] == '"' {
		return raw[1 : len(raw)-1]
	}
	if raw == "null" {
		return ""
	}
	return raw
}

func isArray(raw string) bool { return strings.HasPrefix(raw, "[") }

// each visits the elements of raw, if it is an array.
func each(raw string, visit func(n int, element string)) {
	if !isArray(raw) {
		return
	}
	n := 0
	gjson.Parse(raw).ForEachRaw(func(_, element string) bool {
		visit(n, element)
		n++
		return true
	})
}
